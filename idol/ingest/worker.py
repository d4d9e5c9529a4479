"""Doing one errand: a distribution with its twins, the graphs of a dump, or a handful of small files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from idol.fetch.errors import ChangedMeanwhile, FetchError
from idol.fetch.files import is_local
from idol.fetch.shares import Errand
from idol.ingest.analyst import Analyst
from idol.ingest.attempts import Attempts, Condemned, Suspected
from idol.ingest.delivery import Delivery, pour
from idol.ingest.desks import Desks
from idol.ingest.dumps import GraphSorter
from idol.ingest.fetcher import Fetcher
from idol.ingest.meter import metered
from idol.ingest.revision import Reviser
from idol.ingest.spool import Spool
from idol.ingest.tables import SUSPECTS
from idol.model.catalogue import Access, Distribution
from idol.model.reading import Reading, Status
from idol.model.statistics import Counts
from idol.steps import Context
from idol.store.tables import DISTRIBUTIONS, READINGS

Readings = dict[str, Reading]


class Worker:
    """Any thread may give it an errand. `alone` says that nothing else runs, on any worker."""

    def __init__(
        self, context: Context, fetcher: Fetcher, *, lanes: int, large: float, alone: bool = False
    ) -> None:
        self._context = context
        self._fetcher = fetcher
        self._alone = alone
        self._reviser = Reviser(context)
        self._desks = Desks(context.settings.scan.memory, lanes)
        self._analyst = Analyst(context, fetcher, self._reviser, memory=self._desks.memory, large=large)

    def do(self, errand: Errand) -> None:
        store, keys = self._context.store, (errand.key, *errand.others)
        listed = store[DISTRIBUTIONS].get_many(keys)
        distributions = [listed[key] for key in keys if key in listed]
        previous = store[READINGS].get_many(keys)
        attempts = Attempts(store, self._context.job.id, keys, alone=self._alone)
        groups = _groups(distributions)
        if len(groups) > 1:
            attempts.note_ahead(keys)
        readings: Readings = {}
        for group in groups:
            try:
                readings |= self._read_group(group, previous, attempts)
            except Suspected:
                first, *others = (distribution.key for distribution in group)
                store[SUSPECTS].put(first, replace(errand, key=first, others=tuple(others)))
        # Each blob is in place by now, so a reading never names one that is not.
        store[READINGS].put_many(readings.items())
        self._count(readings)

    def _read_group(self, group: list[Distribution], previous: Readings, attempts: Attempts) -> Readings:
        if group[0].access is Access.DUMP_GRAPH:
            return self._guarded(group, previous, attempts)
        readings: Readings = {}
        for twin in group:
            readings |= self._guarded([twin], previous, attempts)
            if _stands_for_twins(readings[twin.key]):
                return {
                    each.key: readings[each.key]
                    if each is twin
                    else self._outdone(readings.get(each.key), twin)
                    for each in group
                }
        return readings

    def _outdone(self, reading: Reading | None, twin: Distribution) -> Reading:
        """The part of a twin that broke off is dropped, or its triples would count twice."""
        if reading and not reading.counts.triples:
            return reading
        if reading:
            reason = f"{reading.reason}; its twin {twin.url} was read in its place"
            return replace(reading, status=Status.FAILED, reason=reason, counts=Counts(), digest="", blob="")
        return self._reviser.skipped(f"a twin of {twin.url}, which was read in its place")

    def _guarded(self, graphs: list[Distribution], previous: Readings, attempts: Attempts) -> Readings:
        """`graphs` are behind one URL; mostly there is one. Whatever is wrong with it becomes readings."""
        if all(
            each.key in previous and self._reviser.is_settled(each, previous[each.key]) for each in graphs
        ):
            return {each.key: previous[each.key] for each in graphs}
        try:
            attempts.check(graphs[0].key)
            with suppress(ChangedMeanwhile):
                return self._read(graphs, previous, attempts)
            return self._read(graphs, previous, attempts)
        except FetchError as error:
            return {each.key: self._reviser.failed(error, previous.get(each.key)) for each in graphs}
        except Condemned:
            reason = "it kept killing the worker that read it; the machine may lack memory"
        except MemoryError:
            if not self._alone:
                raise Suspected from None
            reason = "reading it ran out of memory"
        except Suspected:
            raise
        except Exception as error:
            error.add_note(f"while reading {graphs[0].url}")
            raise
        fatal = Reading(status=Status.FAILED, reason=reason, accessible=True)
        return {each.key: self._reviser.fresh(fatal, None) for each in graphs}

    def _read(self, graphs: list[Distribution], previous: Readings, attempts: Attempts) -> Readings:
        versions = {self._reviser.known_version(each, previous.get(each.key)) for each in graphs}
        known = versions.pop() if len(versions) == 1 else None
        first = graphs[0]
        with self._fetcher.open(first, known) as delivery:
            if delivery.head.unchanged:
                self._context.count("unchanged", len(graphs))
                return {
                    each.key: self._reviser.unchanged(previous[each.key], delivery.head) for each in graphs
                }
            with self._at_a_desk(first, delivery) as delivery, attempts.scanning(first.key):
                if first.access is Access.DUMP_GRAPH:
                    return self._read_dump(graphs, delivery, previous)
                return {first.key: self._analyst.analyse(first, delivery, previous.get(first.key))}

    @contextmanager
    def _at_a_desk(self, distribution: Distribution, delivery: Delivery) -> Iterator[Delivery]:
        limit = 0 if distribution.held else self._context.settings.harvest.max_size
        delivery = metered(delivery, self._context.count, limit)
        local = is_local(delivery.head.url) or bool(distribution.held)
        with ExitStack() as held:
            delivery = held.enter_context(
                self._desks.take(delivery, local=local, unlabelled=distribution.unlabelled)
            )
            # Those who hold a host's slots may be waiting for this desk.
            held.enter_context(self._fetcher.client.unqueued())
            yield delivery

    def _read_dump(self, graphs: list[Distribution], dump: Delivery, previous: Readings) -> Readings:
        readings = {}
        with Spool() as spool:
            sorter = GraphSorter(spool, (each.graph for each in graphs))
            whole = pour(dump, self._fetcher.reader(graphs[0]), sorter)
            for each in graphs:
                delivery = sorter.delivery(each.graph, dump.head, whole)
                readings[each.key] = self._analyst.analyse(each, delivery, previous.get(each.key))
        return readings

    def _count(self, readings: Readings) -> None:
        totals = {
            "distributions": len(readings),
            "failed": sum(each.status is Status.FAILED for each in readings.values()),
            "kept": sum(bool(each.kept) for each in readings.values()),
        }
        for name, amount in totals.items():
            if amount:
                self._context.count(name, amount)


def _groups(distributions: list[Distribution]) -> list[list[Distribution]]:
    if distributions and (distributions[0].spares or distributions[0].access is Access.DUMP_GRAPH):
        return [distributions]
    return [[distribution] for distribution in distributions]


def _stands_for_twins(reading: Reading) -> bool:
    """A twin that broke off leaves the next its chance; one with a few bad lines was read."""
    return reading.counts.triples > 0 and reading.recipe != ""
