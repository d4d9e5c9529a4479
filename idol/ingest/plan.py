"""Cut distributions into fetch tasks, and assign those to the workers."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from idol.fetch.assignments import FetchTask, WorkerAssignment, assign_tasks
from idol.ingest.budget import postponements
from idol.ingest.cost import expected_cost, known_size
from idol.ingest.lost_scans import find_lost_scans
from idol.ingest.outages import HostEvidence
from idol.ingest.reuse import ReusePolicy
from idol.job import Context
from idol.model.catalogue import Access, CatalogueItem, Distribution
from idol.model.reading import Scanned
from idol.model.urls import is_local
from idol.store.store import pages
from idol.store.tables import CACHED_READINGS, NAMED_LOCATIONS

WORTH_THREADS = 2**24
# Small local files share a task up to this cost, since a store write for each would outweigh reading them.
_SMALL_FILES_COST = 2**24
# So much of the work is dealt out last, in so many assignments for each worker.
_LAST_SHARE, _LAST_ROUNDS = 1 / 6, 5


@dataclass(frozen=True, slots=True)
class ScanTask:
    """Distributions, with no reading yet, and the fetch tasks over their keys."""

    pending: dict[str, Scanned]
    # None if no request is to be made for any of them.
    assignment: WorkerAssignment | None = None
    # The locations that the user named.
    named: tuple[str, ...] = ()
    # A distribution of this cost or more would hold up the run, so every core works on it.
    large: float = WORTH_THREADS
    # What a worker leaves for the last step to judge. Such a task has nothing else.
    evidence: HostEvidence | None = None


def plan_scans(context: Context, items: Iterable[CatalogueItem]) -> Iterator[ScanTask]:
    find_lost_scans(context)
    by_key = distinct_items(items)
    named = named_locations(context, by_key.values())
    postponed = postponements(context, by_key.values(), named)
    pending = {
        key: Scanned(distribution=item.distribution, parents=item.parents, postponed=postponed.get(key, ""))
        for key, item in by_key.items()
    }
    wanted = [each.distribution for each in pending.values() if each.distribution.starts_a_read]
    wanted = [each for each in wanted if each.key not in postponed]
    tasks = list(_with_small_files_joined(fetch_tasks(wanted, _costs(context, wanted))))
    large = max(sum(task.cost for task in tasks) / (2 * context.job.workers), WORTH_THREADS)
    network, max_cost = context.settings.network, context.settings.run.assignment_size
    tasks, last = _smallest_files_apart(tasks)
    for assignment in (
        *assign_tasks(tasks, context.job.workers, network, max_cost=max_cost),
        *assign_tasks(last, _LAST_ROUNDS * context.job.workers, network, max_cost=max_cost),
    ):
        keys = (key for task in assignment.tasks for key in task.keys)
        yield ScanTask({key: pending.pop(key) for key in keys}, assignment, named, large)
    yield from (ScanTask(dict(page)) for page in pages(pending.items(), 2000))


def distinct_items(items: Iterable[CatalogueItem]) -> dict[str, CatalogueItem]:
    """In key order. Twins that a filter has parted are read on their own."""
    # Of a catalogued distribution and the same URL given plainly, the first has more to say.
    ordered = sorted(items, key=lambda item: (item.distribution.key, len(item.listings)))
    by_key = {item.distribution.key: item for item in ordered}
    for key, item in by_key.items():
        if (each := item.distribution).spares or each.spare_of:
            spares = tuple(spare for spare in each.spares if spare in by_key)
            spare_of = each.spare_of if each.spare_of in by_key else ""
            by_key[key] = replace(item, distribution=replace(each, spares=spares, spare_of=spare_of))
    return by_key


def named_locations(context: Context, items: Iterable[CatalogueItem]) -> tuple[str, ...]:
    """The run's sources, and the remote URLs that were given without a catalogue."""
    plain = (item.distribution.url for item in items if not item.listings)
    sites = {"/".join(url.split("/")[:3]) for url in plain if not is_local(url)}
    return (*context.store[NAMED_LOCATIONS].values(), *sorted(sites))


def fetch_tasks(
    distributions: Iterable[Distribution], costs: Mapping[str, float]
) -> Iterator[tuple[Distribution, FetchTask]]:
    """A task for each download, with its first distribution. `distributions` are in key order."""
    for _, same_download in groupby(distributions, key=_download_of):
        first, *others = same_download
        cost = sum(costs[each.key] for each in (first, *others))
        yield (
            first,
            FetchTask(first.key, first.first_url, cost, first.spares or tuple(it.key for it in others)),
        )


def _download_of(distribution: Distribution) -> tuple[str, str | None]:
    return distribution.url, None if distribution.access is Access.DUMP_GRAPH else distribution.graph


def _costs(context: Context, distributions: Collection[Distribution]) -> dict[str, float]:
    """Also announces the work to the progress counters."""
    reuse, costs, size_of_all, resumed = ReusePolicy(context), {}, 0, 0
    for page in pages(distributions):
        readings = context.store[CACHED_READINGS].get_many(each.key for each in page)
        for each in page:
            previous = readings.get(each.key)
            if reuse.already_done(each, previous):
                costs[each.key], resumed = 1.0, resumed + 1
            else:
                size = known_size(each, previous)
                costs[each.key] = expected_cost(each.first_url, size, reuse.known_version(each, previous))
                size_of_all += size or 0
    context.count("distributions_planned", sum(1 + len(each.spares) for each in distributions))
    context.count("distributions_resumed", resumed)
    context.count("bytes_planned", size_of_all)
    return costs


def _smallest_files_apart(tasks: list[FetchTask]) -> tuple[list[FetchTask], list[FetchTask]]:
    """Costs are guesses, so the smallest local files are kept for whichever workers finish first."""
    room, last = sum(task.cost for task in tasks) * _LAST_SHARE, {}
    for task in sorted((task for task in tasks if is_local(task.url)), key=lambda task: task.cost):
        if (room := room - task.cost) >= 0:
            last[task.key] = task
    return [task for task in tasks if task.key not in last], list(last.values())


def _with_small_files_joined(tasks: Iterable[tuple[Distribution, FetchTask]]) -> Iterator[FetchTask]:
    joined = None
    for first, task in tasks:
        is_plain_file = first.access is Access.FILE and not first.spares and is_local(task.url)
        if not is_plain_file or task.cost > _SMALL_FILES_COST / 4:
            yield task
            continue
        if joined:
            task = replace(joined, cost=joined.cost + task.cost, others=(*joined.others, task.key))
        joined = task if task.cost < _SMALL_FILES_COST and len(task.others) < 500 else None
        if not joined:
            yield task
    if joined:
        yield joined
