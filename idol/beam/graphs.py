"""The pipeline of each command. The programs in pipelines/ build the same ones."""

from collections.abc import Sequence
from functools import partial

import apache_beam as beam
from apache_beam.pvalue import AsList

from idol.answers.dedup import reread, shards
from idol.answers.dedup.request import DedupRequest, Spilled
from idol.beam import (
    AssessFreshness,
    FindLinks,
    FindOverlap,
    Harvest,
    LoadCatalogue,
    Publish,
    Republish,
    Scan,
)
from idol.beam.calls import Spread, Steps
from idol.beam.harvest import Catalogue
from idol.beam.transform import flattened
from idol.model.catalogue import Source
from idol.workspace import Workspace


def run(
    pipeline: beam.Pipeline, workspace: Workspace, sources: Sequence[Source], out: str
) -> beam.PCollection:
    catalogue = pipeline | beam.Create(sources, reshuffle=False) | Harvest(workspace)
    return analysis_of(catalogue, workspace) | Publish(workspace, out)


def harvest(
    pipeline: beam.Pipeline, workspace: Workspace, sources: Sequence[Source], out: str
) -> beam.PCollection:
    catalogue = pipeline | beam.Create(sources, reshuffle=False) | Harvest(workspace, list_graphs=False)
    return {"catalogue": catalogue} | Publish(workspace, out)


def analyse(pipeline: beam.Pipeline, workspace: Workspace, *_: object) -> beam.PCollection:
    return analysis_of(pipeline | LoadCatalogue(workspace), workspace) | Publish(workspace)


def publish(pipeline: beam.Pipeline, workspace: Workspace, _sources: object, out: str) -> beam.PCollection:
    return pipeline | Republish(workspace, out)


def analysis_of(catalogue: Catalogue, workspace: Workspace) -> dict[str, object]:
    scans = catalogue.distributions | Scan(workspace)
    return {
        "catalogue": catalogue,
        "scans": scans,
        "overlap": scans | FindOverlap(workspace),
        "links": scans | FindLinks(workspace),
        "freshness": {"catalogue": catalogue, "scans": scans} | AssessFreshness(workspace),
    }


def dedup(pipeline: beam.Pipeline, workspace: Workspace, request: DedupRequest) -> beam.PCollection:
    assert workspace.job, "the command has saved its choice of distributions for this job"
    reading, writing = Steps(workspace.job, "read"), Steps(workspace.job, "dedup")
    plan = reading.once(pipeline, "plan the reading", reread.plan_rereads, split=[Spilled])
    read = (
        plan.main
        | "Spread downloads" >> Spread()
        | reading.each("read distributions again", partial(reread.reread, request=request))
    )
    spills = AsList(flattened("Spills", plan.Spilled, read))
    written = (
        writing.once(pipeline, "cut shards", partial(shards.plan_shards, request=request), spills)
        | "Spread shards" >> Spread()
        | writing.each("write each triple once", partial(shards.write_shard, request=request))
    )
    return writing.once(
        pipeline, "write the manifest", partial(shards.conclude, request=request), AsList(written), spills
    )
