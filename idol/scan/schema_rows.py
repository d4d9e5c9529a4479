"""Turn counts by sets of classes into the named rows of a Schema."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable

import numpy as np

from idol.config.scan import ScanSettings
from idol.model.schema import NO_CLASS, Cardinalities, Patterns, Schema
from idol.scan._combinations import Combinations
from idol.scan._schema import SchemaCounter
from idol.scan.arrays import Hashes, places_of_largest, sum_by
from idol.scan.canonical import iri_hash
from idol.scan.outlinks import name_outlinks
from idol.scan.partitions import datatype_of
from idol.scan.rows import ROW, ObjectKind, Rows, join_rows
from idol.scan.sorter import Sorter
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


class SchemaRows:
    """Terms are numbered in alphabetical order, so sorted rows are in the order of the outputs.

    The hash of a pair's row is `class * terms + predicate`, and its value is its triples. A pattern's row
    also has the tag `kind * terms + object`. The tag's leading bits end its hash, which speeds the sort.
    """

    def __init__(
        self, vocabulary: Vocabulary, counter: SchemaCounter, settings: ScanSettings, batch_rows: int
    ) -> None:
        self._settings = settings
        self._batch_rows = batch_rows
        # The tables are views of its memory.
        self._counter = counter
        self._sets, members, self._properties, self._patterns, self._outlinks, self._edges = counter.tables()
        self._vocabulary = vocabulary
        self._predicates = list(vocabulary.predicates)
        details, kinds = list(vocabulary.detail_texts), vocabulary.signatures().kind
        named = {n: details[n][1] for n in np.flatnonzero(kinds == ObjectKind.CLASS).tolist()}
        named |= {n: datatype_of(details[n][1]) for n in np.flatnonzero(kinds == ObjectKind.LITERAL).tolist()}
        self._terms = sorted({NO_CLASS, *_KINDS.values(), *named.values(), *self._predicates})
        ranks = {term: rank for rank, term in enumerate(self._terms)}
        self._kind_terms = np.array([ranks[each] for each in _KINDS.values()])
        predicate_terms = np.array([ranks[each] for each in self._predicates], np.uint32)
        detail_terms = np.full(len(details), ranks[NO_CLASS], np.uint32)
        detail_terms[list(named)] = [ranks[each] for each in named.values()]
        # Set 0 has the empty class. Each detail gets a set of one term, so datatypes expand as classes do.
        self._sizes = np.maximum(self._sets["size"], 1)
        self._classes = np.append(np.uint32(ranks[NO_CLASS]), detail_terms[members])
        self._combinations = Combinations(
            self._properties,
            np.cumsum(np.concatenate([[0], self._sizes, np.ones(len(detail_terms), np.int64)])),
            np.append(self._classes, detail_terms),
            predicate_terms,
            _KIND_RANKS,
            len(self._terms),
            len(self._sets),
        )

    def schema(self, patterns: Sorter, pairs: Sorter, listed_predicates: Collection[str]) -> Schema:
        """The two empty sorters, which add up values, are for its own use."""
        most = _COMBINATIONS_PER_COUNTER * self._settings.schema_counters
        if self._combinations.count(self._patterns) > most:
            return Schema(too_large=True)
        for rows in self._combinations.patterns(self._patterns, self._batch_rows):
            patterns.add(rows)
        for rows in self._combinations.pairs(self._batch_rows):
            pairs.add(rows)
        pattern_rows, pattern_count = self._largest(patterns)
        pair_rows, pair_count = self._largest(pairs)
        outlinks, outlink_count = name_outlinks(self._outlinks, self._vocabulary, self._settings.outlink_rows)
        cardinalities = self._cardinalities(pair_rows)
        subjects = sum_by(self._properties["predicate"], self._properties["subjects"]).tolist()
        by_predicate = dict(zip(self._predicates, subjects, strict=True))
        lengths = {
            "patterns": (pattern_count, len(pattern_rows)),
            "cardinalities": (pair_count, len(pair_rows)),
            "outlinks": (outlink_count, len(outlinks)),
        }
        return Schema(
            patterns=self._named_patterns(pattern_rows),
            cardinalities=cardinalities,
            outlinks=outlinks,
            subjects_by_predicate={each: by_predicate[each] for each in listed_predicates},
            subclass_of=_edges_above(cardinalities.instances_by_class(), self._edges),
            capped={name: count for name, (count, kept) in lengths.items() if count > kept},
        )

    def _named_patterns(self, rows: Rows) -> Patterns:
        kinds, objects = np.divmod(rows["tag"], len(self._terms))
        pairs = np.divmod(rows["hash"] >> self._combinations.tag_bits, len(self._terms))
        return Patterns.of_columns(self._terms, *pairs, self._kind_terms.take(kinds), objects, rows["value"])

    def _cardinalities(self, rows: Rows) -> Cardinalities:
        classes, predicates = np.divmod(rows["hash"], len(self._terms))
        instances = sum_by(self._classes, self._sets["instances"].repeat(self._sizes))[classes]
        subjects, least, most = self._combinations.values_per_subject(rows)
        figures = (instances, subjects, rows["value"], np.where(subjects < instances, 0, least), most)
        return Cardinalities.of_columns(self._terms, classes, predicates, *figures)

    def _largest(self, sorter: Sorter) -> tuple[Rows, int]:
        """The rows with the most triples, in sorted order, and the number of all."""
        kept, count, most = np.empty(0, ROW), 0, self._settings.schema_rows
        for rows in map(sorter.merged, sorter.key_ranges(self._batch_rows)):
            count += len(rows)
            # Most rows have one triple, and a selection among many equal values is slow.
            if np.count_nonzero(repeated := rows["value"] > 1) >= most:
                rows = rows.take(np.flatnonzero(repeated))
            kept = join_rows([kept, rows])
            kept = kept.take(places_of_largest(kept["value"], most))
        return kept, count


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
