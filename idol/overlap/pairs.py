"""From counts per set of holders to counts per pair, without work that is quadratic in a large set.

A *set count* says that one group has so many triples in common with, or linking to, each member of a set.
Each bucket expands its set counts on small sets into pairs, and keeps those on large sets as they are. When
the buckets are summed, a large set nominates pairs with its largest members only, but adds to every pair
that any set has nominated. So the figure of a listed pair is always exact.

Set counts and pairs are rows: `group` is the first of the pair, `tag` the set or the second of the pair,
`hash` a label that is kept apart (a predicate, or 0), and `value` the count, which may be negative.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import scipy

from idol.overlap.grouping import as_matrix
from idol.overlap.holders import Sets
from idol.scan._sort import sort_rows
from idol.scan.arrays import Hashes, Indexes, spread, starts_of_runs
from idol.scan.rows import ROW, OnDuplicate, Rows, join_rows

LARGEST_MEMBERS = 10
PAIRS_AT_ONCE = 2**21


def make_rows(first: Indexes, second: Indexes, counts: Indexes | int, labels: Hashes | int = 0) -> Rows:
    rows = np.empty(len(first), ROW)
    rows["group"], rows["tag"], rows["hash"] = first, second, labels
    rows["value"].view(np.int64)[:] = counts
    return rows


def counts_of(rows: Rows) -> Indexes:
    return rows["value"].view(np.int64)


def add_up(pieces: Sequence[Rows], groups: int) -> Rows:
    """In order of first, label and second."""
    return sort_rows(join_rows(pieces), np.arange(groups, dtype=np.uint32), OnDuplicate.ADD_VALUES)


def largest_first(pairs: Rows, row_groups: range) -> Iterator[tuple[int, Indexes, Indexes]]:
    """For each of `row_groups`: its seconds and their counts, from sorted pairs. Ties go by key."""
    bounds = np.searchsorted(pairs["group"], np.arange(row_groups.start, row_groups.stop + 1)).tolist()
    for first, (start, stop) in zip(row_groups, pairwise(bounds), strict=True):
        counts = counts_of(pairs)[start:stop]
        order = np.argsort(-counts, kind="stable")
        yield first, pairs["tag"][start:stop][order], counts[order]


class RowSum:
    """Adds up pairs as they come, so that memory follows the sum and not its terms."""

    def __init__(self, groups: int) -> None:
        self._groups = groups
        self._pieces = [np.empty(0, ROW)]
        self._unsorted = 0

    def add(self, rows: Rows) -> None:
        self._pieces.append(rows)
        self._unsorted += len(rows)
        if self._unsorted > max(PAIRS_AT_ONCE, len(self._pieces[0])):
            self.rows()

    def rows(self) -> Rows:
        self._pieces, self._unsorted = [add_up(self._pieces, self._groups)], 0
        return self._pieces[0]


def multiply(set_counts: Rows, sets: Sets, groups: int) -> Iterator[Rows]:
    """The pairs of set counts that are in order of first and label."""
    starts = starts_of_runs(set_counts["group"], set_counts["hash"])
    weights = scipy.sparse.csr_array(
        (
            counts_of(set_counts).copy(),
            set_counts["tag"].astype(np.int64),
            np.append(starts, len(set_counts)),
        ),
        shape=(len(starts), len(sets)),
    )
    members = as_matrix(sets, groups)
    most_pairs = np.minimum(np.add.reduceat(sets.sizes[set_counts["tag"]], starts), groups)
    for batch in in_slices(most_pairs):
        product = weights[batch] @ members
        heads = np.repeat(starts[batch], np.diff(product.indptr))
        yield make_rows(set_counts["group"][heads], product.indices, product.data, set_counts["hash"][heads])


def nominate(set_counts: Rows, large_sets: Sets, size_ranks: Indexes, mutual: bool) -> Iterator[Rows]:
    """Pairs, with a count of 0. With `mutual`, the largest members are also paired with all the rest."""
    by_size = large_sets.members[np.lexsort((size_ranks[large_sets.members], large_sets.owners))]
    starts, sizes = large_sets.starts[set_counts["tag"]], large_sets.sizes[set_counts["tag"]]
    partners = np.minimum(sizes, LARGEST_MEMBERS)
    if mutual:
        among_largest = size_ranks[set_counts["group"]] <= size_ranks[by_size[starts + partners - 1]]
        partners = np.where(among_largest, sizes, partners)
    for batch in in_slices(partners):
        seconds = by_size[spread(starts[batch], partners[batch])]
        yield make_rows(np.repeat(set_counts["group"][batch], partners[batch]), seconds, 0)


def complete(set_counts: Rows, large_sets: Sets, candidates: Rows) -> Iterator[Rows]:
    """What the large sets add to each of the sorted candidates."""
    row_groups = np.ascontiguousarray(candidates["group"])
    starts = np.searchsorted(row_groups, set_counts["group"])
    partners = np.searchsorted(row_groups, set_counts["group"], side="right") - starts
    for batch in in_slices(partners):
        pairs = np.repeat(set_counts[batch], partners[batch])
        seconds = candidates["tag"][spread(starts[batch], partners[batch])]
        inside = large_sets.have(pairs["tag"], seconds)
        pairs["tag"] = seconds
        yield pairs.compress(inside)


def in_slices(sizes: Indexes) -> Iterator[slice]:
    """Slices whose sizes add up to about PAIRS_AT_ONCE."""
    cuts = starts_of_runs(np.cumsum(sizes) // PAIRS_AT_ONCE).tolist()
    return (slice(start, stop) for start, stop in pairwise([*cuts, len(sizes)]))
