"""Installs into a folder of our own, which need no root."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from services.service import HOME, Service, ServiceError, locked, once_more_if_it_fails


def ensure_installed(service: Service) -> None:
    mark = service.prefix / "installed.txt"
    # Neither conda's nor Python's environments survive a move.
    wanted = "\n".join([str(service.prefix), *service.packages])
    with locked(f"install-{service.name}"):
        if mark.exists() and mark.read_text() == wanted:
            return
        print(f"Installing {service.name}", file=sys.stderr)
        once_more_if_it_fails(lambda: _install_afresh(service))
        mark.write_text(wanted)


def _install_afresh(service: Service) -> None:
    shutil.rmtree(service.prefix, ignore_errors=True)
    service.prefix.parent.mkdir(parents=True, exist_ok=True)
    service.install()


def conda(prefix: Path, *packages: str) -> None:
    if not shutil.which("micromamba"):
        raise ServiceError("micromamba is needed to install the servers from conda-forge: put it on the PATH")
    with locked("conda"):
        run(
            *("micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"),
            *(f"--root-prefix={HOME / 'conda'}", f"--prefix={prefix}", *packages),
        )


def need_java(*tools: str) -> None:
    if missing := [tool for tool in ("java", *tools) if not shutil.which(tool)]:
        raise ServiceError(
            f"{' and '.join(missing)} must be on the PATH; on Debian, install default-jre-headless and maven"
        )


def pip(prefix: Path, *arguments: str) -> None:
    """Install into the virtual environment `prefix`, which is made if need be."""
    python = prefix / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", "--without-pip", prefix)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile", *arguments)


def run(*command: object, env: Mapping[str, str] | None = None, **options: Any) -> str:
    """Run a command to its end, and return what it printed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        env=os.environ | dict(env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        **options,
    )
    if done.returncode:
        raise ServiceError(f"`{' '.join(words)}` failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return str(done.stdout)
