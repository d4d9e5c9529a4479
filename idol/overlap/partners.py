"""Add up the tallies, and keep each group's own figures and largest partners."""

from collections.abc import Iterator, Sequence

import numpy as np

from idol.model.overlap import Overlap, OverlapTotals, Partner
from idol.overlap.grouping import Grouping
from idol.overlap.pairs import counts_of, sum_pairs
from idol.overlap.results import LAST_PARTNERS, OVERLAPS, TOTALS
from idol.overlap.tally import OWN_COUNTS
from idol.scan.rows import Indexes, Rows
from idol.steps import Context
from idol.store.sections import read_sections
from idol.store.store import Store


def store_totals(store: Store, tallies: Sequence[str]) -> None:
    distinct = 0
    for tally in tallies:
        with read_sections(store.blobs, tally) as sections:
            distinct += sections.json("distinct", int)
    store[TOTALS].put("all", OverlapTotals(distinct_ground_triples=distinct))


def store_overlaps(context: Context, tallies: Sequence[str], grouping: Grouping, firsts: range) -> None:
    store, limit = context.store, context.settings.overlap.partners
    distinct, unique = _own_counts(store, tallies, grouping)
    pairs, largest_crowd = sum_pairs(store.blobs, tallies, grouping.level, grouping, firsts, mutual=True)
    overlaps, last_partners = {}, {}
    for group, others, shared in largest_first(pairs.compress(pairs["group"] != pairs["tag"]), firsts):
        if distinct[group]:
            kept = zip(others[:limit].tolist(), shared[:limit].tolist(), strict=True)
            partners = tuple(Partner(grouping.keys[other], count, distinct[other]) for other, count in kept)
            overlaps[grouping.keys[group]] = Overlap(
                distinct=distinct[group],
                unique=unique[group],
                partners=partners,
                cut=len(others) > limit or bool(largest_crowd[group - firsts.start] - 1 > len(others)),
            )
            if len(others) > limit:
                last_partners[grouping.keys[group]] = partners[-1]
    store[OVERLAPS[grouping.level]].put_many(overlaps.items())
    store[LAST_PARTNERS[grouping.level]].put_many(last_partners.items())


def largest_first(pairs: Rows, firsts: range) -> Iterator[tuple[int, Indexes, Indexes]]:
    """For each of `firsts`: its partners and their counts, from sorted pairs. Ties go by key."""
    bounds = np.searchsorted(pairs["group"], np.arange(firsts.start, firsts.stop + 1)).tolist()
    for first, start, stop in zip(firsts, bounds, bounds[1:], strict=False):
        counts = counts_of(pairs)[start:stop]
        order = np.argsort(-counts, kind="stable")
        yield first, pairs["tag"][start:stop][order], counts[order]


def _own_counts(store: Store, tallies: Sequence[str], grouping: Grouping) -> tuple[list[int], list[int]]:
    distinct, unique = np.zeros((2, len(grouping)), np.int64)
    for tally in tallies:
        with read_sections(store.blobs, tally) as sections:
            own = sections.array(f"{grouping.level}.own", OWN_COUNTS)
        distinct[own["group"]] += own["distinct"]
        unique[own["group"]] += own["unique"]
    return distinct.tolist(), unique.tolist()
