"""Carry out a worker's fetch tasks: twins, the graphs of a dump, a few small files, or just one URL."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from idol.fetch.assignments import FetchTask, HostQuotas, WorkerAssignment
from idol.fetch.download_pool import host_queues, in_parallel
from idol.fetch.errors import FetchError
from idol.ingest.fetcher import Fetcher
from idol.ingest.host_leases import HostLeases
from idol.ingest.isolation import RetryInIsolation, ScanAttempts
from idol.ingest.lost_scans import usable_readings, with_loss_noted
from idol.ingest.outages import HostEvidence, judge_hosts, save_readings
from idol.ingest.plan import WORTH_THREADS, ScanTask
from idol.ingest.reuse import ReusePolicy
from idol.ingest.url_reader import Readings, ScanResources, UrlReader
from idol.job import Context
from idol.model.catalogue import Access, Distribution
from idol.model.reading import Reading, Scanned, Status
from idol.model.statistics import Counts
from idol.store.runs import RunState, advance_run


def scan_distributions(context: Context, task: ScanTask) -> Iterator[Scanned | ScanTask]:
    """A result for each distribution, or else a task for `scan_suspects`."""
    if task.assignment is None:
        yield from _without_requests(context, task.pending)
        return
    network, assignment, evidence = context.settings.network, task.assignment, HostEvidence()
    with (
        closing(HostLeases(context)) as leases,
        Fetcher(
            context.settings,
            named=task.named,
            blobs=context.store.blobs,
            hosts=assignment.hosts.with_leases(leases.try_lease),
        ) as fetcher,
    ):
        threads = min(len(host_queues(assignment, network)), network.downloads)
        resources = ScanResources(context, fetcher, threads=threads, large=task.large, hosts=assignment.hosts)
        # Saving waits for the disk, so the next scan begins meanwhile.
        with ThreadPoolExecutor(max(threads, 1)) as saving:
            results = in_parallel(
                assignment, lambda it: saving.submit(_fetch(resources, task, it, evidence)), network
            )
            with closing(results):
                for _, outputs in results:
                    yield from outputs.result()
    if evidence.losses or evidence.working:
        yield ScanTask({}, evidence=evidence)


def scan_suspects(context: Context, tasks: Iterable[ScanTask]) -> Iterator[Scanned | ScanTask]:
    """One at a time, after all other scans, so that a worker's death can have only one cause.

    Only then is all known of each host, so the losses that were held back are judged here too.
    """
    suspects, evidence = [], HostEvidence()
    for task in tasks:
        if task.evidence:
            evidence.losses += task.evidence.losses
            evidence.working |= task.evidence.working
        else:
            suspects.append(task)
    for task in sorted(suspects, key=lambda task: min(task.pending)):
        assert task.assignment
        with Fetcher(context.settings, named=task.named, blobs=context.store.blobs) as fetcher:
            resources = ScanResources(context, fetcher, threads=1, large=WORTH_THREADS)
            yield from _fetch(resources, task, task.assignment.tasks[0], evidence, alone=True)()
    yield from judge_hosts(context, evidence)
    advance_run(context.store, context.job.id, RunState.SCANNED)


def _fetch(
    resources: ScanResources, scan: ScanTask, task: FetchTask, evidence: HostEvidence, *, alone: bool = False
) -> Callable[[], list[Scanned | ScanTask]]:
    """Scans, and returns the function that saves the readings and gives the results."""
    context, pending = resources.context, {key: scan.pending[key] for key in task.keys}
    groups = _groups([each.distribution for each in pending.values() if each.distribution.is_to_be_read])
    attempts = ScanAttempts(context.store, task.keys, alone=alone)
    if len(groups) > 1:
        attempts.note_ahead(task.keys)
    previous, lost = usable_readings(context, task.keys)
    reader = UrlReader(resources, previous, attempts)
    readings: Readings = {}
    suspects = []
    for group in groups:
        try:
            is_dump = group[0].access is Access.DUMP_GRAPH
            readings |= reader.read(group) if is_dump else _read_twins(resources.reuse, reader, group)
        except RetryInIsolation:
            first, *others = keys = [distribution.key for distribution in group]
            retry = WorkerAssignment((replace(task, key=first, others=tuple(others)),), HostQuotas())
            suspects.append(ScanTask({key: pending.pop(key) for key in keys}, retry, scan.named))
    readings |= {key: with_loss_noted(readings[key]) for key in lost & readings.keys()}

    def save() -> list[Scanned | ScanTask]:
        # First the blobs, so that a reading never names one that a power cut has taken.
        known = {"", *(reading.blob for reading in previous.values())}
        context.store.blobs.sync({reading.blob for reading in readings.values()} - known)
        read = [replace(pending.pop(key), reading=reading) for key, reading in readings.items()]
        read = evidence.hold_back_losses(read, previous)
        save_readings(context, read)
        context.count("distributions", len(readings))
        return [*read, *suspects, *_without_requests(context, pending)]

    return save


def _without_requests(context: Context, pending: Mapping[str, Scanned]) -> Iterator[Scanned]:
    """For those that a rule, a trial run or the budget keeps from being read."""
    previous, lost = usable_readings(
        context, (key for key, it in pending.items() if not it.distribution.skip_reason)
    )
    reuse = ReusePolicy(context) if any(each.distribution.failure for each in pending.values()) else None
    for key, each in pending.items():
        distribution, reading = each.distribution, previous.get(key)
        if reuse and distribution.failure and not distribution.skip_reason:
            reading = reuse.failed(FetchError(distribution.failure, transient=True), reading)
            reading = with_loss_noted(reading) if key in lost else reading
        elif distribution.postponed and reading and reading.accessible:
            reading = replace(reading, kept="outside this trial run", dead=False)
        yield replace(each, reading=reading)


def _groups(distributions: list[Distribution]) -> list[list[Distribution]]:
    if distributions and (distributions[0].spares or distributions[0].access is Access.DUMP_GRAPH):
        return [distributions]
    return [[distribution] for distribution in distributions]


def _read_twins(reuse: ReusePolicy, reader: UrlReader, twins: list[Distribution]) -> Readings:
    """Try each in turn until one arrives whole, bad lines aside. Most distributions have no twin."""
    tried: Readings = {}
    for twin in twins:
        reading = reader.read([twin])[twin.key]
        if reading.counts.triples and reading.recipe:
            skipped = reuse.skipped(f"a twin of {twin.url}, which was read in its place")
            superseded = {key: _superseded(each, twin) for key, each in tried.items()}
            return {each.key: skipped for each in twins} | superseded | {twin.key: reading}
        tried[twin.key] = reading
    return tried


def _superseded(reading: Reading, twin: Distribution) -> Reading:
    """The part of a twin that broke off is dropped, or its triples would count twice."""
    if not reading.counts.triples:
        return reading
    reason = f"{reading.reason}; its twin {twin.url} was read in its place"
    return replace(
        reading,
        status=Status.FAILED,
        reason=reason,
        counts=Counts(),
        digest="",
        blob="",
        blob_bytes=0,
        kept="",
    )
