"""Harvest the sources, analyse every distribution, and publish the results.

python pipelines/full.py configs/demo.toml --out out --runner=DirectRunner
"""

import sys

import apache_beam as beam

from idol.cli.common.program import launch
from idol.launch.commands import RUN
from idol.runs.attempt import Attempt
from idol.transforms.stages import Analyse, Harvest, Publish


def build(pipeline: beam.Pipeline, attempt: Attempt) -> beam.PCollection:
    return pipeline | Harvest(attempt) | Analyse(attempt) | Publish(attempt)


if __name__ == "__main__":
    sys.exit(launch(RUN, build))
