"""The whole job on 420 published files, against figures on which pyoxigraph and rdflib agree."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from tests.support.harvest import FakeCkan, package
from tests.support.outputs import Outputs
from tests.support.web import WebServer


def run_idol(source, out):
    command = [sys.executable, "-m", "idol", "run", source, "--out", out, "--workers", "2"]
    finished = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return Outputs(out)


def run_through_ckan(corpus, out):
    with WebServer() as web:
        files = web.folder("/clean/", corpus)
        paths = sorted(path.relative_to(corpus).as_posix() for path in corpus.rglob("*") if path.is_file())
        packages = [package(f"package-{number:03}", files + quote(path)) for number, path in enumerate(paths)]
        return run_idol(FakeCkan(web, packages, cap=100).source, out)


@pytest.fixture(scope="module", params=["folder", "ckan"])
def outputs(request, shared_data, tmp_path_factory):
    run = run_idol if request.param == "folder" else run_through_ckan
    return run(shared_data / "corpus" / "clean", tmp_path_factory.mktemp("out"))


@pytest.fixture
def expected(shared_data):
    def rows(name):
        with (shared_data / "corpus" / "expected" / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return rows


def path_of(url):
    return unquote(url.partition("/clean/")[2])


def test_every_count_of_every_distribution(outputs, expected):
    found = {
        path_of(row["url"]): row | {"path": path_of(row["url"])} for row in outputs.rows("distributions.csv")
    }
    rows = expected("distributions.csv")
    assert len(rows) == len(found) == 420
    assert [{column: found[row["path"]][column] for column in row} for row in rows] == rows
    assert {(row["status"], row["errors"]) for row in found.values()} == {("ok", "0")}


def test_every_pair(outputs, expected):
    found = [
        (*sorted([path_of(row["url_a"]), path_of(row["url_b"])]), row["shared"])
        for row in outputs.rows("overlaps.csv")
    ]
    assert len(found) == 3164
    assert set(found) == {
        (*sorted([row["path_a"], row["path_b"]]), row["shared"]) for row in expected("overlaps.csv")
    }


def test_every_link(outputs, expected):
    found = [
        (path_of(row["url_from"]), path_of(row["url_to"]), row["links"]) for row in outputs.rows("links.csv")
    ]
    assert len(found) == 10_708
    assert set(found) == {(row["path_from"], row["path_to"], row["links"]) for row in expected("links.csv")}


def test_the_summary(outputs, shared_data):
    totals = json.loads((shared_data / "corpus" / "expected" / "summary.json").read_text())
    assert {name: outputs.summary[name] for name in totals} == totals
    assert [row["distributions"] for row in outputs.summary["table_4"]] == [220, 1, 8, 14, 177]
