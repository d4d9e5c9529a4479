"""Look at the processes that a test has started, through /proc."""

import time
from contextlib import suppress
from pathlib import Path


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def descendants(process):
    children = []
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return children + [found for child in children for found in descendants(child)]


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def listening_addresses(processes):
    """The local addresses of their listening TCP sockets, in the kernel's hexadecimal."""
    links = set()
    for descriptor in (path for process in processes for path in Path(f"/proc/{process}/fd").iterdir()):
        with suppress(OSError):
            links.add(str(descriptor.readlink()))
    tables = (path for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists())
    sockets = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    return [row[1].partition(":")[0] for row in sockets if row[3] == "0A" and f"socket:[{row[9]}]" in links]
