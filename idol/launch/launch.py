"""Run a command from start to end: claim the store, supervise the pipeline, and record what came of it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from idol.config.schema import with_values
from idol.config.settings import Settings
from idol.errors import ConfigError, IdolError
from idol.launch.commands import Command
from idol.launch.configuration import Configuration
from idol.launch.job import new_job, out_location, request_of, store_location
from idol.launch.outcome import Outcome, judge
from idol.launch.placement import Placement, place
from idol.launch.process import DriverProcess
from idol.launch.record import write_run_json
from idol.launch.supervise import Observer, Supervisor
from idol.runs import journal
from idol.runs.attempt import Attempt
from idol.runs.claim import claiming
from idol.runs.failure import machine_faults
from idol.runs.journal import Reached, Run, State
from idol.runs.order import Order
from idol.steps import Job
from idol.store.connect import open_store
from idol.store.store import Store


@dataclass(frozen=True, kw_only=True, slots=True)
class Launch:
    command: Command
    configuration: Configuration
    observer: Observer
    # As in `Order`; the command's own if empty.
    graph: str = ""
    verbose: bool = False

    def run(self, driver: DriverProcess) -> Outcome:
        run = with_values(Settings(), self.configuration.values).run
        placement = place(run)
        out_location(run)
        location = store_location(run)
        self._check(location)
        with machine_faults(), open_store(location) as store:
            job = new_job(self.command, self.configuration, store, placement.workers)
            with claiming(store, job.id, self.observer.notice):
                return self._record(store, job, placement, driver)

    def _check(self, store: str) -> None:
        if self.command.harvests and not self.configuration.sources:
            raise ConfigError(
                "no source was given: name a file, a folder or a URL, or add a [[source]] table"
            )
        if not self.command.harvests and "://" not in store and not Path(store).is_dir():
            raise ConfigError(f"there is no store at {store}: give the --out or --store of an earlier run")

    def _record(self, store: Store, job: Job, placement: Placement, driver: DriverProcess) -> Outcome:
        run = Run(id=job.id, command=self.command.name, as_of=job.as_of, started=datetime.now(UTC))
        journal.forget_progress(store)
        journal.record_run(store, run)
        reached = self._begin(store, job)
        supervisor = Supervisor(store, self._order(job, placement, reached), self.observer)

        def conclude(state: State, error: str) -> None:
            now = datetime.now(UTC)
            ended = replace(run, ended=now, state=state, error=error)
            journal.record_run(store, ended)
            progress = journal.read_progress(store, job.id)
            write_run_json(job.out, ended, placement, progress, supervisor.restarts, now)

        try:
            supervisor.run(driver)
            journal.record_request(store, request_of(job, reached))
            seconds = (datetime.now(UTC) - run.started).total_seconds()
            outcome = judge(self.command, job, store, journal.read_progress(store, job.id), seconds)
        except BaseException as error:
            # The store or the disk may be what failed, and the first error is the one to tell.
            with suppress(IdolError):
                conclude(State.FAILED if isinstance(error, Exception) else State.INTERRUPTED, str(error))
            raise
        conclude(State.FAILED if outcome.failure else State.FINISHED, outcome.failure)
        return outcome

    def _begin(self, store: Store, job: Job) -> Reached:
        """How far the store will have come at the end. Until then nothing may be published from it."""
        earlier = journal.last_request(store)
        if earlier and not (self.command.harvests or self.command.analyses):
            return earlier.reached
        journal.record_request(store, request_of(job, Reached.BEGUN))
        return Reached.ANALYSED if self.command.analyses else Reached.HARVESTED

    def _order(self, job: Job, placement: Placement, reached: Reached) -> Order:
        only_listed = not self.command.harvests and reached is Reached.HARVESTED
        graph = "publish_catalogue" if only_listed else self.command.name
        return Order(
            attempt=Attempt(job=job),
            graph=self.graph or f"idol.transforms.stages:{graph}_graph",
            beam_options=job.settings.run.beam,
            is_local=placement.is_local,
            verbose=self.verbose,
        )
