"""Sets of distributions that hold the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from idol.overlap.roster import Roster
from idol.scan._sort import number_distinct, sort_rows
from idol.scan.rows import (
    ROW,
    Equals,
    Hashes,
    Indexes,
    Rows,
    lengths_of_runs,
    scramble,
    spread,
    starts_of_runs,
)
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

    def have(self, chosen: Indexes, members: Indexes) -> NDArray[np.bool_]:
        """Whether each chosen set has the member beside it."""
        if not len(self.members):
            return np.zeros(len(chosen), bool)
        known = np.repeat(np.arange(len(self)), self.sizes) << 32 | self.members
        asked = chosen.astype(np.int64) << 32 | members
        return np.asarray(known.take(np.searchsorted(known, asked), mode="clip") == asked)

    def save(self, writer: SectionWriter, name: str, roster: Roster) -> None:
        """Of distributions, so that a run with another roster can load them."""
        present = np.bincount(self.members, minlength=len(roster.keys)) > 0
        writer.append(f"{name}.holders", roster.key_hashes[present])
        writer.write_narrow(f"{name}.sizes", self.sizes)
        writer.write_narrow(f"{name}.members", (np.cumsum(present) - 1)[self.members])

    @classmethod
    def load(cls, sections: SectionReader, name: str, roster: Roster) -> "Sets":
        holders = roster.numbers(sections.array(f"{name}.holders", np.uint64))
        return cls(sections.narrow(f"{name}.sizes"), holders[sections.narrow(f"{name}.members")])


def sorted_by_hash(held: Sequence[tuple[int, Hashes]]) -> Rows:
    """From (holder, hashes) to rows whose tag is the holder, and whose value is their place in `held`."""
    rows = np.zeros(sum(len(hashes) for _, hashes in held), ROW)
    rows["value"] = np.arange(len(rows), dtype=np.uint64)
    start = 0
    for holder, hashes in held:
        rows["hash"][start : start + len(hashes)] = hashes
        rows["tag"][start : start + len(hashes)] = holder
        start += len(hashes)
    return sort_rows(rows, _ONE_GROUP, Equals.KEEP_ONE)


def holder_sets(rows: Rows) -> tuple[Indexes, Indexes, Sets]:
    """Of rows sorted by hash and holder: where each hash starts, the number of its set, and the sets."""
    starts = starts_of_runs(rows["hash"])
    numbers, example = number_distinct(np.add.reduceat(scramble(rows["tag"] + np.uint64(1)), starts))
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
