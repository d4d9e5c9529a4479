"""The log of looks at each distribution."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from idol.freshness.dates import is_stamp, time_key
from idol.model.history import Observation
from idol.model.keys import CHILD, KeyRange, child_key
from idol.store.store import Store
from idol.store.tables import OBSERVATIONS

Log = list[Observation]


def with_answer(
    look: Observation, *, last_modified: datetime | None, server_date: datetime | None, etag: str
) -> Observation:
    """Add a server's headers."""
    stamped = is_stamp(last_modified, server_date)
    return replace(
        look, answered=True, last_modified=None if stamped else last_modified, stamped=stamped, etag=etag
    )


def read_logs(store: Store, distributions: KeyRange) -> dict[str, Log]:
    """Of every distribution in the range that was ever observed."""
    logs = defaultdict(list)
    for key, observation in store[OBSERVATIONS].items(distributions):
        logs[key.rpartition(CHILD)[0]].append(observation)
    return dict(logs)


def as_of(log: Log, look: Observation) -> Log:
    """The log up to the time of `look`, which ends it. A second look at one time amends the first."""
    earlier = [each for each in log if each.time < look.time]
    repeated = next((each for each in log if each.time == look.time), None)
    if repeated and repeated.answered and not look.answered:
        look = replace(repeated, sources=look.sources, registry_modified=look.registry_modified)
    elif repeated and not look.digest:
        look = replace(look, digest=repeated.digest, recipe=repeated.recipe)
    return _thinned([*earlier, replace(look, number=earlier[-1].number + 1 if earlier else 1)])


def record(store: Store, logs: Mapping[str, Log], looks: Mapping[str, Observation]) -> None:
    """Add the looks to the stored `logs`. What is seen now says nothing of a time before the last look."""
    new, gone = [], []
    for key, look in looks.items():
        log = logs.get(key, [])
        if log and log[-1].time > look.time:
            continue
        before, after = log[-4:], as_of(log[-4:], look)
        new += [(child_key(key, time_key(each.time)), each) for each in after if each not in before]
        kept = {each.time for each in after}
        gone += [child_key(key, time_key(each.time)) for each in before if each.time not in kept]
    store[OBSERVATIONS].put_many(new)
    store[OBSERVATIONS].delete(gone)


def _thinned(log: Log) -> Log:
    """Of equal looks in a row keep the first and the last two, so that a log grows only with change."""
    last = log[-1]
    if len(log) < 4 or any(replace(each, time=last.time, number=last.number) != last for each in log[-4:-1]):
        return log
    return [*log[:-3], *log[-2:]]
