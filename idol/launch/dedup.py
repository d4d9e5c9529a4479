"""Run the pipeline of `idol dedup`. It leaves the store as it found it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from idol.answers.api import existing_store
from idol.answers.dedup._records import BINS
from idol.answers.dedup.choice import choose, place_order
from idol.answers.dedup.order import ONLY, RESULTS, DedupOrder, clear_work
from idol.answers.results import Deduplication
from idol.config.schema import with_values
from idol.config.settings import Settings
from idol.errors import ConfigError, IdolError
from idol.launch.commands import Command
from idol.launch.configuration import Configuration
from idol.launch.job import new_job, out_location, store_location
from idol.launch.placement import place
from idol.launch.process import DriverProcess
from idol.launch.supervise import Observer, Supervisor
from idol.runs.attempt import Attempt
from idol.runs.claim import claiming
from idol.runs.failure import machine_faults
from idol.runs.order import Order

_DEDUP = Command(name="de-duplicate")


@dataclass(frozen=True, kw_only=True, slots=True)
class DedupLaunch:
    configuration: Configuration
    observer: Observer
    locations: Sequence[str] = ()
    sources: Sequence[str] = ()
    cover: float | None = None
    # With no folder, it is "dedup" in the output folder.
    order: DedupOrder
    verbose: bool = False

    def run(self, driver: DriverProcess) -> Deduplication:
        run = with_values(Settings(), self.configuration.values).run
        placement = place(run)
        order = self._checked_order(out_location(run))
        with machine_faults(), existing_store(run.out, store_location(run)) as store:
            # The settings are those of the scans, since others could give other triples.
            job = new_job(_DEDUP, self.configuration, store, placement.workers)
            pipeline = Order(
                attempt=Attempt(job=job),
                graph="idol.transforms.dedup:dedup_graph",
                beam_options=run.beam,
                is_local=placement.is_local,
                verbose=self.verbose,
            )
            with claiming(store, job.id, self.observer.notice):
                try:
                    place_order(store, order, choose(store, self.locations, self.sources, self.cover))
                    Supervisor(store, pipeline, self.observer).run(driver)
                    result = store[RESULTS].get(ONLY)
                finally:
                    with suppress(IdolError):
                        clear_work(store)
        if result is None:
            raise IdolError("the pipeline was not run, so nothing was written")
        return result

    def _checked_order(self, out: str) -> DedupOrder:
        if not 1 <= self.order.shards <= BINS:
            raise ConfigError(f"the number of shards must be from 1 to {BINS:,}, not {self.order.shards}")
        folder = self.order.folder or f"{out}/dedup"
        if "://" not in folder:
            folder = str(Path(folder).absolute())
            if Path(folder).exists() and not Path(folder).is_dir():
                raise ConfigError(f"the triples go into a folder, and {folder} is a file")
        return replace(self.order, folder=folder)
