"""Where a run's work is done, and whether its workers can reach what they need from there."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass

from idol.config.run import RunSettings
from idol.errors import ConfigError

_LOCAL_RUNNERS = ("direct", "fnapi", "switchingdirect")
# Beam's options that say how many tasks can be done at once, the most telling first.
_WIDTHS = ("direct_num_workers", "parallelism", "max_num_workers", "num_workers")


@dataclass(frozen=True, kw_only=True, slots=True)
class Placement:
    runner: str
    # The run uses IDOL's own set-up of the DirectRunner.
    is_local: bool
    workers: int


def place(run: RunSettings) -> Placement:
    options = _known_options(run.beam)
    runner = options.runner or "DirectRunner"
    width = next(filter(None, (getattr(options, name) for name in _WIDTHS)), 0)
    return Placement(
        runner=runner,
        is_local=runner.rpartition(".")[2].lower().removesuffix("runner") in _LOCAL_RUNNERS,
        workers=run.workers or (width if width > 0 else _cores()),
    )


def _known_options(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--runner")
    for name in _WIDTHS:
        parser.add_argument(f"--{name}", type=int)
    try:
        return parser.parse_known_args(words)[0]
    except argparse.ArgumentError as error:
        raise ConfigError(f"Beam: {error}") from error


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
