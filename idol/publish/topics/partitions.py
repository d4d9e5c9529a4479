"""Publish VoID partitions, vocabularies, URI spaces and example resources."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from rdflib import URIRef

from idol.model.schema import Schema
from idol.model.statistics import Partitions
from idol.publish.entries import Content, DistributionEntry, RunEntry, Topic
from idol.publish.iris import external_iri, token
from idol.publish.namespaces import IDOL, VOID
from idol.publish.part import OutputPart
from idol.publish.tables import DISTRIBUTIONS_CSV, CsvFile
from idol.publish.triples import Value

PARTITIONS_CSV = CsvFile.of("partitions.csv", "url graph partition term triples")

# For each field of Partitions: the properties for the partition, for its term and for its size.
_PARTITIONS = {
    "predicates": (VOID.propertyPartition, VOID.property, VOID.triples),
    "classes": (VOID.classPartition, VOID["class"], VOID.distinctSubjects),
    "languages": (IDOL.languagePartition, IDOL.language, VOID.triples),
    "datatypes": (IDOL.datatypePartition, IDOL.datatype, VOID.triples),
    "subject_fqdns": (IDOL.subjectPartition, IDOL.fqdn, VOID.triples),
    "object_fqdns": (IDOL.objectPartition, IDOL.fqdn, VOID.triples),
}
_OF_IRIS = ("predicates", "classes", "datatypes")
_EXAMPLES = 3


def _tables(part: OutputPart, content: Content) -> None:
    for name in _PARTITIONS if content.partitions else ():
        if sizes := getattr(content.partitions, name):
            first = content.distribution.url, content.distribution.graph, name
            part.add_rows(PARTITIONS_CSV, first, sizes, sizes.values())


def _distribution(entry: DistributionEntry) -> None:
    if not (partitions := entry.content.partitions):
        return
    for name in _PARTITIONS:
        if sizes := getattr(partitions, name):
            _partition(entry, partitions, name, sizes)
    _describe_terms(entry, partitions)
    schema = entry.content.schema or Schema()
    capped = partitions.capped | schema.capped | ({"schema": "too large"} if schema.too_large else {})
    entry.row["capped"] = tuple(f"{name}={terms}" for name, terms in capped.items())
    entry.tally["partitions capped"] += bool(partitions.capped)


def _partition(entry: DistributionEntry, partitions: Partitions, name: str, sizes: dict[str, int]) -> None:
    leads_to, has_term, has_size = _PARTITIONS[name]
    terms = map(external_iri, sizes) if name in _OF_IRIS else sizes
    columns: list[tuple[URIRef, Iterable[Value]]] = [(has_term, terms), (has_size, sizes.values())]
    if name == "predicates" and (schema := entry.content.schema):
        columns.append((VOID.distinctSubjects, map(schema.subjects_by_predicate.get, sizes)))
    elif name == "classes":
        columns.append((VOID.entities, _entities(entry, partitions)))
    elif name == "subject_fqdns":
        columns.append((VOID.uriSpace, _uri_spaces(partitions)))
    entry.part.triples.describe_many(entry.node, leads_to, name, map(token, sizes), *columns)


def _entities(entry: DistributionEntry, partitions: Partitions) -> list[int | None]:
    """In VoID an entity has an IRI. An older scan does not say which instances are blank nodes."""
    if partitions.blank_instances is None and entry.content.counts.blank_nodes:
        return [None] * len(partitions.classes)
    blank = partitions.blank_instances or {}
    return [instances - blank.get(name, 0) for name, instances in partitions.classes.items()]


def _uri_spaces(partitions: Partitions) -> list[str]:
    return [uri_space(partitions.subject_prefixes.get(fqdn, ""), fqdn) for fqdn in partitions.subject_fqdns]


def _describe_terms(entry: DistributionEntry, partitions: Partitions) -> None:
    vocabularies = {
        external_iri(each) for each in set(map(vocabulary_of, [*partitions.predicates, *partitions.classes]))
    }
    capped = partitions.capped
    # It must be a prefix of all entities, so with several hosts only their partitions have one.
    is_one_host = len(partitions.subject_fqdns) == 1 and "subject_fqdns" not in capped
    spaces = _uri_spaces(partitions) if is_one_host else []
    entry.describe(
        *((VOID.vocabulary, iri) for iri in sorted(filter(None, vocabularies), key=str)),
        *((VOID.uriSpace, space) for space in spaces),
        *(
            (VOID.exampleResource, external_iri(iri))
            for iri in islice(partitions.example_subjects.values(), _EXAMPLES)
        ),
        *((IDOL.cut, _PARTITIONS[name][0]) for name in capped),
        (IDOL.cut, VOID.vocabulary if "predicates" in capped or "classes" in capped else None),
    )


@lru_cache(maxsize=2**14)
def vocabulary_of(term: str) -> str:
    """VoID's rule: strip the local name, and a trailing "#" but not a trailing "/"."""
    if "#" in term:
        return term.partition("#")[0]
    return term.rpartition("/")[0] + "/" if "/" in term else _without_last_step(term)


def uri_space(prefix: str, fqdn: str) -> str:
    """The subjects' common prefix, cut back to a segment boundary; "" if it does not cover the host."""
    space = _without_last_step(prefix)
    return next((each for each in (space, prefix) if fqdn in each.lower()), "")


def _without_last_step(iri: str) -> str:
    return iri[: max(map(iri.rfind, "/#:")) + 1]


def _run(entry: RunEntry) -> None:
    entry.summary["partitions"] = {"distributions_capped": entry.totals["partitions capped"]}


TOPIC = Topic(
    files=(PARTITIONS_CSV,),
    columns={DISTRIBUTIONS_CSV: ("capped",)},
    tables=_tables,
    distribution=_distribution,
    run=_run,
)
