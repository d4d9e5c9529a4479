"""From distributions to their scans."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList

from idol.beam.calls import Spread
from idol.beam.conversion import distribution_names, item_of, make_row
from idol.beam.rows import ScanRow
from idol.beam.transform import WorkspaceTransform
from idol.ingest.plan import ScanTask, plan_scans
from idol.ingest.worker import scan_distributions, scan_suspects
from idol.job import Context
from idol.model.reading import Scanned, Status, status_of

_COUNTS = ScanRow._fields[ScanRow._fields.index("triples") : ScanRow._fields.index("errors")]


class Scan(WorkspaceTransform):
    """Reads distributions, URLs or paths, unless they are unchanged, and gives a row for each."""

    part = "read"

    def expand(self, distributions: beam.PCollection) -> beam.PCollection:
        self.check_input(distributions, beam.PCollection, "a PCollection, such as `catalogue.distributions`")
        pipeline = distributions.pipeline
        steps = self.steps(pipeline)
        scans = (
            steps.once(pipeline, "plan the reading", _plan, AsList(distributions))
            | "Spread" >> Spread()
            | steps.each("read distributions", _scan, split=[ScanTask])
        )
        suspects = steps.once(pipeline, "read suspects one by one", _scan_suspects, AsList(scans.ScanTask))
        return (
            (scans.main, suspects)
            | beam.Flatten()
            | "Rows" >> beam.Map(ScanRow._make).with_output_types(ScanRow)
        )


def _plan(context: Context, elements: Iterable[Any]) -> Iterator[ScanTask]:
    return plan_scans(context, (item_of(element, context.job.directory) for element in elements))


def _scan(context: Context, task: ScanTask) -> Iterator[tuple[Any, ...] | ScanTask]:
    return (it if isinstance(it, ScanTask) else _values(it) for it in scan_distributions(context, task))


def _scan_suspects(context: Context, tasks: Iterable[ScanTask]) -> Iterator[tuple[Any, ...]]:
    return (_values(it) for it in scan_suspects(context, tasks) if isinstance(it, Scanned))


def _values(scanned: Scanned) -> tuple[Any, ...]:
    distribution, reading = scanned.distribution, scanned.reading
    status = status_of(distribution, reading)
    if reading and status not in (Status.SKIPPED, Status.LISTED):
        counts = (getattr(reading.counts, name) for name in _COUNTS)
        figures = [reading.format, reading.containers, *counts, reading.errors, reading.repairs]
    else:
        figures = ["", (), *[None] * (len(_COUNTS) + 2)]
    reason, kept = (
        (reading.reason, scanned.postponed or reading.kept) if reading else (distribution.skip_reason, "")
    )
    ontology = (reading.ontology, reading.version) if reading else ("", "")
    values = *distribution_names(distribution), status, reason, *figures, kept, *ontology
    return tuple(make_row(ScanRow, *values, details=scanned))
