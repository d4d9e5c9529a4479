"""The ground triples that distributions, datasets and sources have in common."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """What is compared. A dataset holds the triples of its own and its subsets' distributions."""

    DISTRIBUTION = "distribution"
    DATASET = "dataset"
    SOURCE = "source"


class Relation(StrEnum):
    """Of one to another; the first that holds. Blank nodes must match for the first three."""

    IDENTICAL = "identical"
    CONTAINED_IN = "contained_in"
    CONTAINS = "contains"
    NEAR_DUPLICATE = "near_duplicate"
    OVERLAPPING = "overlapping"

    @property
    def inverse(self) -> "Relation":
        opposites = {Relation.CONTAINED_IN: Relation.CONTAINS, Relation.CONTAINS: Relation.CONTAINED_IN}
        return opposites.get(self, self)


@dataclass(frozen=True, slots=True)
class Partner:
    key: str
    shared: int
    # The partner's own distinct ground triples.
    distinct: int
    # Of the one whose partner this is, to it.
    relation: Relation = Relation.OVERLAPPING


@dataclass(frozen=True, kw_only=True, slots=True)
class Overlap:
    """Of one distribution, dataset or source that has ground triples."""

    distinct: int
    # Ground triples that no distribution outside it holds.
    unique: int
    # The largest partners, the largest first; ties go by key. A subset has none.
    partners: tuple[Partner, ...] = ()
    # More partners exist than are listed.
    cut: bool = False
    # If others are identical to it: the first key of that cluster of mirrors, and the cluster's size.
    cluster: str = ""
    cluster_size: int = 0


@dataclass(frozen=True, slots=True)
class Pair:
    """Two that share triples; `a` sorts before `b`."""

    a: str
    b: str
    shared: int
    distinct_a: int
    distinct_b: int
    # Of a to b.
    relation: Relation = Relation.OVERLAPPING


@dataclass(frozen=True, kw_only=True, slots=True)
class OverlapTotals:
    distinct_ground_triples: int = 0
