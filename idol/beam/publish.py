"""Save the results of the other transforms, write the outputs, and commit."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, AsSingleton

from idol.beam.calls import Spread, Steps
from idol.beam.conversion import scanned_of
from idol.beam.freshness import FreshnessResults
from idol.beam.harvest import Catalogue
from idol.beam.links import LinkResults
from idol.beam.overlap import OverlapResults
from idol.beam.rows import PublishedRow
from idol.beam.transform import WorkspaceTransform, flattened
from idol.config.locations import out_location
from idol.errors import ConfigError
from idol.job import Context
from idol.publish import generation
from idol.publish.commit import commit_draft
from idol.publish.generation import Draft
from idol.publish.join import Segment, copy_segment, replace_outputs
from idol.publish.outputs import plan_outputs
from idol.publish.publication import PUBLICATIONS
from idol.publish.tasks import ForDatasets, describe_datasets, describe_range, plan_parts
from idol.workspace import Location, Workspace

_PARTS = {
    "catalogue": (Catalogue, "Harvest"),
    "scans": (beam.PCollection, "Scan"),
    "overlap": (OverlapResults, "FindOverlap"),
    "links": (LinkResults, "FindLinks"),
    "freshness": (FreshnessResults, "AssessFreshness"),
}


class Publish(WorkspaceTransform):
    """Writes the dump, the tables and the report to `out`, if that is given, and gives one row.

    Only results that cover all of the store's last commit replace it. With `replace_sources`, sources that
    this pipeline does not harvest are dropped from the store's catalogue, as `idol run` drops them.
    """

    part = "publish"

    def __init__(
        self, workspace: Workspace, out: Location | None = None, *, replace_sources: bool = False
    ) -> None:
        super().__init__(workspace)
        self.out = "" if out is None else _absolute(workspace, out)
        self.replace_sources = replace_sources

    def expand(self, parts: Mapping[str, Any]) -> beam.PCollection:
        self._check(parts)
        pipeline = parts["catalogue"]["records"].pipeline
        steps = self.steps(pipeline)
        name = AsSingleton(
            steps.unreported.once(
                pipeline,
                "name the generation",
                generation.new_generation,
                AsList(parts["catalogue"]["start"]),
            )
        )
        records = flattened("Records", *(part["records"] for key, part in parts.items() if key != "scans"))
        saved = records | steps.unreported.each("save results", generation.save_records, name, batch=8)
        if "scans" in parts:
            saved = flattened(
                "Saved",
                saved,
                parts["scans"] | steps.unreported.each("save scans", _save_scans, name, batch=1000),
            )
        make = partial(
            generation.make_draft, out=self.out, parts=frozenset(parts), replace_sources=self.replace_sources
        )
        draft = steps.once(pipeline, "compare with the last commit", make, AsList(saved))
        return _commit(steps, _write(steps, draft) if self.out else draft)

    def _check(self, parts: Mapping[str, Any]) -> None:
        if not isinstance(parts, Mapping) or "catalogue" not in parts or not parts.keys() <= _PARTS.keys():
            raise ConfigError(f"Publish takes a dictionary with 'catalogue', and any of {list(_PARTS)[1:]}")
        if len(parts) > 1 and "scans" not in parts:
            raise ConfigError("Publish needs the 'scans' that its other parts were made from")
        for key, part in parts.items():
            self.check_input(part, _PARTS[key][0], f"what {_PARTS[key][1]} gives as its {key!r}")


class Republish(WorkspaceTransform):
    """Writes the outputs of the last commit. Apply it to a pipeline, or to a PCollection to wait for."""

    part = "publish"

    def __init__(self, workspace: Workspace, out: Location) -> None:
        super().__init__(workspace)
        self.out = _absolute(workspace, out)

    def expand(self, start: Any) -> beam.PCollection:
        steps, after = (
            self.steps(start.pipeline),
            [AsList(start)] if isinstance(start, beam.PCollection) else [],
        )
        draft = steps.once(
            start.pipeline, "find the last commit", partial(_last_commit, out=self.out), *after
        )
        return _commit(steps, _write(steps, draft))


def _absolute(workspace: Workspace, out: Location) -> str:
    return out_location(replace(workspace.settings.run, out=os.fspath(out)))


def _write(steps: Steps, draft: beam.PCollection) -> beam.PCollection:
    tasks = draft | steps.each("cut the outputs", plan_parts, split=[ForDatasets])
    described = (
        tasks.main
        | "Spread" >> Spread()
        | steps.each("describe distributions", describe_range, split=[ForDatasets])
    )
    datasets = (
        flattened("For datasets", tasks.ForDatasets, described.ForDatasets)
        | "Group by range" >> beam.GroupByKey()
        | steps.each("describe datasets", describe_datasets)
    )
    parts = AsList(flattened("Parts", described.main, datasets))
    planned = draft | steps.each("describe the run", plan_outputs, parts, split=[Segment])
    copied = planned.Segment | "Spread segments" >> Spread() | steps.each("copy segments", copy_segment)
    return draft | steps.each("write outputs", replace_outputs, AsList(planned.main), AsList(copied))


def _commit(steps: Steps, draft: beam.PCollection) -> beam.PCollection:
    values = draft | steps.each("commit", _commit_draft)
    return values | "Row" >> beam.Map(PublishedRow._make).with_output_types(PublishedRow)


def _save_scans(context: Context, rows: Iterable[Any], name: str) -> list[str]:
    return generation.save_records(context, generation.scan_records(list(map(scanned_of, rows))), name)


def _last_commit(context: Context, *_waited_for: object, out: str) -> list[Draft]:
    return generation.draft_of_last_commit(context, out=out)


def _commit_draft(context: Context, draft: Draft) -> list[tuple[str, str, bool]]:
    committed, written = commit_draft(context, draft), context.store[PUBLICATIONS].get(draft.out)
    return [(written.folder, written.failure, committed) if written else ("", "", committed)]
