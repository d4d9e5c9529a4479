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
