import gzip

from idol.ingest.steps import STEPS
from idol.model.catalogue import Distribution
from idol.steps import run_here
from idol.store.tables import READINGS
from tests.support.ingesting import catalogue, ntriples
from tests.support.web import WebServer


def test_each_distribution_gets_a_reading(make_context, store, tmp_path):
    local = tmp_path / "l'été 1.nt"
    local.write_bytes(ntriples(3) + b"nonsense\n")
    with WebServer() as web:
        packed, missing = web.put("/a.nt", gzip.compress(ntriples(5))), web.url("/missing.nt")
        table = Distribution(url=web.url("/table.csv"), skip_reason="CSV is not RDF")
        catalogue(store, local.as_uri(), packed, missing, table)
        run_here(make_context(workers=2), STEPS)
    readings = dict(store[READINGS].items())
    assert {key: (reading.status, reading.counts.triples) for key, reading in readings.items()} == {
        local.as_uri(): ("partial", 3),
        packed: ("ok", 5),
        missing: ("failed", 0),
        table.url: ("skipped", 0),
    }
    assert readings[missing].reason == "HTTP 404 Not Found"
    assert store.blobs.exists(readings[packed].blob)
    assert not web.requests("/table.csv")
