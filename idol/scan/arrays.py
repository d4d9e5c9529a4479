"""General helpers for numpy arrays of hashes and indexes."""

import numpy as np
from numpy.typing import NDArray

from idol.scan._hashes import number_distinct as number_distinct
from idol.scan._hashes import places_among as places_among
from idol.scan._hashes import scramble as scramble

Hashes = NDArray[np.uint64]
Indexes = NDArray[np.int64]


def starts_of_runs(*columns: NDArray[np.generic]) -> Indexes:
    """Return the indexes at which any column differs from the previous row."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(differs)


def lengths_of_runs(starts: Indexes, total: int) -> Indexes:
    lengths = np.empty_like(starts)
    lengths[:-1] = starts[1:]
    lengths[-1:] = total
    return lengths - starts


def spread(starts: Indexes, lengths: Indexes) -> Indexes:
    """Concatenate range(start, start + length) for each start and length."""
    positions = np.arange(lengths.sum(), dtype=np.int64)
    positions += np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return positions


def sum_by(groups: NDArray[np.integer], counts: Indexes, length: int = 0) -> Indexes:
    # Counts of triples are far below 2**53, so floats hold them exactly.
    return np.bincount(groups, counts, length).astype(np.int64)


def pair_hashes(first: NDArray[np.integer], second: NDArray[np.integer]) -> Hashes:
    """Distinct for distinct pairs of 32-bit numbers."""
    return scramble((first.astype(np.int64, copy=False) << 32 | second).view(np.uint64))


def places_of_largest(values: NDArray[np.integer], count: int) -> Indexes:
    """In rising order, and found without sorting. Of equal values the first are taken."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, -count)[-count]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)
