"""From sources to a catalogue."""

import logging
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList

from idol.beam.calls import Spread, Steps
from idol.beam.conversion import distribution_names, make_row
from idol.beam.rows import DatasetRow, DistributionRow, RepositoryRow
from idol.beam.transform import Outputs, WorkspaceTransform, flattened
from idol.config.load import is_configuration, load
from idol.config.schema import with_values
from idol.errors import ConfigError
from idol.job import Context
from idol.model.catalogue import Source
from idol.model.reading import status_of
from idol.registries import catalogue, harvest
from idol.registries.catalogue import ByDataset, ByDistribution
from idol.registries.sources import distinguish, parse_source, source_from_toml
from idol.store.batches import RecordBatch
from idol.store.commits import last_request
from idol.store.tables import CATALOGUE_ITEMS, DATASETS, REPOSITORIES
from idol.workspace import Workspace

_log = logging.getLogger("idol")


class Catalogue(Outputs):
    """Its item "start" is small, and complete once the run has begun."""

    @cached_property
    def repositories(self) -> beam.PCollection:
        return self.rows("repositories", RepositoryRow, _repository_rows)

    @cached_property
    def datasets(self) -> beam.PCollection:
        return self.rows("datasets", DatasetRow, _dataset_rows)

    @cached_property
    def distributions(self) -> beam.PCollection:
        return self.rows("distributions", DistributionRow, _distribution_rows)


class Harvest(WorkspaceTransform):
    """Lists the datasets and distributions of sources, which are written as on the command line.

    With `list_graphs=False`, SPARQL endpoints are not asked for their graphs.
    """

    part = "harvest"

    def __init__(self, workspace: Workspace, *, list_graphs: bool = True) -> None:
        super().__init__(workspace)
        self.list_graphs = list_graphs

    def expand(self, sources: beam.PCollection) -> Catalogue:
        self.check_input(
            sources, beam.PCollection, "a PCollection of sources, such as beam.Create(['dumps/'])"
        )
        steps = self.steps(sources.pipeline)
        plan = steps.once(sources.pipeline, "find portals", _plan, AsList(sources), split=[RecordBatch])
        return _catalogue(steps, plan, self.list_graphs)


class LoadCatalogue(WorkspaceTransform):
    """The catalogue of the store's last harvest, with no request to a registry.

    Apply it to a pipeline, or to a PCollection that it is to wait for.
    """

    part = "harvest"

    def expand(self, start: Any) -> Catalogue:
        steps, after = (
            self.steps(start.pipeline),
            [AsList(start)] if isinstance(start, beam.PCollection) else [],
        )
        plan = steps.once(start.pipeline, "find listings", _plan_from_store, *after, split=[RecordBatch])
        return _catalogue(steps, plan, list_graphs=True)


def _catalogue(steps: Steps, plan: Any, list_graphs: bool) -> Catalogue:
    pipeline = plan.main.pipeline
    feeds = plan.main | "Spread feeds" >> Spread() | steps.each("list sources", harvest.list_feeds)
    graphs = []
    if list_graphs:
        endpoints = steps.once(pipeline, "find endpoints", harvest.plan_endpoints, AsList(feeds))
        spread = endpoints | "Spread endpoints" >> Spread()
        graphs = [AsList(spread | steps.each("list graphs", harvest.list_endpoints))]

    ranges = steps.once(
        pipeline, "cut listings", catalogue.plan_catalogue, AsList(feeds), *graphs, split=[RecordBatch]
    )
    records = (
        ranges.main
        | "Spread records" >> Spread()
        | steps.each("catalogue records", catalogue.catalogue_records, split=[ByDistribution, ByDataset])
    )
    distributions = (
        records.ByDistribution
        | "Group by distribution" >> beam.GroupByKey()
        | steps.each("merge listings", catalogue.merge_distributions, split=[ByDataset])
    )
    datasets = (
        flattened("Facts of datasets", records.ByDataset, distributions.ByDataset)
        | "Group by dataset" >> beam.GroupByKey()
        | steps.each("merge datasets", catalogue.merge_datasets)
    )
    return Catalogue(
        start=plan.RecordBatch,
        records=flattened("Records", plan.RecordBatch, ranges.RecordBatch, distributions.main, datasets),
    )


def _plan(context: Context, written: Iterable[Any]) -> Iterator[harvest.ListingTask | RecordBatch]:
    """A PCollection has no order, and the outputs must not depend on one."""
    sources = [source for each in written for source in _sources(context, each)]
    if not sources:
        raise ConfigError("Harvest was given no source")
    sources.sort(key=lambda each: (each.location, each.kind, each.name, sorted(each.options.items())))
    return harvest.plan_listing(context, distinguish(sources))


def _sources(context: Context, written: Any) -> list[Source]:
    if isinstance(written, Source):
        return [written]
    if not isinstance(written, str | os.PathLike):
        raise ConfigError(f"a source is a string or a path, not {written!r:.200}")
    name, directory = os.fspath(written), Path(context.job.directory)
    if not is_configuration(name):
        return [parse_source(name, directory)]
    configuration = load(directory / Path(name).expanduser(), source_from_toml)
    values = {name: value for name, value in configuration.values.items() if not name.startswith("run.")}
    if with_values(context.settings, values) != context.settings:
        _log.warning(
            "Harvest takes only the sources of %s: give it to Workspace(config=) for its settings", name
        )
    return configuration.sources


def _plan_from_store(context: Context, *_waited_for: object) -> Iterator[harvest.ListingTask | RecordBatch]:
    if not (request := last_request(context.store)):
        raise ConfigError("the store holds no catalogue: run `idol harvest` first")
    return harvest.plan_listing(context, request.sources, request.harvest)


def _repository_rows(batch: RecordBatch) -> Iterator[RepositoryRow]:
    for _, it in batch.items(REPOSITORIES):
        yield make_row(RepositoryRow, it.source, it.url, it.kind, it.title, it.reached, it.reason)


def _dataset_rows(batch: RecordBatch) -> Iterator[DatasetRow]:
    for _, it in batch.items(DATASETS):
        yield make_row(
            DatasetRow,
            it.source,
            it.repository,
            it.id,
            it.parent,
            it.inferred,
            it.title,
            it.iri,
            it.landing_page,
        )


def _distribution_rows(batch: RecordBatch) -> Iterator[DistributionRow]:
    for _, item in batch.items(CATALOGUE_ITEMS):
        it = item.distribution
        values = status_of(it, None), it.skip_reason, it.declared_format, it.declared_bytes
        yield make_row(DistributionRow, *distribution_names(it), *values, details=item)
