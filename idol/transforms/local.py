"""Beam's DirectRunner with one process for each core, set up for unattended work.

This is the engine behind `--runner=DirectRunner --direct_running_mode=multi_processing`, with three
changes: it does not look for Prism, its ports listen on loopback only, and its workers are forks of
this process, which spares each a second of imports. It alters Beam and gRPC for the whole process,
so only the driver uses it.
"""

import multiprocessing
import multiprocessing.connection
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import grpc
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions
from apache_beam.portability import python_urns
from apache_beam.runners.portability.fn_api_runner import worker_handlers
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.runners.worker import statesampler
from apache_beam.runners.worker.sdk_worker import SdkHarness

_LOOPBACK = "127.0.0.1"


class LocalWorkers:
    """Make it before this process has a thread or a gRPC channel: a fork inherits neither whole."""

    def __init__(self, count: int, options: PipelineOptions, on_start: Callable[[], None]) -> None:
        FileSystems.set_options(options)
        # gRPC would send even local calls to the user's HTTP proxy.
        os.environ["no_grpc_proxy"] = _LOOPBACK  # noqa: SIM112 (gRPC reads it in lower case)
        self._options = options
        self._processes = []
        self._idle = []
        forking = multiprocessing.get_context("fork")
        for _ in range(count):
            receiver, sender = forking.Pipe(duplex=False)
            process = forking.Process(target=_serve, args=(receiver, on_start))
            process.start()
            self._processes.append(process)
            self._idle.append(sender)

    def runner(self) -> FnApiRunner:
        direct = self._options.view_as(DirectOptions)
        direct.direct_running_mode = "multi_processing"
        direct.direct_num_workers = len(self._processes)
        _bind_loopback_only()

        def handler(_command: bytes, *arguments: Any) -> _ForkedWorkerHandler:
            return _ForkedWorkerHandler(self._idle.pop(), *arguments)

        worker_handlers.WorkerHandler.register_environment(python_urns.SUBPROCESS_SDK, bytes)(handler)
        return FnApiRunner()

    def watch(self, on_death: Callable[[int], None]) -> None:
        """Call back with the exit code of the first worker to end. Beam would wait for it for ever."""

        def wait() -> None:
            by_sentinel = {process.sentinel: process for process in self._processes}
            # A sentinel stays open while a child of the dead worker lives, so look for ourselves too.
            while not (codes := [code for p in self._processes if (code := p.exitcode) is not None]):
                multiprocessing.connection.wait(by_sentinel, timeout=1)
            on_death(codes[0])

        threading.Thread(target=wait, daemon=True).start()

    def kill(self) -> None:
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()


def _serve(orders: multiprocessing.connection.Connection, on_start: Callable[[], None]) -> None:
    on_start()
    # A bundle ends only when its sampler wakes, which by default takes up to 200 ms at every stage.
    statesampler.StateSampler = partial(statesampler.StateSampler, sampling_period_ms=10)
    address, worker_id = orders.recv()
    capabilities = worker_handlers.FNAPI_RUNNER_CAPABILITIES
    SdkHarness(address, worker_id=worker_id, runner_capabilities=capabilities).run()


class _ForkedWorkerHandler(worker_handlers.GrpcWorkerHandler):
    def __init__(self, orders: multiprocessing.connection.Connection, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._orders = orders

    def host_from_worker(self) -> str:
        return _LOOPBACK

    def start_worker(self) -> None:
        self._orders.send((self.control_address, self.worker_id))

    def close(self) -> None:
        """Beam's farewell waits for tasks that are still running after another has failed."""


def _bind_loopback_only() -> None:
    """Beam asks for "[::]:0", with no option to change it, and its services check no credentials."""
    make_server = grpc.server

    def loopback_server(*arguments: Any, **keywords: Any) -> Any:
        server = make_server(*arguments, **keywords)
        add_port = server.add_insecure_port
        server.add_insecure_port = lambda _address: add_port(f"{_LOOPBACK}:0")
        return server

    grpc.server = loopback_server
    # The driver ends right after the pipeline, and waiting for the workers to hang up takes seconds.
    worker_handlers.GrpcServer.close = lambda _server: None
