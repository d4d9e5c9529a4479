"""Record what the run saw, and estimate the freshness of every catalogued distribution."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from idol.freshness import observations
from idol.freshness.assess import assess, with_rate
from idol.freshness.evidence import gather
from idol.freshness.listed import Listed, portals_of, read_listed
from idol.model.catalogue import Distribution
from idol.model.history import Basis, Freshness, Observation
from idol.model.keys import KeyRange, child_key
from idol.model.reading import Reading
from idol.steps import Context, Step
from idol.store.store import Table
from idol.store.tables import DISTRIBUTIONS, FRESHNESS, READINGS

_TASK_SIZE = 2000

# Children of a repository's key, one for each task: how many of its resources have a rate of their own,
# and the sum of their days between changes.
_PORTAL_PERIODS = Table("portal_periods", tuple[int, float])


def _plan_observing(context: Context) -> Iterable[KeyRange]:
    context.store[_PORTAL_PERIODS].clear()
    return _plan_ranges(context)


def _plan_ranges(context: Context) -> Iterable[KeyRange]:
    return context.store[DISTRIBUTIONS].ranges(_TASK_SIZE)


def _observe(context: Context, keys: KeyRange) -> None:
    store, now = context.store, context.job.as_of
    distributions = list(store[DISTRIBUTIONS].values(keys))
    listed = read_listed(store, distributions, now)
    readings = store[READINGS].get_many(listed)
    logs = observations.read_logs(store, keys)
    looks = {each.key: _look(each, listed[each.key], readings.get(each.key), now) for each in distributions}
    observations.record(store, logs, looks)
    results = {
        key: assess(gather(listed[key], observations.as_of(logs.get(key, []), look)), listed[key].period, now)
        for key, look in looks.items()
    }
    store[FRESHNESS].put_many(results.items())
    store[_PORTAL_PERIODS].put_many(
        (child_key(portal, keys.start), (len(days), math.fsum(days)))
        for portal, days in _periods_by_portal(distributions, results).items()
    )


def _look(distribution: Distribution, listed: Listed, reading: Reading | None, now: datetime) -> Observation:
    look = Observation(time=now, sources=distribution.sources, registry_modified=listed.modified)
    if reading is None or reading.checked_at != now or not reading.accessible:
        return look
    look = replace(look, answered=True)
    if reading.recipe:
        look = replace(look, digest=reading.digest, recipe=reading.recipe)
    if distribution.graph:
        # The headers are those of the endpoint or dump that holds it.
        return look
    return observations.with_answer(
        look, last_modified=reading.last_modified, server_date=reading.server_date, etag=reading.etag
    )


def _periods_by_portal(
    distributions: list[Distribution], results: Mapping[str, Freshness]
) -> dict[str, list[float]]:
    periods = defaultdict(list)
    for distribution in distributions:
        if rate := results[distribution.key].changes_per_day:
            for portal in portals_of(distribution):
                periods[portal].append(1 / rate)
    return periods


def _borrow_portal_rates(context: Context, keys: KeyRange) -> None:
    store = context.store

    @cache
    def periods(portal: str) -> list[tuple[int, float]]:
        return list(store[_PORTAL_PERIODS].values(KeyRange.children_of(portal)))

    distributions = dict(store[DISTRIBUTIONS].items(keys))
    borrowed = []
    for key, result in store[FRESHNESS].get_many(distributions).items():
        if result.last_change and not result.basis:
            parts = [part for portal in portals_of(distributions[key]) for part in periods(portal)]
            if parts:
                rate = sum(count for count, _ in parts) / math.fsum(days for _, days in parts)
                borrowed.append((key, with_rate(result, Basis.PORTAL, rate, context.job.as_of)))
    store[FRESHNESS].put_many(borrowed)


STEPS: tuple[Step[Any], ...] = (
    Step("observe changes", _plan_observing, _observe),
    Step("estimate freshness", _plan_ranges, _borrow_portal_rates),
)
