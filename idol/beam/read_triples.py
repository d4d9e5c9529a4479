"""Triples as Beam elements, for statistics of your own. It is far slower than Scan, which never makes any."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList

from idol.answers.dedup.stream import split_triples, stream_blocks
from idol.beam.calls import SessionFn, Spread, add_to_metrics
from idol.beam.conversion import item_of
from idol.beam.rows import BlockRow, TripleRow
from idol.beam.session import Step
from idol.beam.transform import WorkspaceTransform
from idol.errors import IdolError, marking_errors
from idol.fetch.assignments import assign_tasks
from idol.ingest.cost import cost_of, known_size
from idol.ingest.fetcher import Fetcher
from idol.ingest.plan import ScanTask, distinct_items, fetch_tasks, named_locations
from idol.job import Context
from idol.model.catalogue import Distribution
from idol.model.reading import Scanned
from idol.publish.text import plain
from idol.workspace import Workspace

_log = logging.getLogger("idol")


class ReadTriples(WorkspaceTransform):
    """Downloads distributions, URLs or paths, and gives their triples, or with `blocks` their N-Triples.

    What is lost is logged and counted in the metric `losses`. With `reading.strict` it fails the pipeline.
    """

    part = "read"

    def __init__(self, workspace: Workspace, *, blocks: bool = False) -> None:
        super().__init__(workspace)
        self.blocks = blocks

    def expand(self, distributions: beam.PCollection) -> beam.PCollection:
        self.check_input(distributions, beam.PCollection, "a PCollection, such as `catalogue.distributions`")
        steps = self.steps(distributions.pipeline)
        blocks = (
            steps.once(distributions.pipeline, "plan the downloads", _plan, AsList(distributions))
            | "Spread" >> Spread()
            | "Read" >> beam.ParDo(_ReadBlocksFn(steps.job)).with_output_types(BlockRow)
        )
        return (
            blocks if self.blocks else blocks | "Split" >> beam.FlatMap(_triples).with_output_types(TripleRow)
        )


class _ReadBlocksFn(SessionFn):
    def process(self, task: Any) -> Iterator[BlockRow]:
        counters: Counter[str] = Counter()
        with marking_errors(), self.session().call(Step("read", "read triples"), counters) as context:
            hosts = task.assignment.hosts
            with Fetcher(
                context.settings, named=task.named, blobs=context.store.blobs, hosts=hosts
            ) as fetcher:
                for fetch in task.assignment.tasks:
                    group = [task.pending[key].distribution for key in fetch.keys]
                    for each, piece in stream_blocks(
                        context, fetcher, [it for it in group if it.is_to_be_read]
                    ):
                        if isinstance(piece, bytes):
                            yield BlockRow(plain(each.url), plain(each.graph), piece)
                        else:
                            _report_loss(context, each, piece)
        add_to_metrics(counters)


def _plan(context: Context, elements: Iterable[Any]) -> Iterator[ScanTask]:
    items = distinct_items(item_of(element, context.job.directory) for element in elements)
    distributions = {key: item.distribution for key, item in items.items()}
    for each in distributions.values():
        if each.failure:
            _report_loss(context, each, each.failure)
    wanted = [each for each in distributions.values() if each.starts_a_read]
    costs = {each.key: cost_of(each.first_url, known_size(each, None)) for each in wanted}
    tasks, named = (task for _, task in fetch_tasks(wanted, costs)), named_locations(context, items.values())
    for assignment in assign_tasks(tasks, context.job.workers, context.settings.network):
        keys = (key for task in assignment.tasks for key in task.keys)
        yield ScanTask({key: Scanned(distribution=distributions[key]) for key in keys}, assignment, named)


def _report_loss(context: Context, distribution: Distribution, reason: str) -> None:
    message = plain(f"{distribution.url} {distribution.graph}".strip() + f" was not read whole: {reason}")
    if context.settings.reading.strict:
        raise IdolError(message)
    _log.warning("%s", message)
    context.count("losses", 1)


def _triples(block: BlockRow) -> Iterator[TripleRow]:
    return (TripleRow(block.url, block.graph, *terms) for terms in split_triples(block.ntriples))
