"""The ground triples that distributions, datasets and sources have in common."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    """What is compared. A dataset holds the triples of its own and its subsets' distributions."""

    DISTRIBUTION = "distribution"
    DATASET = "dataset"
    SOURCE = "source"


@dataclass(frozen=True, slots=True)
class Partner:
    key: str
    shared: int
    # The partner's own distinct ground triples.
    distinct: int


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


@dataclass(frozen=True, slots=True)
class Pair:
    """Two that share triples; `a` sorts before `b`."""

    a: str
    b: str
    shared: int
    distinct_a: int
    distinct_b: int


@dataclass(frozen=True, kw_only=True, slots=True)
class OverlapTotals:
    distinct_ground_triples: int = 0
