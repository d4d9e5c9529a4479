"""Write the outputs from the store.

python pipelines/publish.py --out out --runner=DirectRunner
"""

import sys

import apache_beam as beam

from idol.cli.common.program import launch
from idol.launch.commands import PUBLISH
from idol.runs.attempt import Attempt
from idol.transforms.stages import Publish


def build(pipeline: beam.Pipeline, attempt: Attempt) -> beam.PCollection:
    return pipeline | Publish(attempt)


if __name__ == "__main__":
    sys.exit(launch(PUBLISH, build))
