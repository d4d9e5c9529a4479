"""Make the job of a command from its configuration and from what the store remembers."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from idol.config.run import RunSettings
from idol.config.schema import with_values
from idol.config.settings import Settings
from idol.errors import ConfigError, IdolError
from idol.launch.commands import Command
from idol.launch.configuration import Configuration
from idol.runs.journal import Reached, Request, last_request
from idol.steps import Job
from idol.store.store import Store


def out_location(run: RunSettings) -> str:
    if not run.out:
        raise ConfigError("--out is empty")
    if "://" not in run.out and Path(run.out).exists() and not Path(run.out).is_dir():
        raise ConfigError(f"--out must be a folder, and {run.out} is a file")
    return _absolute(run.out)


def store_location(run: RunSettings) -> str:
    if run.store:
        return _absolute(run.store)
    if "://" in run.out:
        raise ConfigError(f"the store cannot lie in {run.out}: give --store a folder or a mongodb:// URL")
    return str(Path(out_location(run), "store"))


def _absolute(location: str) -> str:
    return location if "://" in location else str(Path(location).absolute())


def new_job(command: Command, configuration: Configuration, store: Store, workers: int) -> Job:
    as_of = datetime.now(UTC).replace(microsecond=0)
    sources, settings = tuple(configuration.sources), Settings()
    if not command.harvests:
        earlier = last_request(store)
        if earlier is None:
            raise ConfigError(f"the store holds no catalogue to {command.name}: run `idol harvest` first")
        sources, settings = earlier.sources, earlier.settings
        if not command.analyses:
            if earlier.reached is Reached.BEGUN:
                raise IdolError("the last run on this store did not finish: run it again, and then publish")
            # The figures are those of the analysis, and so is the time that they speak of.
            as_of = earlier.as_of
    settings = with_values(settings, configuration.values)
    return Job(
        id=uuid.uuid4().hex,
        sources=sources,
        out=out_location(settings.run),
        store=store_location(settings.run),
        as_of=settings.run.as_of or as_of,
        workers=workers,
        settings=settings,
    )


def request_of(job: Job, reached: Reached) -> Request:
    settings = replace(job.settings, run=RunSettings())
    return Request(sources=job.sources, as_of=job.as_of, settings=settings, reached=reached)
