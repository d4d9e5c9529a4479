"""Run the `idol` command as a user does."""

import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AS_OF = "2026-01-01T00:00:00Z"

# A shell starts a background job deaf to Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def start_python(*arguments, env=None, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **options)


def start_idol(*arguments, **options):
    return start_python("-m", "idol", *arguments, **options)


def finish(process, status=0):
    """Wait for the process, and check that it ended with `status` and without a traceback."""
    try:
        stdout, stderr = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in (stderr or "")
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


def idol(*arguments, status=0, **options):
    return finish(start_idol(*arguments, **options), status)


def write_files(folder, count=3, triples=10):
    """Each file shares half of its triples with the next."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        subjects = range(number * triples // 2, number * triples // 2 + triples)
        lines = (f'<http://example.org/s{n}> <http://example.org/p> "{n}" .\n' for n in subjects)
        (folder / f"{number:03}.nt").write_text("".join(lines))
    return folder


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def outputs_of(folder):
    """Every output that must not depend on how the run went."""
    named = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
    return {
        name: path.read_bytes()
        for name, path in named.items()
        if name != "run.json" and not name.startswith("store/")
    }
