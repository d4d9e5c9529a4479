"""run.json: the timings and machine details, which the other outputs leave out."""

import json
import platform
import resource
import sys
from datetime import datetime
from importlib.metadata import version

from idol import __version__
from idol.launch.placement import Placement
from idol.publish.folder import open_folder
from idol.runs.journal import Progress, Run


def write_run_json(
    out: str, run: Run, placement: Placement, progress: Progress, restarts: int, ended: datetime
) -> None:
    record = {
        "id": run.id,
        "command": run.command,
        "state": run.state,
        "error": run.error,
        "as_of": run.as_of.isoformat(),
        "started": run.started.isoformat(),
        "seconds": _seconds(run.started, ended),
        "runner": placement.runner,
        "workers": placement.workers,
        "restarts": restarts,
        "counters": dict(sorted(progress.counters.items())),
        "steps": _steps(progress, ended),
        "machine": {"system": platform.system(), "architecture": platform.machine(), **_usage()},
        "versions": {
            "idol": __version__,
            "python": platform.python_version(),
            "beam": version("apache-beam"),
        },
    }
    open_folder(out).write("run.json", json.dumps(record, indent=2).encode() + b"\n")


def _steps(progress: Progress, ended: datetime) -> list[dict[str, object]]:
    ends = [*(start.time for start in progress.steps[1:]), ended]
    return [
        {"part": start.part, "step": start.step, "seconds": _seconds(start.time, end)}
        for start, end in zip(progress.steps, ends, strict=False)
    ]


def _seconds(start: datetime, end: datetime) -> float:
    return round((end - start).total_seconds(), 3)


def _usage() -> dict[str, float]:
    """Of the processes that this one has started, which on a cluster are not the workers."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 3),
        "largest_process_bytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }
