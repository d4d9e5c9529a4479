"""The graph that FindOverlap and FindLinks share: from scans to the tallies of each range of groups."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton, DoOutputsTuple

from idol.beam.calls import Spread, Steps
from idol.beam.conversion import scanned_of
from idol.beam.transform import flattened
from idol.job import Context
from idol.overlap.measure import (
    SCANS_PER_TASK,
    Analysis,
    BatchedTally,
    collect_holdings,
    cut_buckets,
    index_scans,
    tally_buckets,
)
from idol.overlap.messages import Message
from idol.overlap.packs import PackTask, write_pack
from idol.overlap.per_group import GroupCounts, add_group_counts
from idol.overlap.tallies import TallyName, merge_tallies
from idol.store.batches import RecordBatch


class Matched(NamedTuple):
    # The folder of the index, as a side input.
    folder: AsSingleton
    # The outputs of the buckets, by the name of their type.
    outputs: DoOutputsTuple
    # Tallies that go to their ranges of groups unmerged.
    names: list[beam.PCollection]
    # For Publish.
    records: list[beam.PCollection]


class Tallied(NamedTuple):
    by_batch: beam.PCollection
    by_range: beam.PCollection
    # The counts of all groups, as a side input.
    counts: AsDict


def match_scans(steps: Steps, scans: beam.PCollection, analysis: Analysis) -> Matched:
    number = partial(_index, analysis=analysis)
    index = steps.once(scans.pipeline, "number the scans", number, AsList(scans), split=[RecordBatch])
    folder, collect = AsSingleton(index.main), partial(_collect, analysis=analysis)
    holdings = scans | steps.each("index FQDNs", collect, folder, split=[TallyName], batch=SCANS_PER_TASK)
    tasks = (
        holdings.main
        | "Group by shard" >> beam.GroupByKey()
        | steps.each("cut buckets", partial(cut_buckets, analysis=analysis), split=[RecordBatch])
    )
    buckets, packs = (
        tasks.main | "Spread buckets" >> Spread() | "Set packs apart" >> beam.Partition(_is_pack_task, 2)
    )
    # The side input is empty. It only makes the buckets wait for the packs.
    packed = AsList(packs | steps.each("pack small holders", write_pack))
    match = partial(tally_buckets, analysis=analysis)
    outputs = buckets | steps.each(
        "match buckets", match, packed, split=[BatchedTally, TallyName, GroupCounts, Message]
    )
    return Matched(
        folder, outputs, [holdings.TallyName, outputs.TallyName], [index.RecordBatch, tasks.RecordBatch]
    )


def gather_tallies(steps: Steps, matched: Matched, *more: DoOutputsTuple) -> Tallied:
    """From the buckets, and from any further steps that give tallies and counts."""
    outputs = matched.outputs, *more
    counts = flattened("Counts", *(each.GroupCounts for each in outputs))
    tallies = flattened("Batched", *(each.BatchedTally for each in outputs))
    by_batch = tallies | "Group by batch" >> beam.GroupByKey()
    merged = by_batch | steps.each("merge tallies", merge_tallies, split=[TallyName])
    by_range = flattened("Tallies", *matched.names, merged.TallyName) | "Group by range" >> beam.GroupByKey()
    return Tallied(
        by_batch, by_range, AsDict(counts | "Add up counts" >> beam.CombinePerKey(add_group_counts))
    )


def _index(context: Context, rows: Iterable[Any], analysis: Analysis) -> Iterator[Any]:
    return index_scans(context, map(scanned_of, rows), analysis)


def _collect(context: Context, rows: Iterable[Any], folder: str, analysis: Analysis) -> Iterator[Any]:
    return collect_holdings(context, map(scanned_of, rows), folder, analysis)


def _is_pack_task(task: object, _partitions: int) -> int:
    return int(isinstance(task, PackTask))
