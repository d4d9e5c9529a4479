"""A catalogue ten times as large is harvested in about the same memory."""

import json
import shutil
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from bench.measure import CORES, Bench, Cost, Result, cost_of

DATASETS = 100_000
SUFFIXES = ("nt.gz", "ttl", "csv")
DESCRIPTION = "A few words on what it holds. " * 12


def ckan_portal(bench: Bench) -> Iterator[Result]:
    with HTTPServer(("127.0.0.1", 0), _Ckan) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = {size: f"ckan:http://127.0.0.1:{server.server_port}/{size}" for size in _sizes(bench)}
        result = _tenfold(bench, "a CKAN of 100,000 datasets with 3 files each", sources)
        server.shutdown()
    yield result


def dcat_file(bench: Bench) -> Iterator[Result]:
    bench.data.root.mkdir(parents=True, exist_ok=True)
    paths = {size: bench.data.root / f"catalogue-{size}.ttl" for size in _sizes(bench)}
    for size, path in paths.items():
        with path.open("w") as file:
            file.write("@prefix dcat: <http://www.w3.org/ns/dcat#> .\n")
            file.write("@prefix dct: <http://purl.org/dc/terms/> .\n")
            file.writelines(map(_turtle, range(size)))
    yield _tenfold(bench, "the same as one DCAT file", {size: f"dcat:{path}" for size, path in paths.items()})


def _sizes(bench: Bench) -> tuple[int, int]:
    whole = round(DATASETS * bench.data.scale)
    return whole // 10, whole


def _tenfold(bench: Bench, workload: str, sources: dict[int, str]) -> Result:
    tenth, whole = bench.medians(*(lambda each=each: _harvest(bench, *each) for each in sources.items()))
    ratio = whole.peak_bytes / tenth.peak_bytes
    peer = f"a tenth of it: {tenth.memory}"
    return Result(
        f"memory to harvest {workload}", whole.memory, peer, ratio, "≤ 1.5", ratio <= 1.5, str(whole)
    )


def _harvest(bench: Bench, datasets: int, source: str) -> Cost:
    shutil.rmtree(bench.out, ignore_errors=True)
    cost = cost_of([sys.executable, "-m", "idol", "harvest", source, "--out", bench.out, "--workers", CORES])
    if (listed := sum(bench.summary["statuses"].values())) != datasets * len(SUFFIXES):
        raise SystemExit(f"idol harvest {source} listed {listed} distributions")
    return cost


def _urls(number: int) -> list[str]:
    return [f"http://host{number % 500}.example.org/{number}/data.{suffix}" for suffix in SUFFIXES]


def _turtle(number: int) -> str:
    files = ", ".join(f"[ dcat:downloadURL <{url}> ]" for url in _urls(number))
    return (
        f'<http://example.org/{number}> a dcat:Dataset ; dct:title "Dataset {number}" ; '
        f'dct:description "{DESCRIPTION}" ; dct:modified "2024-01-01" ; dcat:distribution {files} .\n'
    )


def _package(number: int) -> dict:
    return {
        "name": f"dataset-{number}",
        "title": f"Dataset {number}",
        "notes": DESCRIPTION,
        "metadata_modified": "2024-01-01T00:00:00",
        "resources": [{"url": url} for url in _urls(number)],
    }


class _Ckan(BaseHTTPRequestHandler):
    """The first step of the path is the portal's number of datasets."""

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if "start" not in query:
            self.send_error(404)
            return
        count, start = int(url.path.split("/")[1]), int(query["start"])
        results = list(map(_package, range(start, min(count, start + int(query["rows"])))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            json.dumps({"success": True, "result": {"count": count, "results": results}}).encode()
        )

    def log_message(self, *_: object) -> None:
        pass


WORKLOADS = [ckan_portal, dcat_file]
