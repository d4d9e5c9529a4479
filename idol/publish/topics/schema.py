"""Publish patterns and cardinalities, as tables and as nested VoID partitions."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest

from rdflib import URIRef

from idol.model.schema import Cardinality, Pattern, Schema
from idol.model.statistics import Partitions
from idol.publish.entries import Content, DistributionEntry, RunEntry, Topic
from idol.publish.iris import child_iri, external_iri, token
from idol.publish.namespaces import IDOL, VOID, VOID_EXT
from idol.publish.part import OutputPart
from idol.publish.tables import CsvFile

PATTERNS_CSV = CsvFile.of("patterns.csv", "url graph class property kind object triples")
CARDINALITIES_CSV = CsvFile.of(
    "cardinalities.csv", "url graph class property instances subjects triples min max"
)

_RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"


def _tables(part: OutputPart, content: Content) -> None:
    schema, names = content.schema or Schema(), (content.distribution.url, content.distribution.graph)
    for file, rows in ((PATTERNS_CSV, schema.patterns), (CARDINALITIES_CSV, schema.cardinalities)):
        if rows:
            part.add_rows(file, names, *rows.columns())


def _distribution(entry: DistributionEntry) -> None:
    schema, partitions = entry.content.schema, entry.content.partitions
    if not (schema and partitions):
        return
    _describe_patterns(entry, schema, partitions)
    entry.tally["schemas"] += not schema.too_large
    entry.tally["schemas too large"] += schema.too_large
    entry.tally["schemas capped"] += bool(schema.capped.keys() - {"outlinks"})


def _describe_patterns(entry: DistributionEntry, schema: Schema, partitions: Partitions) -> None:
    """Class, then property, then the object's class or datatype, as SIB's void-generator nests them."""
    pairs = (
        row
        for row in schema.cardinalities.largest_first()
        if row.subject_class in partitions.classes and row.property != _RDF_TYPE
    )
    room = entry.part.settings.publish.nested_partitions
    while room > 0 and (row := next(pairs, None)):
        by_term = _by_term(it for it in schema.patterns.of_pair(*row[:2]) if it.object)
        _describe_pair(entry, row, nlargest(room, by_term.items(), key=lambda item: item[1]))
        room -= max(len(by_term), 1)
    if schema.too_large or room < 0 or any(pairs) or schema.capped.keys() - {"outlinks"}:
        entry.describe((IDOL.cut, IDOL.nestedPartition))
        entry.tally["nested partitions cut"] += 1


def _by_term(patterns: Iterable[Pattern]) -> dict[tuple[bool, str], int]:
    """Triples by (is a datatype, IRI). VoID does not tell a class's IRIs from its blank nodes."""
    triples: defaultdict[tuple[bool, str], int] = defaultdict(int)
    for pattern in patterns:
        triples[pattern.kind == "literal", pattern.object] += pattern.triples
    return triples


def _describe_pair(
    entry: DistributionEntry, row: Cardinality, objects: list[tuple[tuple[bool, str], int]]
) -> None:
    describe = entry.part.triples.describe
    of_class = child_iri(entry.node, "classes", token(row.subject_class))
    pair = _short_iri(entry, *row[:2])
    describe(of_class, (VOID.propertyPartition, pair))
    describe(
        pair,
        (VOID.property, external_iri(row.property)),
        (VOID.triples, row.triples),
        (VOID.distinctSubjects, row.subjects),
    )
    for (is_datatype, term), triples in objects:
        leads_to, has_term = (
            (VOID_EXT.datatypePartition, VOID_EXT.datatype)
            if is_datatype
            else (VOID.classPartition, VOID["class"])
        )
        node = _short_iri(entry, *row[:2], has_term, term)
        describe(pair, (leads_to, node))
        describe(node, (has_term, external_iri(term)), (VOID.triples, triples))


def _short_iri(entry: DistributionEntry, *terms: str) -> URIRef:
    return child_iri(entry.node, "nested", token(" ".join(terms)))


def _run(entry: RunEntry) -> None:
    totals = entry.totals
    entry.summary["schema"] = {
        "distributions": totals["schemas"],
        "distributions_capped": totals["schemas capped"],
        "distributions_too_large": totals["schemas too large"],
        "dump_cut": totals["nested partitions cut"] > 0,
    }


TOPIC = Topic(files=(PATTERNS_CSV, CARDINALITIES_CSV), tables=_tables, distribution=_distribution, run=_run)
