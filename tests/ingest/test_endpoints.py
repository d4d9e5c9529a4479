from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pyoxigraph
import pytest

from idol.model.catalogue import Access, Distribution
from tests.support.ingesting import ntriples

GRAPH = "http://example.org/graph"


@pytest.fixture
def endpoint(web):
    """Oxigraph's engine; a query that holds the text `refuses` gets the status `code`."""
    state = SimpleNamespace(queries=[], refuses=None, code=503)
    engine = pyoxigraph.Store()

    def hold(data):
        engine.clear()
        engine.load(data, pyoxigraph.RdfFormat.N_TRIPLES, to_graph=pyoxigraph.NamedNode(GRAPH))

    def answer(call):
        state.queries.append(query := (call.query | dict(parse_qsl(call.body.decode())))["query"])
        if state.refuses and state.refuses in query:
            return call.reply(state.code)
        syntax = (
            pyoxigraph.RdfFormat.N_TRIPLES if "CONSTRUCT" in query else pyoxigraph.QueryResultsFormat.JSON
        )
        return call.reply(
            200, engine.query(query).serialize(format=syntax), {"Content-Type": syntax.media_type}
        )

    state.hold = hold
    state.graph = Distribution(
        url=web.route("/sparql", answer), graph=GRAPH, access=Access.SPARQL_GRAPH, trusted=True
    )
    return state


def read(ingest, endpoint, **options):
    endpoint.queries.clear()
    return ingest(endpoint.graph, **options)[endpoint.graph.key]


def test_a_graph_is_checked_by_its_count_and_read_in_full_now_and_then(ingest, endpoint):
    endpoint.hold(ntriples(1500))
    first = read(ingest, endpoint)
    assert (first.status, first.counts.distinct_triples) == ("ok", 1500)
    endpoint.hold(ntriples(1500, "other"))
    assert (read(ingest, endpoint).digest, len(endpoint.queries)) == (first.digest, 1)
    assert read(ingest, endpoint, as_of=datetime(2026, 2, 1, tzinfo=UTC)).digest != first.digest
    endpoint.hold(ntriples(7))
    assert read(ingest, endpoint).counts.triples == 7


def test_a_graph_that_is_not_shown_to_be_whole_is_partial_and_read_again(ingest, endpoint):
    endpoint.hold(ntriples(5))
    endpoint.refuses, endpoint.code = "COUNT", 400
    reading = read(ingest, endpoint)
    assert (reading.status, reading.counts.triples) == ("partial", 5)
    assert "would not count" in reading.reason
    endpoint.refuses = None
    assert read(ingest, endpoint).status == "ok"


def test_an_endpoint_that_fails_midway_is_partial_or_keeps_its_last_result(ingest, endpoint):
    endpoint.hold(ntriples(1500))
    endpoint.refuses = "OFFSET 1000"
    reading = read(ingest, endpoint)
    assert (reading.status, reading.counts.triples) == ("partial", 1000)
    endpoint.refuses = None
    read(ingest, endpoint)
    endpoint.hold(ntriples(1600))
    endpoint.refuses = "OFFSET 1000"
    reading = read(ingest, endpoint)
    assert (reading.status, reading.counts.triples) == ("ok", 1500)
    assert "503" in reading.kept
