"""What runs have seen of a distribution over time, and what follows from it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


@dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """One look at a distribution. What the look did not show is empty."""

    time: datetime
    # The sources that listed it; none once it has left the catalogue.
    sources: tuple[str, ...] = ()
    registry_modified: datetime | None = None
    # The server answered.
    answered: bool = False
    last_modified: datetime | None = None
    # Last-Modified was the time of the answer, and so is left out.
    stamped: bool = False
    etag: str = ""
    digest: str = ""
    # Digests made under different recipes may differ for one content.
    recipe: str = ""
    # Its place among all looks. Those that are missing from a log were equal to their neighbours.
    number: int = 1


class Basis(StrEnum):
    """The evidence that sets a rate of change, the best first."""

    HISTORY = "history"
    DECLARED = "declared"
    TIMESTAMPS = "timestamps"
    PORTAL = "portal"
    UNKNOWN = ""


@dataclass(frozen=True, kw_only=True, slots=True)
class Freshness:
    """`value` is None, and `basis` empty, when there is no evidence."""

    value: float | None = None
    basis: Basis = Basis.UNKNOWN
    last_change: datetime | None = None
    changes_per_day: float | None = None
    estimator: str = ""
    # None unless a frequency is declared and there is a date to hold it against.
    overdue: bool | None = None
    # "push", "age" and "comparison", as far as it has them.
    evidence: tuple[str, ...] = ()
    known_changes: int = 0
    days_between_changes: float | None = None
    # None until it has changed, or two looks could be compared.
    dynamic: bool | None = None
    # "added" or "updated" since the run before.
    news: str = ""
    next_check: datetime | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Change:
    """The difference between two versions of a distribution."""

    # Of the run that found it.
    time: datetime
    days_since_previous: float
    # Ground triples: in all, and (added, removed) for the predicates with the most.
    added: int
    removed: int
    predicates: dict[str, tuple[int, int]]
    edit_distance: float
    similarity_to_previous: float
    similarity_to_first: float
