"""List the distributions of the sources, and read none of them.

python pipelines/harvest.py configs/demo.toml --out out --runner=DirectRunner
"""

import sys

from idol.cli.common.program import launch
from idol.launch.commands import HARVEST
from idol.transforms.stages import Harvest, PublishCatalogue


def build(pipeline, attempt):
    return pipeline | Harvest(attempt) | PublishCatalogue(attempt)


if __name__ == "__main__":
    sys.exit(launch(HARVEST, build))
