import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from tests.support.command import ROOT, finish, idol, start_idol, start_python
from tests.support.processes import descendants, is_alive, wait_for
from tests.support.serving import await_server, serving, write_dump

# Of 2,000 triples: 16 million million rows, counted inside one call of Oxigraph.
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


@pytest.fixture
def out(tmp_path):
    return write_dump(tmp_path / "out", 2000)


def the_worker(server):
    assert server.count() == 2000
    (worker,) = descendants(server.process.pid)
    return worker


def is_running(process):
    return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "R"


def test_a_runaway_query_is_stopped_and_the_server_goes_on(out):
    with serving(out, "--timeout", "3s", "--workers", 2) as server, ThreadPoolExecutor() as clients:
        worker = the_worker(server)
        runaway = clients.submit(server.ask, RUNAWAY)
        wait_for(lambda: is_running(worker))
        assert server.count() == 2000
        reply = runaway.result()
        assert (reply.status_code, reply.text) == (
            500,
            "the query was stopped: it took longer than 3 s (--timeout)\n",
        )
        assert not is_alive(worker)
        assert server.count() == 2000


def test_the_start_of_a_process_is_not_the_querys_time(out, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys, time\nif any('serve.worker' in word for word in sys.orig_argv): time.sleep(1.5)"
    )
    with serving(out, "--timeout", 1, env={"PYTHONPATH": f"{ROOT}:{tmp_path}"}) as server:
        assert server.ask("ASK {}").ok


def test_other_limits_stop_a_query_and_the_server_goes_on(out):
    flags = ["--max-result", "1MB", "--max-memory", "64MB", "--workers", 1, "--timeout", "10m"]
    doubled = "".join(f"BIND (CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(29))
    causes = {
        "SELECT * { ?a ?b ?c . ?d ?e ?f }": "--max-result",
        "CONSTRUCT { ?a ?b ?f } { ?a ?b ?c . ?d ?e ?f }": "--max-result",
        "SELECT * { ?a ?b ?c . ?d ?e ?f } ORDER BY ?c ?f": "--max-memory",
        f"SELECT (STRLEN(?v29) AS ?n) {{ BIND ('x' AS ?v0) {doubled} }}": "--max-memory",
        f"ASK {'{' * 100_000}{'}' * 100_000}": "nested too deeply",
    }
    with serving(out, *flags) as server:
        for query, cause in causes.items():
            reply = server.ask(query)
            assert (reply.status_code, cause in reply.text) == (500, True), reply.text[:200]
        assert len(server.values("SELECT ?o { ?s ?p ?o }")) == 2000

        worker = the_worker(server)
        with pytest.raises(requests.Timeout):
            requests.get(server.endpoint, params={"query": RUNAWAY}, timeout=0.5)
        wait_for(lambda: not is_alive(worker))
        assert server.count() == 2000


def test_a_crowd_of_queries_is_turned_away_and_leaves_the_files_served(out):
    with ThreadPoolExecutor(40) as clients, serving(out, "--workers", 1, "--timeout", "10m") as server:
        worker = the_worker(server)
        asked = [clients.submit(server.ask, RUNAWAY) for _ in range(40)]
        wait_for(lambda: sum(future.done() for future in asked) == 40 - 1 - 32)
        refused = [future.result() for future in asked if future.done()]
        assert {(reply.status_code, reply.headers["Retry-After"]) for reply in refused} == {(503, "5")}
        assert requests.get(f"{server.url}dump.nt").ok
    assert not is_alive(worker)


def test_a_query_does_not_outlast_a_killed_server(out, tmp_path):
    flags = ["--port", 0, "--timeout", 2, "--cache", tmp_path / "cache"]
    with start_idol("serve", "--out", out, *flags) as process, ThreadPoolExecutor() as clients:
        try:
            server = await_server(process)
            worker = the_worker(server)
            clients.submit(server.ask, RUNAWAY)
            wait_for(lambda: is_running(worker))
        finally:
            process.kill()
        wait_for(lambda: not is_alive(worker))


def test_a_new_dump_is_taken_up_and_a_bad_one_is_not(out, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with serving(out, env={"TMPDIR": str(scratch)}) as server:
        assert server.count() == 2000
        write_dump(out, 7)
        server.wait_for("Ready for queries")
        assert server.count() == 7

        (out / "bad").write_text("<urn:s> <urn:p> <urn:o> .\n<urn:s> broken\n")
        (out / "bad").replace(out / "dump.nt")
        assert "line 2" in server.wait_for("still go to the earlier dump")
        assert server.count() == 7

        write_dump(out, 0)
        server.wait_for("Ready for queries")
        assert server.count() == 0
        assert len(list(scratch.glob("*/idol-index-*"))) == 1
    assert list(scratch.iterdir()) == []


def test_a_cache_is_used_again_by_one_server_at_a_time(out, tmp_path):
    cache = tmp_path / "cache"
    (cache / "mine").mkdir(parents=True)
    with serving(out, "--cache", cache):
        assert "another server" in idol("serve", "--out", out, "--port", 0, "--cache", cache, status=1).stderr
    (index,) = cache.glob("idol-index-*")
    (index / "mark").touch()
    with serving(out, "--cache", cache) as server:
        assert server.count() == 2000
    assert (index / "mark").exists() and (cache / "mine").exists()


def test_what_keeps_it_from_starting_is_named(out, tmp_path):
    assert "has no dump.nt" in idol("serve", "--out", tmp_path, status=1).stderr
    assert "a size such as" in idol("serve", "--max-result", "lots", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in idol("serve", "--out", out, "--port", taken.getsockname()[1], status=1).stderr
    (out / "dump.nt").write_text("broken\n")
    assert "line 1" in idol("serve", "--out", out, "--port", 0, status=1).stderr


def test_it_does_not_import_beam():
    imported = finish(start_python("-X", "importtime", "-m", "idol", "serve", "--help")).stderr
    assert "waitress" in imported and "apache_beam" not in imported
