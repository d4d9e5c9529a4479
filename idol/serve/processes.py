"""Start the helpers of the server."""

import json
import subprocess
import sys
from typing import Any

# A helper finds its modules where the server does.
_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import main; main(*sys.argv[2:])"


def start(module: str, *arguments: object, **options: Any) -> "subprocess.Popen[bytes]":
    """Run `main` of `module`. It has a session of its own, so Ctrl-C reaches only the server."""
    program = [sys.executable, "-P", "-c", _START.format(module), json.dumps(list(map(str, sys.path)))]
    return subprocess.Popen([*program, *map(str, arguments)], start_new_session=True, **options)
