"""Runs over HTTP, repeated runs, and look-ups."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

from bench.data import files_in
from bench.measure import Bench, Cost, Result, at_most, cost_of
from idol.store.connect import open_store
from idol.store.tables import READINGS

_SLOW_HOSTS = 200
_SLOWEST_SECONDS = 20
_FILES_OF_A_SITE = 10
# Runs a command, and reports what the interpreter saw it open and import.
_TRACED = """
import json, sys
opened = []
sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
from idol.cli.main import main
status = main(sys.argv[1:])
json.dump({"opened": opened, "modules": list(sys.modules)}, sys.stderr)
sys.exit(status)
"""


class _Files(SimpleHTTPRequestHandler):
    """Waits for the server's `delay`, and counts the bodies that it sends."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def copyfile(self, source, outputfile) -> None:
        time.sleep(self.server.delay)
        self.server.bodies += 1
        self.connection.sendfile(source)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _serving(folder: Path, host: str = "127.0.0.1", delay: float = 0) -> Iterator[ThreadingHTTPServer]:
    with ThreadingHTTPServer((host, 0), partial(_Files, directory=folder)) as server:
        server.delay, server.bodies, server.url = delay, 0, f"http://{host}:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        threading.Thread(target=server.shutdown, daemon=True).start()


def slow_hosts(bench: Bench) -> Iterator[Result]:
    folder = bench.data.even(_SLOW_HOSTS, 10_000)
    files = files_in(folder)
    with ExitStack() as servers:
        urls = []
        for number, file in enumerate(files, 1):
            delay = _SLOWEST_SECONDS * (1 + number / len(files)) / 2
            urls.append(servers.enter_context(_serving(folder, f"127.0.1.{number}", delay)).url + file.name)

        def slowest() -> Cost:
            start = time.perf_counter()
            with urlopen(urls[-1]) as reply:
                reply.read()
            return Cost(time.perf_counter() - start, 0, 0)

        costs = bench.medians(lambda: bench.idol(*urls), slowest)
    yield at_most(2, "200 hosts that wait 10 to 20 s", *costs, "the slowest alone")


def rerun(bench: Bench) -> Iterator[Result]:
    yield from _rerun(bench, "of one FQDN", bench.data.even(200, 200_000))
    yield from _rerun(bench, "of 50 FQDNs", bench.data.sites(50, 4, 200_000))


def _rerun(bench: Bench, kind: str, folder: Path) -> Iterator[Result]:
    files = files_in(folder)
    tiny = files_in(bench.data.small(2))[0]
    bodies = []
    with _serving(folder) as server:
        urls = [server.url + file.name for file in files]

        def unchanged() -> Cost:
            before = server.bodies
            cost = bench.idol(*urls, fresh=False)
            bodies.append(server.bodies - before)
            return cost

        def changed() -> Cost:
            with _changed(files[::100]):
                return bench.idol(*urls, fresh=False)

        start_up, first, same, some = bench.medians(
            lambda: bench.idol(tiny), lambda: bench.idol(*urls), unchanged, changed
        )
    workload = f"200 files {kind} over HTTP, again"
    yield Result(
        f"{workload}: bodies sent", str(max(bodies)), "", max(bodies), "0", not any(bodies), f"takes {same}"
    )
    net = [Cost(cost.seconds - start_up.seconds, 0, 0) for cost in (some, first)]
    yield at_most(
        0.15, f"{workload}: 1% changed", *net, "the first run", f"both without {start_up} of start-up"
    )


@contextmanager
def _changed(files: list[Path]) -> Iterator[None]:
    """Each loses its last tenth for a while."""
    originals = {file: (file.read_bytes(), file.stat()) for file in files}
    try:
        for file, (content, _) in originals.items():
            file.write_bytes(content[: content.index(b"\n", len(content) * 9 // 10) + 1])
        yield
    finally:
        for file, (content, stat) in originals.items():
            file.write_bytes(content)
            os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


def lookup(bench: Bench) -> Iterator[Result]:
    files = files_in(bench.data.sites(2000, _FILES_OF_A_SITE, 50))
    bench.idol(files[0].parent)
    triple = files[-1].read_text(encoding="utf-8").splitlines()[0]
    arguments = ["lookup", "--out", bench.out, "--json", triple]
    (cost,) = bench.medians(lambda: cost_of([sys.executable, "-m", "idol", *arguments]))
    traced = subprocess.run([sys.executable, "-c", _TRACED, *arguments], capture_output=True, check=True)
    trace, site = json.loads(traced.stderr), files[-_FILES_OF_A_SITE:]

    named = {each["url"] for each in json.loads(traced.stdout)["distributions"]}
    if named != {file.as_uri() for file in site if triple in file.read_text(encoding="utf-8")}:
        raise SystemExit(f"idol lookup {triple} gave a wrong answer: {named}")
    # A distribution's filters are in the blob of its scan, and each of these has subjects under one FQDN.
    with open_store(str(bench.out / "store"), create=False) as store:
        owners = {Path(reading.blob).name: url for url, reading in store[READINGS].items()}
    opened = {owners.get(Path(path).name) for path in trace["opened"]} - {None}
    beam = "apache_beam" in trace["modules"]
    yield Result(
        f"lookup among {len(files):,} distributions: scans opened",
        str(len(opened)),
        f"holders of the FQDN: {len(site)}",
        len(opened) / len(site),
        "just those, without Beam",
        opened == {file.as_uri() for file in site} and not beam,
        f"takes {cost.seconds:.2f} s, and {'imports' if beam else 'does not import'} Beam",
    )


WORKLOADS = [slow_hosts, rerun, lookup]
