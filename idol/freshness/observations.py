"""The log of looks at each distribution."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import datetime
from operator import attrgetter

from idol.freshness.dates import is_stamp, time_key
from idol.model.history import Observation
from idol.model.keys import CHILD, KeyRange, child_key
from idol.store.store import Store
from idol.store.tables import OBSERVATIONS

Log = list[Observation]

_shown = attrgetter(*(each.name for each in fields(Observation) if each.name not in ("time", "number")))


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
    return _thinned([*earlier, replace(look, number=earlier[-1].number + 1)]) if earlier else [look]


def record(store: Store, logs: Iterable[tuple[str, Log, Log]]) -> None:
    """Save logs that `as_of` made, each given with its key and the stored one.

    What is seen now says nothing of a time before the last look, and is then not recorded.
    """
    new, gone = [], []
    for key, stored, log in logs:
        if stored and stored[-1].time > log[-1].time:
            continue
        if stored[-1:] != log[-1:]:
            new.append((child_key(key, time_key(log[-1].time)), log[-1]))
        kept = {each.time for each in log[-4:]}
        gone += [child_key(key, time_key(each.time)) for each in stored[-3:] if each.time not in kept]
    store[OBSERVATIONS].put_many(new)
    store[OBSERVATIONS].delete(gone)


def _thinned(log: Log) -> Log:
    """Of equal looks in a row keep the first and the last two, so that a log grows only with change."""
    if len(log) < 4 or len(set(map(_shown, log[-4:]))) > 1:
        return log
    return [*log[:-3], *log[-2:]]
