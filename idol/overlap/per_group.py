"""Counts for each group, which the buckets' tallies add up to."""

from collections.abc import Sequence

import numpy as np

from idol.scan.rows import Indexes, sum_by
from idol.store.backend import Blobs
from idol.store.sections import SectionWriter, read_sections


def write_per_group(writer: SectionWriter, name: str, groups: Indexes, *columns: Indexes) -> None:
    """A group may come many times."""
    sums = np.stack([sum_by(groups, column) for column in columns], axis=1)
    present = np.flatnonzero(sums.any(axis=1))
    writer.append(name, np.column_stack([present, sums[present]]).ravel())


def sum_per_group(
    blobs: Blobs, tallies: Sequence[str], name: str, groups: int, columns: int
) -> list[list[int]]:
    sums = np.zeros((groups, columns), np.int64)
    for tally in tallies:
        with read_sections(blobs, tally) as sections:
            rows = sections.array(name, np.int64).reshape(-1, 1 + columns)
        sums[rows[:, 0]] += rows[:, 1:]
    return [column.tolist() for column in sums.T]
