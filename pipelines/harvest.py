"""List the distributions of the sources, and read none of them.

python pipelines/harvest.py configs/demo.toml --out out --runner=DirectRunner
"""

import sys

import apache_beam as beam

from idol.cli.common.program import launch
from idol.launch.commands import HARVEST
from idol.runs.attempt import Attempt
from idol.transforms.stages import Harvest, PublishCatalogue


def build(pipeline: beam.Pipeline, attempt: Attempt) -> beam.PCollection:
    return pipeline | Harvest(attempt) | PublishCatalogue(attempt)


if __name__ == "__main__":
    sys.exit(launch(HARVEST, build))
