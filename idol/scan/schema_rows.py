"""Turn counts by sets of classes into the named rows of a Schema."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from idol.config.scan import ScanSettings
from idol.model.schema import NO_CLASS, Cardinalities, Patterns, Schema
from idol.scan._combinations import Combinations
from idol.scan._schema import SchemaCounter
from idol.scan.arrays import Hashes, sum_by
from idol.scan.canonical import iri_hash
from idol.scan.outlinks import name_outlinks
from idol.scan.partitions import datatype_of
from idol.scan.rows import ObjectKind
from idol.scan.vocabulary import Vocabulary

# In alphabetical order, as the rows are.
_KINDS = {
    ObjectKind.BLANK: "blank",
    ObjectKind.IRI: "iri",
    ObjectKind.LITERAL: "literal",
    ObjectKind.NESTED: "triple",
}
_KIND_RANKS = np.array([list(_KINDS).index(kind) if kind in _KINDS else 0 for kind in ObjectKind], np.uint32)
# A counter stands for every combination of its classes. This many on average is the most that is spelled out.
_COMBINATIONS_PER_COUNTER = 64
# Of memory, with the free slots of its table and the copies that selection makes.
_BYTES_PER_SUM = 64

# A row of keys, and a row of their triples.
_Sums = NDArray[np.uint64]


class SchemaRows:
    """Predicates, and the terms that name classes and datatypes, are ranked in alphabetical order.

    A pair's key is `class * predicates + predicate`, and a pattern's is `(pair * 4 + kind) * terms + object`.
    So sorted keys are in the order of the outputs.
    """

    def __init__(
        self, vocabulary: Vocabulary, counter: SchemaCounter, settings: ScanSettings, memory: int
    ) -> None:
        self._settings = settings
        self._most_sums = memory // _BYTES_PER_SUM
        # The tables are views of its memory.
        self._counter = counter
        self._sets, members, self._properties, patterns, self._outlinks, self._edges = counter.tables()
        self._vocabulary = vocabulary
        details, kinds = list(vocabulary.detail_texts), vocabulary.signatures().kind
        named = {n: details[n][1] for n in np.flatnonzero(kinds == ObjectKind.CLASS).tolist()}
        named |= {n: datatype_of(details[n][1]) for n in np.flatnonzero(kinds == ObjectKind.LITERAL).tolist()}
        self._terms, self._predicates = sorted({NO_CLASS, *named.values()}), sorted(vocabulary.predicates)
        self._names = sorted({*self._terms, *self._predicates, *_KINDS.values()})
        # NO_CLASS is the empty text, so its rank is 0.
        detail_terms = np.zeros(len(details), np.uint32)
        detail_terms[list(named)] = _ranks(named.values(), self._terms)
        # Set 0 has the empty class. Each detail gets a set of one term, so datatypes expand as classes do.
        self._sizes = np.maximum(self._sets["size"], 1)
        self._classes = np.append(np.uint32(0), detail_terms[members])
        self._combinations = Combinations(
            self._properties,
            patterns,
            np.cumsum(np.concatenate([[0], self._sizes, np.ones(len(detail_terms), np.int64)])),
            np.append(self._classes, detail_terms),
            _ranks(vocabulary.predicates, self._predicates),
            _KIND_RANKS,
            len(self._terms),
            len(self._sets),
        )

    def schema(self, listed_predicates: Collection[str]) -> Schema:
        most = _COMBINATIONS_PER_COUNTER * self._settings.schema_counters
        if self._combinations.count() > most or 4 * len(self._terms) ** 2 * len(self._predicates) > 2**64:
            return Schema(too_large=True)
        of_patterns, pattern_count = self._largest(self._combinations.patterns)
        of_pairs, pair_count = self._largest(self._combinations.pairs)
        patterns, cardinalities = self._tables(of_patterns, of_pairs)
        outlinks, outlink_count = name_outlinks(self._outlinks, self._vocabulary, self._settings.outlink_rows)
        subjects = sum_by(self._properties["predicate"], self._properties["subjects"]).tolist()
        by_predicate = dict(zip(self._vocabulary.predicates, subjects, strict=True))
        lengths = {
            "patterns": (pattern_count, len(patterns)),
            "cardinalities": (pair_count, len(cardinalities)),
            "outlinks": (outlink_count, len(outlinks)),
        }
        return Schema(
            patterns=patterns,
            cardinalities=cardinalities,
            outlinks=outlinks,
            subjects_by_predicate={each: by_predicate[each] for each in listed_predicates},
            subclass_of=_edges_above(cardinalities.instances_by_class(), self._edges),
            capped={name: count for name, (count, kept) in lengths.items() if count > kept},
        )

    def _largest(self, add_up: Callable[[int, int, int], _Sums | None]) -> tuple[_Sums, int]:
        """The keys with most triples, in order, and the number of all. Ranges are halved until they fit."""
        kept, count = np.empty((2, 0), np.uint64), 0
        ranges = [(0, len(self._predicates) * len(self._terms))]
        while ranges:
            start, stop = ranges.pop()
            sums = add_up(start, stop, self._most_sums if stop - start > 1 else sys.maxsize)
            if sums is None:
                ranges += (start, (start + stop) // 2), ((start + stop) // 2, stop)
            else:
                count += sums.shape[1]
                kept = _most_triples(np.hstack([kept, sums]), self._settings.schema_rows)
        return kept.take(kept[0].argsort(), axis=1), count

    def _tables(self, of_patterns: _Sums, of_pairs: _Sums) -> tuple[Patterns, Cardinalities]:
        terms, predicates, kinds = (
            _ranks(it, self._names) for it in (self._terms, self._predicates, _KINDS.values())
        )
        rest, objects = np.divmod(of_patterns[0], len(terms))
        classes, properties = np.divmod(rest // 4, len(predicates))
        columns = terms[classes], predicates[properties], kinds[rest % 4], terms[objects]
        patterns = Patterns.of_columns(self._names, *columns, of_patterns[1])

        classes, properties = np.divmod(of_pairs[0], len(predicates))
        instances = sum_by(self._classes, self._sets["instances"].repeat(self._sizes))[classes]
        subjects, least, most = self._combinations.values_per_subject(of_pairs[0])
        figures = instances, subjects, of_pairs[1], np.where(subjects < instances, 0, least), most
        return patterns, Cardinalities.of_columns(
            self._names, terms[classes], predicates[properties], *figures
        )


def _ranks(texts: Iterable[str], among: list[str]) -> NDArray[np.uint32]:
    ranks = dict(zip(among, range(len(among)), strict=True))
    return np.fromiter(map(ranks.__getitem__, texts), np.uint32)


def _most_triples(sums: _Sums, count: int) -> _Sums:
    """Of equal ones, the least keys are taken."""
    keys, triples = sums
    if len(keys) <= count:
        return sums
    least = np.partition(triples, -count)[-count]
    above, ties = np.flatnonzero(triples > least), np.flatnonzero(triples == least)
    room = count - len(above)
    return sums.take(np.append(above, ties[np.argpartition(keys[ties], room - 1)[:room]]), axis=1)


def _edges_above(classes: Iterable[str], edges: Hashes) -> list[tuple[int, int]]:
    """Of the (subclass, superclass) hashes, those that can be reached from the classes."""
    if not len(edges):
        return []
    subclasses, superclasses = edges[np.argsort(edges[:, 0])].T
    reached = set(map(iri_hash, classes))
    pending, found = list(reached), []
    while pending:
        node = np.uint64(pending.pop())
        parents = superclasses[bisect_left(subclasses, node) : bisect_right(subclasses, node)].tolist()
        found += [(int(node), parent) for parent in parents]
        pending += set(parents) - reached
        reached.update(parents)
    return sorted(found)
