"""Triples per predicate, class, FQDN, language and datatype, from the counts per shape."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from idol.model.statistics import Partitions
from idol.scan.rows import Group, Indexes, Kind
from idol.scan.vocabulary import Vocabulary

_XSD_STRING = "http://www.w3.org/2001/XMLSchema#string"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

# A group, the hash and text of one of its subjects, and a prefix of all that a scanner saw with it.
SubjectSample = tuple[int, int, bytes, bytes]


def count_terms(vocabulary: Vocabulary, per_shape: Indexes, per_group: Indexes) -> dict[str, Counter[str]]:
    """By the name of the field of Partitions."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for shape, triples in zip(vocabulary.shapes, per_shape.tolist(), strict=True):
        counts["predicates"][shape.predicate] += triples
        if shape.object_group >= Group.FIRST_FQDN:
            counts["object_fqdns"][vocabulary.fqdns[shape.object_group]] += triples
        if shape.kind == Kind.CLASS:
            counts["classes"][shape.detail] += triples
        elif shape.kind == Kind.LITERAL and shape.detail.startswith("@"):
            language, _, direction = shape.detail[1:].partition("--")
            counts["languages"][language] += triples
            counts["datatypes"][_RDF + ("dirLangString" if direction else "langString")] += triples
        elif shape.kind == Kind.LITERAL:
            counts["datatypes"][shape.detail.removeprefix("^^<").removesuffix(">") or _XSD_STRING] += triples
    for fqdn, triples in zip(vocabulary.fqdns, per_group.tolist(), strict=True):
        if fqdn and triples:
            counts["subject_fqdns"][fqdn] = triples
    return counts


def make_partitions(
    counts: dict[str, Counter[str]], vocabulary: Vocabulary, samples: Iterable[SubjectSample], limit: int
) -> Partitions:
    kept = {name: _most_frequent(terms, limit) for name, terms in counts.items()}
    by_fqdn: dict[str, list[SubjectSample]] = {fqdn: [] for fqdn in kept.get("subject_fqdns", ())}
    for sample in samples:
        by_fqdn.get(vocabulary.fqdns[sample[0]], []).append(sample)
    return Partitions(
        **kept,
        subject_prefixes={fqdn: _common_prefix(found) for fqdn, found in by_fqdn.items()},
        example_subjects={fqdn: min(found)[2].decode() for fqdn, found in by_fqdn.items()},
        capped={name: len(terms) for name, terms in sorted(counts.items()) if len(terms) > limit},
    )


def _most_frequent(terms: Counter[str], limit: int) -> dict[str, int]:
    return dict(heapq.nsmallest(limit, terms.items(), key=lambda item: (-item[1], item[0])))


def _common_prefix(samples: list[SubjectSample]) -> str:
    prefix = samples[0][3]
    for *_, other in samples:
        while not other.startswith(prefix):
            prefix = prefix[: min(len(prefix) - 1, len(other))]
    # It may end inside a character.
    return prefix.decode(errors="ignore")
