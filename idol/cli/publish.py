"""Write the outputs from the store, without downloading anything.

The time and the settings are those of the last run, unless a flag or a file
says otherwise.
"""

import argparse

from idol.cli.common.pipeline import configure_pipeline, run_pipeline
from idol.launch.commands import PUBLISH


def configure(parser: argparse.ArgumentParser) -> None:
    configure_pipeline(parser, PUBLISH)


def run(arguments: argparse.Namespace) -> int:
    return run_pipeline(arguments, PUBLISH)
