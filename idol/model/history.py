"""What runs have seen of a distribution over time, and what follows from it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True, slots=True)
class Observation:
    """One look at a distribution."""

    time: datetime
    # Empty when the triples were not read whole.
    digest: str = ""
    etag: str = ""
    last_modified: datetime | None = None
    registry_modified: datetime | None = None


@dataclass(frozen=True, kw_only=True, slots=True)
class Freshness:
    """`value` is None, and `basis` empty, when there is no evidence."""

    value: float | None = None
    basis: str = ""
    last_change: datetime | None = None
    changes_per_day: float | None = None
