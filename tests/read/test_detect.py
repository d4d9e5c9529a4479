import random

import pytest

from tests.support.reading import Trickle, read
from tests.support.serialisations import numbered_lines

OWL, RDF = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


@pytest.mark.parametrize("name", ["file", "file.ttl", "file.nt", "file.rdf", "file.jsonld"])
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ('<!DOCTYPE html><meta property="og:title" content="Gone"><link rel="license" href="/l">', "HTML"),
        ("<html><head><title>404</title></head></html>", "HTML"),
        ("<h1>Not Found</h1>", "HTML"),
        ("<br />\n<b>Warning</b>: no connection in <b>/var/www/index.php</b>", "HTML"),
        ("<html><body><pre>\n<urn:s> <urn:p> <urn:o> .\n</pre>", "HTML"),
        ("Notice: Undefined index: id in /var/www/a.php on line 3", "text"),
        ("Error: a problem: occurred.", "text"),
        ("[error] [client 1] denied", "text"),
        ("id,url\n1,http://example.org/\n", "text"),
        ("http://example.org/a http://example.org/b http://example.org/c\n", "text"),
        ("<?xml version='1.0'?><Error><Code>NoSuchKey</Code></Error>", "XML that is not RDF (<Error>)"),
        ("<data> <row> <a>1</a> </row> </data>", "XML that is not RDF"),
        ('<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head/></sparql>', "XML that is not RDF"),
        (f'<Ontology xmlns="{OWL}" xmlns:rdf="{RDF}"><Prefix name=""/></Ontology>', "OWL/XML"),
        ("Prefix(:=<urn:x:>)\nOntology(<urn:x>)", "functional syntax"),
        ('{"success": false, "error": {"message": "Not found"}}', "JSON"),
        ('{"error": {"details": [{"@type": "type.example/Info"}]}}', "JSON"),
        ("[1, 2, 3]", "text"),
        (b"%PDF-1.4\n", "PDF"),
        (random.Random(0).randbytes(5000), "binary"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_what_is_not_rdf_gives_no_triples_and_no_errors(body, reason, name):
    result = read(body, base=f"http://example.org/{name}", hint="text/turtle")
    assert result.figures == ("not_rdf", 0, 0, 0)
    assert reason in result.outcome.reason


def test_what_is_not_rdf_is_not_read_to_its_end():
    assert read(Trickle(b"a,b,c\n" * 10**6)).outcome.body_bytes <= 2**20


@pytest.mark.parametrize(
    "body", ["", " \n", "# Nothing yet", "@prefix a: <urn:a> .", f'<rdf:RDF xmlns:rdf="{RDF}"/>', "[]", "{ }"]
)
def test_empty(body):
    assert read(body).figures == ("empty", 0, 0, 0)


def test_a_damaged_beginning_does_not_hide_the_rest():
    assert read(b"Dumping graph...\n" + numbered_lines(5)).figures == ("partial", 5, 1, 0)
    assert read(numbered_lines(5)[30:]).figures == ("partial", 4, 1, 0)


def test_hdt_is_skipped_with_advice():
    outcome = read(b"$HDT\x01<http://purl.org/HDT/hdt#HDTv1>\0").outcome
    assert (outcome.status, outcome.format) == ("skipped", "hdt")
    assert "hdt2rdf" in outcome.reason
