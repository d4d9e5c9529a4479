"""The pipeline of `idol dedup`."""

import apache_beam as beam

from idol.answers.dedup.steps import READ_STEPS, WRITE_STEPS
from idol.runs.attempt import Attempt
from idol.transforms.step import Parts, Stage


class Dedup(Stage):
    """Stream the chosen distributions again, and write each distinct triple once."""

    def parts(self) -> Parts:
        return {"read": READ_STEPS, "dedup": WRITE_STEPS}


def dedup_graph(pipeline: beam.Pipeline, attempt: Attempt) -> beam.PCollection:
    return pipeline | Dedup(attempt)
