"""Harvest the sources, analyse every distribution, and publish the results.

python pipelines/full.py configs/demo.toml --out out --runner=DirectRunner
"""

import sys

from idol.cli.common.program import launch
from idol.launch.commands import RUN
from idol.transforms.stages import Analyse, Harvest, Publish


def build(pipeline, attempt):
    return pipeline | Harvest(attempt) | Analyse(attempt) | Publish(attempt)


if __name__ == "__main__":
    sys.exit(launch(RUN, build))
