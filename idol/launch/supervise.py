"""See a job through: start its pipeline, and start it again whenever a local worker dies."""

import signal
import time
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from idol.errors import IdolError, StoreError
from idol.ingest import attempts
from idol.launch.process import DriverProcess
from idol.runs.failure import marked_error
from idol.runs.journal import Progress, read_progress, report_seconds
from idol.runs.order import Order, Verdict
from idol.store.store import Store

# Deaths in a row after which nothing had been gained.
_PATIENCE = 3


class Observer(Protocol):
    def progress(self, progress: Progress) -> None: ...

    def notice(self, text: str) -> None: ...


class PipelineCrash(Exception):
    """A bug of ours, or a fault of the runner. The message is its traceback."""


def check_verdict(verdict: Verdict) -> None:
    if verdict.error:
        raise marked_error(verdict.error) or PipelineCrash(verdict.error)


class Supervisor:
    def __init__(self, store: Store, order: Order, observer: Observer) -> None:
        self._store = store
        self._order = order
        self._observer = observer
        self._next_look = 0.0
        self.restarts = 0
        self.last_progress = Progress()

    def run(self, driver: DriverProcess) -> Verdict:
        fruitless, reached = 0, None
        while True:
            with driver:
                verdict = driver.carry_out(self._order, self._tick)
                log = driver.log()
            check_verdict(verdict)
            if verdict.worker_exit is None:
                return verdict
            death = self._describe_death(verdict.worker_exit)
            self._prepare_restart()
            before, reached = reached, self._reached()
            fruitless = fruitless + 1 if reached == before else 1
            if fruitless >= _PATIENCE or not self._order.is_local:
                last_words = f"; its last words: {log.strip().splitlines()[-1]}" if log.strip() else ""
                raise IdolError(f"{death}{last_words}")
            self._observer.notice(f"{death[0].upper()}{death[1:]}; starting that work again.")
            self.restarts += 1
            driver = DriverProcess(verbose=self._order.verbose)

    def _progress(self) -> Progress:
        self.last_progress = read_progress(self._store, self._order.attempt.job.id)
        return self.last_progress

    def _tick(self) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + report_seconds(self._order.attempt)
        # The workers decide whether a store that does not answer ends the run.
        with suppress(StoreError):
            self._observer.progress(self._progress())

    def _prepare_restart(self) -> None:
        attempt = self._order.attempt
        begun = list(dict.fromkeys(start.part for start in self._progress().steps))
        attempt = replace(attempt, number=attempt.number + 1, finished=frozenset(begun[:-1]))
        self._order = replace(self._order, attempt=attempt)

    def _reached(self) -> object:
        attempt = self._order.attempt
        return attempt.finished, attempts.progress(self._store, attempt.job.id)

    def _describe_death(self, code: int) -> str:
        steps = self._progress().steps
        who = "a worker" if self._order.is_local else "the process that follows the job"
        when = f" in the step {steps[-1].step!r}" if steps else " at its start"
        if code == -signal.SIGKILL:
            return f"{who} was killed{when}, perhaps for lack of memory"
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        return f"{who} died{when} ({cause})"
