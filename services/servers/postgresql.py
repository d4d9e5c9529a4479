"""PostgreSQL, for CKAN."""

import os
import pwd
import shutil
import signal
import stat
from pathlib import Path
from typing import Any

from services.install import conda, run
from services.instance import Instance
from services.service import Service


class PostgreSQL(Service):
    packages = ("postgresql",)
    # Its children lead process groups of their own, and it has shared memory to give back.
    stop_signal = signal.SIGQUIT

    def install(self) -> None:
        conda(self.prefix, *self.packages)

    def start(self, instance: Instance) -> dict[str, str]:
        prefix, user = _without_root(self.prefix, instance.data)
        cluster, port = instance.data / "cluster", instance.port()
        run(
            *(prefix / "bin" / "initdb", cluster, "--username=postgres", "--auth=trust"),
            *("--encoding=UTF8", "--no-locale", "--no-sync"),
            cwd=instance.data,
            **user,
        )
        instance.spawn(
            *(prefix / "bin" / "postgres", "-D", cluster, "-h", "127.0.0.1", "-p", port),
            *("--unix_socket_directories=", "--fsync=off", "--jit=off"),
            **user,
        )
        instance.wait_until(lambda: "ready to accept connections" in instance.log.read_text())
        return {"url": f"postgresql://postgres@127.0.0.1:{port}/postgres"}


def _without_root(prefix: Path, data: Path) -> tuple[Path, dict[str, Any]]:
    """PostgreSQL refuses to run as root. Returns an install that its user can reach, and Popen's options."""
    if os.geteuid() != 0:
        return prefix, {}
    nobody = pwd.getpwnam("nobody")
    os.chown(data, nobody.pw_uid, nobody.pw_gid)
    if not all(folder.stat().st_mode & stat.S_IXOTH for folder in prefix.parents):
        prefix = shutil.copytree(prefix, data / "install", ignore_dangling_symlinks=True, symlinks=True)
    return prefix, {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


SERVICE = PostgreSQL()
