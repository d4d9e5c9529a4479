"""From sets of distributions to sets of datasets or sources."""

from functools import cached_property

import numpy as np

# It loads `sparse` at the first use, which the driver of a local run never makes.
import scipy

from idol.model.overlap import Level
from idol.overlap.distribution_index import DistributionIndex
from idol.overlap.holders import Sets
from idol.scan.arrays import Indexes


def as_matrix(sets: Sets, columns: int) -> "scipy.sparse.csr_array":
    """One row for each set, with a 1 in the column of each member."""
    bounds = np.append(0, np.cumsum(sets.sizes))
    return scipy.sparse.csr_array(
        (np.ones(len(sets.members), np.int64), sets.members, bounds), shape=(len(sets), columns)
    )


class Grouping:
    """The groups of one level, numbered in key order."""

    def __init__(self, index: DistributionIndex, level: Level) -> None:
        self._index = index
        self._groups = index.groups(level)
        self.level = level
        self.keys = [group.key for group in self._groups]
        self.paired = np.array([group.paired for group in self._groups], bool)
        self.sizes = np.array([len(group.members) for group in self._groups], np.int64)
        members = np.array([member for group in self._groups for member in group.members], np.int64)
        self._members = as_matrix(Sets(self.sizes, members), len(index.keys))
        self._groups_of_member = self._members.T.tocsr()

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def size_ranks(self) -> Indexes:
        """0 for the group whose distributions have the most ground triples; ties go by key."""
        sizes = self._members @ np.array(self._index.ground_triples, np.int64)
        return np.argsort(np.argsort(-sizes, kind="stable"))

    def groups_of(self, distribution: int) -> Indexes:
        start, stop = self._groups_of_member.indptr[distribution : distribution + 2]
        return np.asarray(self._groups_of_member.indices[start:stop], np.int64)

    def members_per_group(self, sets: Sets) -> "scipy.sparse.csr_array":
        """For each set of distributions and each group, how many of the set are in the group."""
        matrix = as_matrix(sets, len(self._index.keys))
        return matrix if self.level is Level.DISTRIBUTION else matrix @ self._groups_of_member

    def paired_groups(self, members_per_group: "scipy.sparse.csr_array") -> Sets:
        """For each set of distributions, the set of paired groups that it touches."""
        members_per_group.sort_indices()
        groups, bounds = members_per_group.indices.astype(np.int64), members_per_group.indptr
        if self.paired.all():
            return Sets(np.diff(bounds).astype(np.int64), groups)
        kept = self.paired[groups]
        return Sets(np.diff(np.append(0, np.cumsum(kept))[bounds]), groups[kept])


_made: dict[tuple[str, Level], Grouping] = {}


def grouping_of(index: DistributionIndex, level: Level) -> Grouping:
    """Every task asks, so those of the last index are kept."""
    if (grouping := _made.get((index.stamp, level))) is None:
        if len(_made) >= len(Level):
            _made.clear()
        grouping = _made[index.stamp, level] = Grouping(index, level)
    return grouping
