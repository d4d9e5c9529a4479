"""The freshness of one distribution, by the first evidence that exists."""

import math
from datetime import datetime

from idol.freshness.dates import days_between
from idol.freshness.evidence import Evidence
from idol.model.history import Basis, Freshness

# Changes that make a history.
ENOUGH_CHANGES = 3


def assess(evidence: Evidence, period: float | None, now: datetime) -> Freshness:
    """`period` is the declared one. A single date gives no value yet: see `with_rate`."""
    if not evidence.dates:
        return Freshness()
    dated = Freshness(last_change=min(evidence.dates[-1], now))
    if len(evidence.changes) >= ENOUGH_CHANGES:
        return with_rate(dated, Basis.HISTORY, _rate(evidence.changes), now)
    if period:
        return with_rate(dated, Basis.DECLARED, 1 / period, now)
    if len(evidence.dates) >= 2:
        return with_rate(dated, Basis.TIMESTAMPS, _rate(evidence.dates), now)
    return dated


def with_rate(dated: Freshness, basis: Basis, rate: float, now: datetime) -> Freshness:
    """The chance that a Poisson process has been quiet since the last change."""
    value = math.exp(-rate * days_between(dated.last_change or now, now))
    return Freshness(value=value, basis=basis, last_change=dated.last_change, changes_per_day=rate)


def _rate(times: tuple[datetime, ...]) -> float:
    return (len(times) - 1) / days_between(times[0], times[-1])
