"""Running commands, and what they cost."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from bench.data import Data, files_in

CORES = 2
# A process inherits the peak memory of the one that starts it, and ours is large after generating data.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    # Of the largest single process.
    peak_bytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s"

    @property
    def memory(self) -> str:
        return f"{self.peak_bytes / 1e6:,.0f} MB"


@dataclass(frozen=True)
class Result:
    workload: str
    idol: str
    peer: str
    ratio: float
    target: str
    met: bool
    note: str = ""


def at_most(limit: float, workload: str, idol: Cost, peer: Cost, peer_name: str, note: str = "") -> Result:
    ratio = idol.seconds / peer.seconds
    return Result(workload, str(idol), f"{peer_name}: {peer}", ratio, f"≤ {limit:g}", ratio <= limit, note)


def cost_of(command: Sequence[object], stdin: str = "") -> Cost:
    _warm(word for word in command if isinstance(word, Path))
    done = subprocess.run(
        [sys.executable, "-S", "-c", _METER, *map(str, command)], input=stdin, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def _warm(paths: Iterable[Path]) -> None:
    """Bring the inputs into the page cache, so that no contender pays for the disk on another's behalf."""
    for path in paths:
        for file in files_in(path) if path.is_dir() else [path] * path.is_file():
            with file.open("rb", buffering=0) as stream:
                while stream.read(2**22):
                    pass
    os.sync()


def cost_for_each(files: Sequence[Path], script: str) -> Cost:
    """Run a shell script on each file ("$0"), one on each core at a time, the largest first."""
    largest_first = sorted(files, key=lambda file: -file.stat().st_size)
    _warm(files)
    command = ["xargs", "-0", "-n1", f"-P{CORES}", "bash", "-o", "pipefail", "-c", script]
    return cost_of(command, "\0".join(map(str, largest_first)))


class Bench:
    def __init__(self, data: Data, runs: int) -> None:
        self.data = data
        self.out = data.root / "out"
        self._runs = runs

    def medians(self, *contenders: Callable[[], Cost]) -> list[Cost]:
        """They take turns, so that a busy spell of the machine hits all alike."""
        rounds = [[astuple(contender()) for contender in contenders] for _ in range(self._runs)]
        return [
            Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)
        ]

    def idol(self, *arguments: object, fresh: bool = True, status: str = "ok") -> Cost:
        if fresh:
            shutil.rmtree(self.out, ignore_errors=True)
        cost = cost_of(
            [sys.executable, "-m", "idol", "run", *arguments, "--out", self.out, "--workers", CORES]
        )
        statuses = self.summary["statuses"]
        if statuses[status] != sum(statuses.values()):
            raise SystemExit(f"idol run {arguments} did not give each the status {status}: {statuses}")
        return cost

    @property
    def summary(self) -> dict:
        return json.loads((self.out / "summary.json").read_text())
