"""The stages of the pipeline, and the graph of each command."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import apache_beam as beam

from idol.freshness import steps as freshness
from idol.ingest import steps as ingest
from idol.overlap import steps as overlap
from idol.publish import steps as publish
from idol.registries import steps as registries
from idol.runs.attempt import Attempt
from idol.steps import Step
from idol.transforms.step import RunStep


class Stage(beam.PTransform):
    """Steps in a row. Apply it to a pipeline, or to the output of the stage that it must follow."""

    # After a worker's death the work starts again from the first step of the part that was cut short.
    parts: ClassVar[Mapping[str, Sequence[Step[Any]]]]

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt

    def expand(self, previous: beam.pvalue.PValue) -> beam.PCollection:
        ready = previous | beam.Impulse() if isinstance(previous, beam.pvalue.PBegin) else previous
        for part, steps in self.parts.items():
            if part not in self._attempt.finished:
                for step in steps:
                    ready |= f"{part}: {step.name}" >> RunStep(self._attempt, part, step)
        return ready


class Harvest(Stage):
    """List the datasets and distributions of the sources."""

    parts: ClassVar = {"harvest": registries.STEPS}


class Analyse(Stage):
    """Read each distribution, find the triples that they share, and estimate their freshness."""

    parts: ClassVar = {
        "read": (*registries.BEFORE_READING, *ingest.STEPS),
        "overlap": overlap.STEPS,
        "freshness": freshness.STEPS,
    }


class Publish(Stage):
    """Write the dump, the tables and the report."""

    parts: ClassVar = {"publish": publish.STEPS}


class PublishCatalogue(Stage):
    """Write the same outputs for the catalogue alone, with every distribution as yet unread."""

    parts: ClassVar = {"publish": publish.HARVEST_STEPS}


Graph = Callable[[beam.Pipeline, Attempt], object]

GRAPHS: dict[str, Graph] = {
    "run": lambda pipeline, attempt: pipeline | Harvest(attempt) | Analyse(attempt) | Publish(attempt),
    "harvest": lambda pipeline, attempt: pipeline | Harvest(attempt) | PublishCatalogue(attempt),
    "analyse": lambda pipeline, attempt: pipeline | Analyse(attempt),
    "publish": lambda pipeline, attempt: pipeline | Publish(attempt),
}
