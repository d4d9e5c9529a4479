"""Twins, unlabelled resources, size caps, the graphs of a dump, and cleaned copies."""

import gzip
from dataclasses import replace

import pytest

from idol.ingest.fetcher import Fetcher
from idol.model.catalogue import Access, Distribution
from tests.support.ingesting import ntriples, settings_with
from tests.support.web import cut


def twins(*urls):
    first, *spares = urls
    others = (Distribution(url=url, trusted=True, spare_of=first) for url in spares)
    return Distribution(url=first, trusted=True, spares=tuple(spares)), *others


def summary(readings, keys):
    return [(readings[key].status, readings[key].counts.triples) for key in keys]


def test_the_cheapest_twin_is_read_and_the_next_if_it_fails(ingest, web):
    urls = [web.url("/a.nt.gz"), web.put("/a.nt", ntriples(3)), web.put("/a.ttl", ntriples(3))]
    readings = ingest(*twins(*urls))
    assert summary(readings, urls) == [("failed", 0), ("ok", 3), ("skipped", 0)]
    assert urls[1] in readings[urls[2]].reason
    web.put("/a.nt.gz", gzip.compress(ntriples(3)))
    assert summary(ingest(), urls) == [("ok", 3), ("skipped", 0), ("skipped", 0)]
    assert not web.requests("/a.ttl")


def test_a_twin_that_broke_off_counts_only_if_no_other_is_whole(ingest, web):
    urls = [
        web.put("/a.nt", ntriples(9), ranges=False, faults=[cut(len(ntriples(4)))] * 99),
        web.url("/a.ttl"),
    ]
    assert summary(ingest(*twins(*urls)), urls) == [("partial", 4), ("failed", 0)]
    web.put("/a.ttl", ntriples(9))
    assert summary(ingest(), urls) == [("failed", 0), ("ok", 9)]


def test_an_unlabelled_resource_is_judged_by_its_first_bytes(ingest, web):
    urls = [web.put("/rdf", ntriples(3)), web.put("/table", b"id,name\n" + b"1,a\n" * 5_000_000)]
    readings = ingest(*(Distribution(url=url, trusted=True, unlabelled=True) for url in urls))
    assert summary(readings, urls) == [("ok", 3), ("skipped", 0)]
    assert readings[urls[1]].body_bytes < 5_000_000


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None, "Connection": "close"}])
def test_a_size_cap_skips_and_takes_no_result_away(ingest, web, headers):
    url, trial = web.put("/a.nt", ntriples(100), headers=headers), {"max_size": 1000}
    reading = ingest(url, harvest=trial)[url]
    assert (reading.status, reading.reason) == ("skipped", "it is over harvest.max_size (1,000 bytes)")
    assert ingest()[url].counts.triples == 100
    web.put("/a.nt", ntriples(200), headers=headers)
    reading = ingest(harvest=trial)[url]
    assert (reading.counts.triples, reading.dead) == (100, False)
    assert "max_size" in reading.kept


DUMP = b"""\
<http://a.test/s> <http://a.test/p> "x <http://b.test/> ." <http://a.test/> .
<http://a.test/s> <http://a.test/p> <http://b.test/> .
<http://a.test/s> <http://a.test/p> "typed"^^<http://b.test/> .
_:n <http://b.test/p> <http://a.test/> <http://b.test/> . # a comment
<http://b.test/s> <http://b.test/p> "damaged <http://b.test/> .
<http://c.test/s> <http://c.test/p> "not listed" <http://c.test/> .
<http://a.test/s><http://a.test/p>"y"@en<http://a.test/>.
"""


def graphs_of(url, **fields):
    return [
        Distribution(url=url, graph=f"http://{name}.test/", access=Access.DUMP_GRAPH, trusted=True, **fields)
        for name in ("a", "b", "empty")
    ]


@pytest.mark.parametrize("held", ["", "harvest/dump"])
def test_a_dump_is_fetched_once_for_all_its_graphs(ingest, store, web, held):
    graphs = graphs_of(web.put("/lov.nq.gz", gzip.compress(DUMP)), held=held)
    with store.blobs.create("harvest/dump") as blob:
        blob.write(gzip.compress(DUMP))
    first, second = ingest(*graphs), ingest()
    assert summary(first, [each.key for each in graphs]) == [("ok", 2), ("partial", 1), ("empty", 0)]
    assert all(second[key].read_at == first[key].read_at < second[key].checked_at for key in first)
    assert [logged.status for logged in web.requests("/lov.nq.gz")] == ([] if held else [200, 304])


@pytest.mark.parametrize("body", [gzip.compress(DUMP, 0)[:-70], DUMP[:-30]], ids=["archive", "line"])
def test_no_graph_of_a_cut_dump_passes_for_complete(ingest, web, body):
    graphs = graphs_of(web.put("/lov.nq", body))
    readings = ingest(*graphs)
    assert summary(readings, [each.key for each in graphs]) == [("partial", 1), ("partial", 1), ("failed", 0)]


def test_cleaned_copies_are_read_in_place_of_the_original(ingest, web):
    blank = b"_:b <http://example.org/p> <http://example.org/o> .\n"
    copies = tuple(web.put(f"/copy/{name}", gzip.compress(ntriples(2, name) + blank)) for name in "ab")
    listed = Distribution(
        url=web.put("/a.zip", ntriples(1)), trusted=True, copies=copies, copies_trusted=True
    )
    (reading,) = ingest(listed).values()
    assert (reading.status, reading.counts.distinct_triples, reading.last_modified) == ("ok", 6, None)
    assert not web.requests("/a.zip")
    (reading,) = ingest(replace(listed, copies=(copies[0], web.url("/lost")))).values()
    assert (reading.status, reading.counts.triples) == ("partial", 3)
    assert "404" in reading.reason
    (reading,) = ingest(replace(listed, copies=(web.url("/lost"),))).values()
    assert (reading.status, reading.counts.triples) == ("ok", 1)


def test_a_distribution_streams_into_any_sink(web):
    class Lines(list):
        triples, quads = property(len), True

        def feed(self, data, document=0):
            self.extend(bytes(data).splitlines())

        def drain(self):
            pass

    graph, sink = graphs_of(web.put("/lov.nq", DUMP))[0], Lines()
    with Fetcher(settings_with()) as fetcher:
        assert fetcher.stream(graph, fetcher.reader(graph), sink).status == "ok"
    assert sink == [DUMP.splitlines()[0], DUMP.splitlines()[-1]]
