"""The process that builds and runs the Beam pipeline of one attempt.

The launcher starts it as the leader of a process group, sends a `DriverRequest` on one pipe and reads
`JobNews` and a `DriverResult` from another. However the launcher ends, its pipe closes, and the driver then
kills the group.
"""

import gc
import logging
import os
import pickle
import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, BinaryIO, NoReturn

from idol.errors import marking_errors
from idol.runner.messages import DriverRequest, DriverResult

_OBJECTS_PER_COLLECTION = 50_000


class Driver:
    def __init__(self, requests: BinaryIO, results: Connection, scratch: str) -> None:
        self._scratch = scratch
        self._requests = requests
        self._results = results
        self._ending = threading.Lock()
        self._stop_work: Callable[[], object] = lambda: None

    def run(self) -> NoReturn:
        try:
            with marking_errors():
                result = self._drive()
        except Exception:
            result = DriverResult(error=traceback.format_exc())
        self._end(result)

    def _drive(self) -> DriverResult:
        # Imports make many objects and no garbage. They run while the launcher reads the configuration.
        gc.disable()
        from idol.beam.pool import WorkerPool
        from idol.runner import pipeline

        request: DriverRequest = pickle.load(self._requests)
        graph = pipeline.load_graph(request.graph)
        gc.freeze()
        # Tables of rows are many small objects that soon die, and are not worth a collection every 700.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        gc.enable()
        logging.basicConfig(level=logging.INFO if request.verbose else logging.WARNING, force=True)
        if request.is_local:
            pool = WorkerPool.current = WorkerPool(request.job.workers, self._begin_worker)
            self._stop_work = pool.kill
            _in_background(lambda: self._end(DriverResult(worker_exit=pool.wait_for_death())))
        _in_background(self._follow_launcher)

        root = pipeline.build(request, graph)
        if request.dry_run:
            pipeline.check(root)
            return DriverResult()
        if not request.is_local:
            return self._run_on_cluster(root, request)
        try:
            root.run().wait_until_finish()
        except BrokenExecutor:
            return DriverResult(worker_exit=pool.wait_for_death())
        return DriverResult()

    def _run_on_cluster(self, root: Any, request: DriverRequest) -> DriverResult:
        from idol.runner.jobs.follow import cluster_job, run_job

        def cancel() -> None:
            # If the cluster cannot be told, its workers still stop when they find their attempt inactive.
            with suppress(Exception):
                job.cancel()

        job = cluster_job(root, request.job, self._results.send)
        self._stop_work = cancel
        return run_job(job, self._results.send)

    def _begin_worker(self) -> None:
        def follow() -> None:
            self._await_launcher_end()
            os._exit(1)

        self._results.close()
        _in_background(follow)
        # The driver does without it, and the workers have time while it builds the pipeline.
        import_module("scipy.sparse")

    def _follow_launcher(self) -> None:
        self._await_launcher_end()
        self._ending.acquire()
        try:
            self._stop_work()
            shutil.rmtree(self._scratch, ignore_errors=True)
        finally:
            os.killpg(0, signal.SIGKILL)

    def _await_launcher_end(self) -> None:
        os.read(self._requests.fileno(), 1)

    def _end(self, result: DriverResult) -> NoReturn:
        self._ending.acquire()
        try:
            # What Beam logs about the end of the workers would only hide the cause.
            logging.disable()
            threading.excepthook = lambda _: None
            self._stop_work()
            self._results.send(result)
            sys.stdout.flush()
        finally:
            os._exit(0)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def main(requests: str, results: str, scratch: str) -> NoReturn:
    Driver(os.fdopen(int(requests), "rb"), Connection(int(results), readable=False), scratch).run()
