"""The launcher's handle on a driver, the process that runs one Beam pipeline."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from idol.errors import IdolError
from idol.runner.messages import DriverRequest, DriverResult, JobNews

# The driver finds its modules where the launcher does.
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from idol.runner.driver import main; main(*sys.argv[2:])"
)
TUNING = {
    "OPENBLAS_NUM_THREADS": "1",
    # glibc keeps freed batches for the next ones, which spares the kernel clearing their pages again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    # Each new thread would get an arena of its own, which keeps what the thread has freed.
    "MALLOC_ARENA_MAX": "1",
    # Huge pages spare the large hash tables most misses of the TLB.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}
_TICK_SECONDS = 0.25
_SHUTDOWN_SECONDS = 10
_LOG_TAIL = 4000


class DriverProcess:
    """It starts to import Beam at once, so make it early."""

    def __init__(self, *, verbose: bool = False) -> None:
        self.verbose = verbose
        # All its temporary files go here, so that none outlasts a worker that is killed.
        try:
            self._scratch = tempfile.mkdtemp(prefix="idol-")
        except OSError as error:
            raise IdolError(f"cannot make a temporary folder: {error.strerror}; set TMPDIR") from error
        self._log = Path(self._scratch, "driver.log")
        self._submitted = False
        their_requests, requests = os.pipe()
        results, their_results = os.pipe()
        self._requests = os.fdopen(requests, "wb")
        self._results = Connection(results, writable=False)
        arguments = (
            json.dumps(list(map(str, sys.path))),
            str(their_requests),
            str(their_results),
            self._scratch,
        )
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=2 if verbose else log,
                stderr=2 if verbose else log,
                pass_fds=(their_requests, their_results),
                env={**TUNING, **os.environ, "TMPDIR": self._scratch},
                start_new_session=True,
            )
        os.close(their_requests)
        os.close(their_results)

    def __enter__(self) -> "DriverProcess":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, request: DriverRequest, tick: Callable[[JobNews], None]) -> DriverResult:
        """Calls `tick` a few times a second until the pipeline has ended, mostly with empty news."""
        with suppress(BrokenPipeError):
            self._requests.write(pickle.dumps(request))
            self._requests.flush()
        self._submitted = True
        while isinstance(message := self._receive(), JobNews):
            tick(message)
        return message

    def _receive(self) -> JobNews | DriverResult:
        try:
            return self._results.recv() if self._results.poll(_TICK_SECONDS) else JobNews()
        except (EOFError, OSError):
            # The driver died without a result, which counts as the loss of a worker.
            return DriverResult(worker_exit=self._process.wait())

    def log(self) -> str:
        """The end of what Beam and the workers printed."""
        try:
            return self._log.read_bytes()[-_LOG_TAIL:].decode(errors="replace")
        except OSError:
            return ""

    def close(self) -> None:
        if self._results.closed:
            return
        with suppress(BrokenPipeError):
            self._requests.close()
        try:
            # The closed pipe tells it to stop its workers, or to cancel its job on a cluster.
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SHUTDOWN_SECONDS if self._submitted else 0)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._results.close()
            shutil.rmtree(self._scratch, ignore_errors=True)
