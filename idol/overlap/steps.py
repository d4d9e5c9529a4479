"""The overlap steps: index the FQDNs, cut them into buckets, compare, and add up.

They do nothing when neither the roster nor the settings have changed since they last finished.
"""

from collections.abc import Iterator
from typing import Any

from idol.model.overlap import Level
from idol.overlap.buckets import OVERLAP_BUCKETS, Bucket, plan_buckets, shared_fqdns
from idol.overlap.grouping import grouping_of
from idol.overlap.index import SHARDS, WORK_FOLDER, build_shard, chunks, collect_chunk
from idol.overlap.partners import store_overlaps, store_totals
from idol.overlap.results import LAST_PARTNERS, OVERLAPS
from idol.overlap.roster import Roster, load_roster, make_roster, save_roster
from idol.overlap.tally import BASELINE, SETS_FOLDER, tally_baseline, tally_bucket, tally_name
from idol.scan.blob import Part
from idol.steps import Context, Step
from idol.store.store import Table

# Under "inputs": what the stored results were made from. It is absent while they are being made.
FINISHED = Table("overlap_finished", str)

_GROUPS_PER_TASK = 500


def _inputs(context: Context, roster: Roster) -> str:
    return f"{roster.stamp} {context.settings.overlap}"


def _unfinished(context: Context) -> bool:
    return context.store[FINISHED].get("inputs") is None


def _tallies(context: Context) -> list[str]:
    return [BASELINE, *map(tally_name, context.store[OVERLAP_BUCKETS].values())]


def _plan_index(context: Context) -> Iterator[int]:
    store = context.store
    roster = make_roster(store)
    if store[FINISHED].get("inputs") != _inputs(context, roster):
        store[FINISHED].clear()
        store[OVERLAP_BUCKETS].clear()
        save_roster(store, roster)
        yield from chunks(roster)


def _index(context: Context, first: int) -> None:
    collect_chunk(context.store.blobs, load_roster(context.store), first)


def _plan_shards(context: Context) -> range:
    return range(SHARDS if _unfinished(context) else 0)


def _cut_shard(context: Context, shard: int) -> None:
    store, settings = context.store, context.settings.overlap
    roster = load_roster(store)
    index = build_shard(store.blobs, roster, shard)
    shared = {Part.TRIPLES: shared_fqdns(index[Part.TRIPLES])}
    buckets = plan_buckets(store.blobs, roster, shared, limit=settings.bucket_rows, method=settings.plan)
    store[OVERLAP_BUCKETS].put_many((bucket.name, bucket) for bucket in buckets)


def _plan_comparisons(context: Context) -> Iterator[Bucket | None]:
    if _unfinished(context):
        yield from sorted(context.store[OVERLAP_BUCKETS].values(), key=lambda bucket: -bucket.rows)
        yield None


def _compare(context: Context, bucket: Bucket | None) -> None:
    roster = load_roster(context.store)
    if bucket is None:
        tally_baseline(context, roster)
    else:
        tally_bucket(context, roster, bucket)


def _plan_sums(context: Context) -> Iterator[tuple[Level, int, int]]:
    if _unfinished(context):
        store_totals(context.store, _tallies(context))
        for level in Level:
            context.store[OVERLAPS[level]].clear()
            context.store[LAST_PARTNERS[level]].clear()
            groups = len(load_roster(context.store).groups(level))
            for start in range(0, groups, _GROUPS_PER_TASK):
                yield level, start, min(start + _GROUPS_PER_TASK, groups)


def _sum(context: Context, task: tuple[Level, int, int]) -> None:
    level, start, stop = task
    grouping = grouping_of(load_roster(context.store), Level(level))
    store_overlaps(context, _tallies(context), grouping, range(start, stop))


def _plan_tidying(context: Context) -> list[str]:
    context.store[FINISHED].put("inputs", _inputs(context, load_roster(context.store)))
    return [WORK_FOLDER, SETS_FOLDER]


def _tidy(context: Context, folder: str) -> None:
    store = context.store
    bucket_names = store[OVERLAP_BUCKETS].keys()
    in_use = {f"{SETS_FOLDER}/{name}" for name in bucket_names}
    store.blobs.delete([name for name in store.blobs.names(folder) if name not in in_use])


STEPS: list[Step[Any]] = [
    Step("Index FQDNs", _plan_index, _index),
    Step("Cut buckets", _plan_shards, _cut_shard),
    Step("Compare", _plan_comparisons, _compare),
    Step("Add up overlap", _plan_sums, _sum),
    Step("Tidy overlap", _plan_tidying, _tidy),
]
