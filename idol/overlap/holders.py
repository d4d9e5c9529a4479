"""Sets of distributions that hold the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from idol.overlap.roster import Roster
from idol.scan._sort import sort_rows
from idol.scan.rows import ROW, Hashes, Indexes, Rows, lengths_of_runs, scramble, spread, starts_of_runs
from idol.store.sections import SectionReader, SectionWriter

_ONE_GROUP = np.zeros(1, np.uint32)


@dataclass(frozen=True, slots=True)
class Sets:
    """Sets of numbers, laid end to end: each has `sizes[i]` of `members`, in rising order."""

    sizes: Indexes
    members: Indexes

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def starts(self) -> Indexes:
        return np.cumsum(self.sizes) - self.sizes

    def select(self, chosen: Indexes) -> "Sets":
        sizes = self.sizes[chosen]
        return Sets(sizes, self.members[spread(self.starts[chosen], sizes)])

    def save(self, writer: SectionWriter, name: str, roster: Roster) -> None:
        """Of distributions, so that a run with another roster can load them."""
        present = np.bincount(self.members, minlength=len(roster.keys)) > 0
        number_type = np.min_scalar_type(np.count_nonzero(present))
        writer.append(f"{name}.holders", roster.key_hashes[present])
        writer.append(f"{name}.sizes", self.sizes.astype(number_type))
        writer.append(f"{name}.members", (np.cumsum(present) - 1).astype(number_type)[self.members])

    @classmethod
    def load(cls, sections: SectionReader, name: str, roster: Roster) -> "Sets":
        holders = roster.numbers(sections.array(f"{name}.holders", np.uint64))
        number_type = np.min_scalar_type(len(holders))
        sizes = sections.array(f"{name}.sizes", number_type).astype(np.int64)
        return cls(sizes, holders[sections.array(f"{name}.members", number_type)])


def sorted_by_hash(held: Sequence[tuple[int, Hashes]]) -> Rows:
    """From (holder, hashes) to one row for each hash and holder, with the holder as its tag."""
    rows = np.zeros(sum(len(hashes) for _, hashes in held), ROW)
    start = 0
    for holder, hashes in held:
        rows["hash"][start : start + len(hashes)] = hashes
        rows["tag"][start : start + len(hashes)] = holder
        start += len(hashes)
    return sort_rows(rows, _ONE_GROUP, False)


def holder_sets(rows: Rows) -> tuple[Indexes, Indexes, Sets]:
    """Of rows sorted by hash and holder: where each hash starts, the number of its set, and the sets."""
    starts = starts_of_runs(rows["hash"])
    signatures = np.add.reduceat(scramble(rows["tag"] + np.uint64(1)), starts)
    distinct = np.sort(signatures)
    distinct = distinct[starts_of_runs(distinct)]
    numbers = np.searchsorted(distinct, signatures)
    example = np.empty(len(distinct), np.int64)
    example[numbers] = np.arange(len(starts))
    sizes = lengths_of_runs(starts, len(rows))[example]
    return starts, numbers, Sets(sizes, rows["tag"][spread(starts[example], sizes)].astype(np.int64))


def count_shared(held: Sequence[tuple[int, Hashes]]) -> tuple[Sets, Indexes]:
    """Each set of two or more holders, and how many hashes exactly they hold."""
    rows = sorted_by_hash(held)
    repeated = rows["hash"][1:] == rows["hash"][:-1]
    shared = np.zeros(len(rows), bool)
    shared[1:] = repeated
    shared[:-1] |= repeated
    _, numbers, sets = holder_sets(rows.compress(shared))
    return sets, np.bincount(numbers, minlength=len(sets))
