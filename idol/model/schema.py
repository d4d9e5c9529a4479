"""What is inside a distribution: which classes have which properties, and what those point at."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from idol.model.term_table import Numbers, TermTable

# The class of a node that has no rdf:type.
NO_CLASS = ""
_ROWS_AT_ONCE = 64


class Pattern(NamedTuple):
    subject_class: str
    property: str
    # "iri", "blank", "literal", or "triple" for a triple term.
    kind: str
    # The object's class or datatype.
    object: str
    triples: int


class Cardinality(NamedTuple):
    subject_class: str
    property: str
    instances: int
    # The instances that have the property.
    subjects: int
    triples: int
    # The least and the most values of one instance.
    min: int
    max: int


class Outlink(NamedTuple):
    predicate: str
    fqdn: str
    # The scheme and authority with which all these objects begin. One FQDN can have several.
    uri_space: str
    triples: int


class HostOutlink(NamedTuple):
    predicate: str
    fqdn: str
    triples: int


class Patterns(TermTable[Pattern]):
    row_type, named = Pattern, 4

    def of_pair(self, subject_class: str, property: str) -> Iterator[Pattern]:
        pair = bisect_left(self.terms, subject_class) << 32 | bisect_left(self.terms, property)
        start, stop = self._pairs.searchsorted([pair, pair + 1]).tolist()
        return (row for row in self.rows(slice(start, stop)) if row[:2] == (subject_class, property))

    @cached_property
    def _pairs(self) -> Numbers:
        return self.numbers[:, 0] << 32 | self.numbers[:, 1]


class Cardinalities(TermTable[Cardinality]):
    row_type, named = Cardinality, 2

    def largest_first(self) -> Iterator[Cardinality]:
        order = np.argsort(-self.numbers[:, 4], kind="stable")
        for start in range(0, len(order), _ROWS_AT_ONCE):
            yield from self.rows(order[start : start + _ROWS_AT_ONCE])

    def instances_by_class(self) -> dict[str, int]:
        firsts = np.flatnonzero(np.diff(self.numbers[:, 0], prepend=-1))
        return {self.terms[term]: count for term, _, count in self.numbers[firsts, :3].tolist()}


class HostOutlinks(TermTable[HostOutlink]):
    row_type, named = HostOutlink, 2


class Outlinks(TermTable[Outlink]):
    row_type, named = Outlink, 3

    @property
    def triples(self) -> Numbers:
        return self.numbers[:, 3]

    def largest(self, count: int) -> list[Outlink]:
        return list(self.rows(np.argsort(-self.triples, kind="stable")[:count]))

    def by_fqdn(self) -> HostOutlinks:
        """With the URI spaces of an FQDN added up."""
        starts = np.flatnonzero(np.diff(self.numbers[:, 0] << 32 | self.numbers[:, 1], prepend=-1))
        numbers = self.numbers[starts, :3]
        numbers[:, 2] = np.add.reduceat(self.triples, starts)
        return HostOutlinks(self.terms, numbers)


@dataclass(frozen=True, kw_only=True, slots=True)
class Schema:
    """Each list is in the order of its terms. A list that was cut keeps the rows with the most triples."""

    patterns: Patterns = field(default_factory=Patterns)
    cardinalities: Cardinalities = field(default_factory=Cardinalities)
    outlinks: Outlinks = field(default_factory=Outlinks)
    # The distinct subjects of each predicate that the partitions list.
    subjects_by_predicate: dict[str, int] = field(default_factory=dict)
    # The hashes of (subclass, superclass), for the rdfs:subClassOf triples above classes with instances.
    subclass_of: list[tuple[int, int]] = field(default_factory=list)
    # The true length of each of the first three lists that was cut.
    capped: dict[str, int] = field(default_factory=dict)
    # Counting passed scan.schema_counters, so everything above is empty.
    too_large: bool = False
