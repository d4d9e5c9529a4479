import gzip
import json
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from idol.ingest import scanner, slots
from idol.ingest.plan import plan_scans
from idol.ingest.worker import scan_distributions
from idol.model.catalogue import Distribution
from idol.model.reading import status_of
from idol.scan.scan import StreamScan
from idol.store.tables import CACHED_READINGS, DISTRIBUTIONS, POSTPONED
from tests.support.ingesting import catalogue, catalogue_items, context_over, ntriples
from tests.support.web import WebServer, cut, redirect, reset, silence, status, trickle, wrong_length


@pytest.fixture
def scans(monkeypatch):
    """The options of each scan, and with each the memory of all scans that were then open."""
    begun, open_scans = [], {}

    class Watched(StreamScan):
        def __init__(self, settings, **options):
            super().__init__(settings, **options)
            open_scans[self] = options["memory"]
            begun.append(options | {"all_memory": sum(open_scans.copy().values())})

        def __exit__(self, *details):
            del open_scans[self]
            super().__exit__(*details)

    monkeypatch.setattr(scanner, "StreamScan", Watched)
    return begun


def test_each_distribution_gets_a_reading_and_is_counted(ingest, store, web, tmp_path):
    local, dirty, packed_body = tmp_path / "l'été 1.nt", ntriples(3) + b"<a> .\n", gzip.compress(ntriples(5))
    local.write_bytes(dirty)
    packed, missing, private = web.put("/a.nt", packed_body), web.url("/missing.nt"), web.put("/p.nt", b"")
    table = Distribution(url=web.url("/table.csv"), skip_reason="CSV is not RDF")
    endpoint = Distribution(url=web.url("/sparql"), failure="it would not list its graphs")
    counters = Counter()
    readings = ingest(
        local.as_uri(), packed, missing, Distribution(url=private), table, endpoint, counters=counters
    )
    assert {key: (each.status, each.counts.triples, each.dead) for key, each in readings.items()} == {
        local.as_uri(): ("partial", 3, False),
        packed: ("ok", 5, False),
        missing: ("failed", 0, True),
        private: ("failed", 0, False),
        endpoint.url: ("failed", 0, True),
    }
    assert status_of(store[DISTRIBUTIONS].get(table.url), readings.get(table.url)) == "skipped"
    assert readings[missing].reason == "HTTP 404 Not Found"
    assert store.blobs.exists(readings[packed].blob)
    assert {logged.path for logged in web.log} == {"/robots.txt", "/a.nt", "/missing.nt"}
    assert +counters == {
        "distributions_planned": 4,
        "bytes_planned": len(dirty),
        "distributions": 4,
        "bytes": len(dirty) + len(packed_body),
        "triples": 8,
        "failed": 2,
    }


def test_relative_iris_resolve_against_the_final_url(ingest, web):
    web.put("/new/a.ttl", "@prefix : <http://example.org/> . <s> :p :o .")
    moved = web.route("/old", redirect("/new/a.ttl"))
    plain = web.put("/b.nt", f"<{web.url('/new/s')}> <http://example.org/p> <http://example.org/o> .")
    readings = ingest(moved, plain)
    assert readings[moved].digest == readings[plain].digest != ""


def test_what_the_budget_postpones_is_not_requested(ingest, store, web):
    assert ingest(url := web.put("/a.nt", ntriples(1)), freshness={"budget": "0"}) == {}
    assert store[POSTPONED].get(url) == "outside the budget"
    assert not web.log


def test_robots_rules_skip_a_distribution(ingest, web):
    web.put("/robots.txt", "User-agent: *\nDisallow: /")
    (reading,) = ingest(web.put("/a.nt", ntriples(1)), network={"robots": "obey"}).values()
    assert (reading.status, reading.reason, reading.dead) == ("skipped", "robots.txt disallows it", False)


