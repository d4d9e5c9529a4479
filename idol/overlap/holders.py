"""Sets of distributions that hold the same thing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from idol.overlap._holders import HolderSets
from idol.overlap.distribution_index import DistributionIndex
from idol.scan.arrays import Hashes, Indexes, number_distinct, pair_hashes, places_among, scramble, spread
from idol.store.sections import SectionReader, SectionWriter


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

    @property
    def owners(self) -> Indexes:
        """For each of `members`, the number of its set."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def select(self, chosen: Indexes) -> "Sets":
        sizes = self.sizes[chosen]
        return Sets(sizes, self.members[spread(self.starts[chosen], sizes)])

    def used(self, numbers: Indexes) -> tuple["Sets", Indexes]:
        """Only the sets that these numbers name, and the numbers for those."""
        is_used = np.bincount(numbers, minlength=len(self)) > 0
        return self.select(np.flatnonzero(is_used)), (np.cumsum(is_used) - 1)[numbers]

    def renumbered(self, numbers: Indexes) -> "Sets":
        return Sets(self.sizes, numbers[self.members])

    def have(self, chosen: Indexes, members: Indexes) -> NDArray[np.bool_]:
        """Whether each chosen set has the member beside it."""
        known = pair_hashes(self.owners, self.members)
        return places_among(known, pair_hashes(chosen, members)) < len(known)

    def save(self, writer: SectionWriter, name: str, index: DistributionIndex) -> None:
        """Of distributions, by their key hashes, so that a run that numbers them otherwise can load them."""
        present = np.bincount(self.members, minlength=len(index.keys)) > 0
        writer.append(f"{name}.holders", index.key_hashes[present])
        writer.write_narrow(f"{name}.sizes", self.sizes)
        writer.write_narrow(f"{name}.members", (np.cumsum(present) - 1)[self.members])

    @classmethod
    def load(cls, sections: SectionReader, name: str, index: DistributionIndex) -> "Sets":
        holders = index.numbers(sections.array(f"{name}.holders", np.uint64))
        return cls(sections.narrow(f"{name}.sizes"), holders[sections.narrow(f"{name}.members")])


def unite(*parts: Sets) -> tuple[Sets, list[Indexes]]:
    """The distinct sets of all parts, and for each part the numbers of its own among them."""
    sets = Sets(
        np.concatenate([each.sizes for each in parts]), np.concatenate([each.members for each in parts])
    )
    sums = np.append(np.uint64(0), np.cumsum(scramble(sets.members.view(np.uint64) + np.uint64(1))))
    starts = sets.starts
    numbers, example = number_distinct(sums[starts + sets.sizes] - sums[starts])
    return sets.select(example), np.split(numbers, np.cumsum([len(each) for each in parts[:-1]]))


def holder_sets(holders: NDArray[np.uint32], hashes: Hashes) -> tuple[Indexes, Indexes, Sets]:
    """The place of one row of each distinct hash, the number of its set of holders, and the sets."""
    found = HolderSets(holders, hashes, only_shared=False)
    places = np.flatnonzero(found.numbers >= 0)
    return places, found.numbers.take(places).astype(np.int64), _in_order(found)


def count_shared(holders: NDArray[np.uint32], hashes: Hashes) -> tuple[Sets, Indexes]:
    """Each set of two or more holders, and how many hashes exactly they hold."""
    found = HolderSets(holders, hashes, only_shared=True)
    shared = np.flatnonzero(found.sizes > 1)
    return _in_order(found).select(shared), found.counts[shared]


def _in_order(found: HolderSets) -> Sets:
    keys = np.arange(len(found.sizes)).repeat(found.sizes) << 32 | found.members
    # They are in order already where the rows came by holder, and this sort then takes one pass.
    return Sets(found.sizes, np.sort(keys, kind="stable") & 2**32 - 1)
