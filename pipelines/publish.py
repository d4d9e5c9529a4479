"""Write the outputs from the store.

python pipelines/publish.py --out out --runner=DirectRunner
"""

import sys

from idol.cli.common.program import launch
from idol.launch.commands import PUBLISH
from idol.transforms.stages import Publish


def build(pipeline, attempt):
    return pipeline | Publish(attempt)


if __name__ == "__main__":
    sys.exit(launch(PUBLISH, build))