def test_under_any_faults_a_reading_is_right_or_says_why_not(ingest, web):
    chance, body = random.Random(4), ntriples(400)
    faults = [
        reset,
        cut(0),
        cut(3000),
        cut(7000, reset),
        status(500),
        status(503, headers={"Retry-After": 0}),
    ]
    faults += [wrong_length(-len(ntriples(400)) + len(ntriples(300))), wrong_length(77), cut(5000, silence)]
    (sound,) = ingest(web.put("/sound", body)).values()
    urls = [web.route("/loop", redirect("/loop"))]
    urls += [
        web.put("/slow", body, faults=[trickle(0.05)] * 9),
        web.put("/stalled", body, faults=[silence] * 9),
    ]
    for n in range(60):
        plan = chance.choices(faults, k=chance.choice([1, 2, 3, 9]))
        content = gzip.compress(body, 0) if n % 3 == 0 else body
        urls.append(web.put(f"/{n}", content, faults=plan, ranges=chance.random() < 0.5))
    readings = ingest(*urls, workers=1, network={"timeout": 1, "per_host": 16})
    for reading in readings.values():
        if reading.status == "ok":
            assert (reading.counts, reading.digest) == (sound.counts, sound.digest)
        else:
            assert reading.reason
            assert reading.counts.triples <= 400
    statuses = Counter(reading.status for reading in readings.values())
    assert set(statuses) == {"ok", "partial", "failed"}
    assert statuses["ok"] >= 40


def test_a_file_that_changes_during_its_download_is_read_anew(ingest, web):
    url = web.put("/a.nt", ntriples(90), faults=[cut(500, lambda *_: web.put("/a.nt", ntriples(70, "new")))])
    assert (ingest(url)[url].status, ingest(url)[url].counts.triples) == ("ok", 70)


def test_a_generated_file_that_always_breaks_off_is_partial(ingest, web):
    def stamped(call):
        call.start(200, {"Content-Length": 9999})
        call.send(b"# request %d\n" % len(web.log) + ntriples(5))
        call.close_connection = True

    (reading,) = ingest(web.route("/a.nt", stamped)).values()
    assert (reading.status, reading.counts.triples) == ("partial", 5)


def test_many_hosts_are_read_at_once_within_the_memory(ingest, scans, monkeypatch):
    """No host finishes its body until all are being asked."""
    all_asked = threading.Barrier(40)

    def wait_for_all(call):
        call.start(200, {"Content-Length": len(ntriples(9))})
        all_asked.wait(30)
        call.send(ntriples(9))

    with ExitStack() as servers:
        urls = [servers.enter_context(WebServer()).route("/a.nt", wait_for_all) for _ in range(40)]
        readings = ingest(*urls, workers=1, scan={"memory": 2**30}, network={"retries": 0})
    assert [reading.counts.triples for reading in readings.values()] == [9] * 40
    assert max(scan["all_memory"] for scan in scans) <= 2**30


def test_a_host_gets_few_requests_at_once_over_all_workers(store, web):
    def slow(call):
        call.pause(0.05)
        call.reply(200, ntriples(1))

    web.route("/robots.txt", slow)
    catalogue(store, *(web.route(f"/{n}.nt", slow) for n in range(30)))
    context = context_over(store, workers=5, network={"per_host": 3})
    tasks = plan_scans(context, catalogue_items(store))
    with ThreadPoolExecutor(5) as workers:
        list(workers.map(lambda task: list(scan_distributions(context, task)), tasks))
    assert store[CACHED_READINGS].count() == 30
    assert 1 < web.most_at_once <= 3


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None, "Connection": "close"}])
def test_bodies_too_large_to_spool_are_streamed(ingest, web, monkeypatch, headers):
    monkeypatch.setattr(slots, "READ_AHEAD", 1000)
    urls = [web.put(f"/{n}.nt", ntriples(20_000), headers=headers) for n in range(7)]
    readings = ingest(*urls, workers=1, network={"per_host": 7})
    assert [reading.counts.distinct_triples for reading in readings.values()] == [20_000] * 7


def test_only_a_file_that_is_much_of_the_work_gets_every_core(ingest, scans, tmp_path, monkeypatch):
    monkeypatch.setattr("idol.ingest.plan.WORTH_THREADS", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    for name, count in (("large", 50_000), ("a", 1), ("b", 1)):
        (tmp_path / f"{name}.nt").write_bytes(ntriples(count))
    ingest(*(file.as_uri() for file in tmp_path.glob("*.nt")), workers=2)
    assert sorted(scan["threads"] for scan in scans) == [1, 1, 2]


@pytest.mark.parametrize("is_served", [False, True])
def test_the_one_file_that_has_changed_gets_every_core(ingest, scans, web, tmp_path, monkeypatch, is_served):
    monkeypatch.setattr("idol.ingest.plan.WORTH_THREADS", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    files = [tmp_path / f"{number}.nt" for number in range(10)]
    for file in files:
        file.write_bytes(ntriples(10))
    folder = web.folder("/files/", tmp_path) if is_served else f"{tmp_path.as_uri()}/"
    ingest(*(folder + file.name for file in files))
    scans.clear()
    files[0].write_bytes(ntriples(11))
    ingest()
    assert [scan["threads"] for scan in scans] == [2]


def test_a_large_body_that_gives_no_length_gets_every_core(ingest, scans, web, monkeypatch):
    monkeypatch.setattr("idol.ingest.plan.WORTH_THREADS", 2**21)
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    ingest(web.put("/a.nt", ntriples(50_000), headers={"Content-Length": None, "Connection": "close"}))
    assert [scan["threads"] for scan in scans] == [2]


def json_ld(context):
    return json.dumps({"@context": context, "@id": "http://example.org/s", "name": "n"})


CONTEXT = json.dumps({"@context": {"name": "http://example.org/name"}})


def test_a_context_is_fetched_once_for_all_its_documents(ingest, web):
    link = '</context.jsonld>; rel="alternate"; type="application/ld+json"'
    web.put("/context.jsonld", CONTEXT)
    context = web.put("/vocabulary", "<html>", headers={"Link": link, "Content-Type": "text/html"})
    urls = [web.put(f"/{n}.jsonld", json_ld(context)) for n in range(5)]
    readings = ingest(*urls, workers=1, network={"per_host": 1})
    assert [reading.counts.triples for reading in readings.values()] == [1] * 5
    assert len(web.requests("/context.jsonld")) == 1


def test_a_context_is_under_the_address_policy(ingest, web, tmp_path):
    (local := tmp_path / "context.jsonld").write_text(CONTEXT)
    with WebServer("127.0.0.2") as other:
        for context in (other.put("/context.jsonld", CONTEXT), local.as_uri()):
            (reading,) = ingest(web.put("/a.jsonld", json_ld(context))).values()
            assert reading.status == "failed"
            assert context in reading.reason
            assert "refused" in reading.reason
        assert not other.log


def test_a_document_whose_context_was_down_is_read_again(ingest, web):
    url = web.put("/a.jsonld", json_ld(web.put("/context", CONTEXT, faults=[status(503)])))
    assert [ingest(url, network={"retries": 0})[url].status for _ in range(2)] == ["failed", "ok"]


def test_a_bomb_under_a_content_encoding_meets_the_expansion_limit(ingest, web):
    url = web.put("/a.nt", gzip.compress(ntriples(1) * 2_000_000, 3), headers={"Content-Encoding": "gzip"})
    assert "expansion_ratio" in ingest(url, reading={"expansion_ratio": 10})[url].reason


def test_the_smallest_local_files_are_dealt_out_last(store, tmp_path, monkeypatch):
    monkeypatch.setattr("idol.ingest.plan._SMALL_FILES_COST", 0)
    files = [tmp_path / f"{n}.nt" for n in range(6)]
    for file, size in zip(files, [1, 1, 2**22, 2**22, 2**22, 2**22], strict=True):
        file.write_bytes(b"\n" * size)
    catalogue(store, *(file.as_uri() for file in files))
    tasks = plan_scans(context_over(store, workers=2), catalogue_items(store))
    assert [sorted(key[-4:] for key in task.pending) for task in tasks] == [
        ["2.nt", "4.nt"],
        ["3.nt", "5.nt"],
        ["0.nt"],
        ["1.nt"],
    ]
