import json

import pytest

from idol.errors import IdolError
from tests.read.turtle.test_turtle import graph_of
from tests.support.reading import Trickle, read

CONTEXT = '"@context": {"e": "urn:x:"}'


def node(name):
    return f'{{"@id": "urn:x:{name}", "urn:x:p": 1}}'


@pytest.mark.parametrize(
    "flawed",
    [
        '{"@id": "urn:x:s", "urn:x:p": oops}',
        '{"@id": "urn:x:s", "urn:x:p": 1e999}',
        '{"@id": "urn:x:s", "urn:x:p": "\\ud83d alone"}',
        '{"@id": 5}',
        '{"@context": "http://example.org/missing", "@id": "urn:x:s", "urn:x:p": 1}',
    ],
)
def test_a_mistake_costs_its_node(flawed):
    result = read(f"[{node('a')},\n{flawed},\n{node('z')}]")
    assert result.graph == graph_of(":a :p 1 . :z :p 1 .")
    assert result.figures == ("partial", 2, 1, 0)
    assert result.outcome.problems[0].line == 2


@pytest.mark.parametrize(
    "flawed",
    [
        f"[{node('s')},]",
        '{"@id": "urn:x:s", "urn:x:p": [1, ]}',
        '[{"@id": "urn:x:s" "urn:x:p": 1}]',
        '{"@id": "urn:x:s", // "Mill"\n "urn:x:p": 1}',
        '[{"@id": "urn:x:s", "urn:x:p": /* one */ 1}]',
        '[{"@id": "urn:x:s", \xa0"urn:x:p": 1}]',
        '{"@context": {"": "urn:x:"}, "@id": ":s", "urn:x:p": 1}',
    ],
)
def test_repairs(flawed):
    result = read(flawed)
    assert result.graph == graph_of(":s :p 1 .")
    assert result.figures == ("ok", 1, 0, 1)
    assert read(flawed, strict=True).outcome.errors == 1


@pytest.mark.parametrize(
    "layout",
    [
        '{%(context)s, "@graph": [%(nodes)s]}',
        '{"@graph": [%(nodes)s], "@id": "e:g", %(context)s}',
        '[{"@id": "urn:g", "@graph": [%(nodes)s], %(context)s}]',
    ],
)
def test_a_graph_larger_than_may_be_held_is_streamed(layout):
    nodes = ",\n".join(f'{{"@id": "e:s{n}", "e:p": {{"@id": "_:shared"}}}}' for n in range(8000))
    result = read(layout % {"context": CONTEXT, "nodes": nodes}, document_bytes=2000)
    assert result.outcome.status == "ok"
    assert result.triples == {f"<urn:x:s{n}> <urn:x:p> _:1-shared" for n in range(8000)}


def test_a_cut_graph_keeps_its_nodes_only_if_the_context_came_first():
    graph = '"@graph": [{"@id": "e:s", "e:p": 1}, {"@id": "e:'
    assert read(f"{{{CONTEXT}, {graph}").graph == graph_of(":s :p 1 .")
    assert read(Trickle(f"{{{graph}".encode(), failure=IdolError("reset"))).figures == ("failed", 0, 1, 0)


def test_documents_may_follow_one_another():
    assert read(f"{node('a')}\n{node('b')}\n").graph == graph_of(":a :p 1 . :b :p 1 .")


def test_a_key_that_means_nothing_gives_no_triple_nor_do_its_contents():
    result = read('{"@id": "urn:x:s", "urn:x:p": 1, "urn:x:p": 2, "other": {"@type": "urn:x:C"}, "_:b": 1}')
    assert result.graph == graph_of(":s :p 1, 2 .")
    assert result.outcome.status == "ok"


def serving(documents, asked):
    def fetch(url):
        asked.append(url)
        if url not in documents:
            raise IdolError("HTTP 404")
        return json.dumps({"@context": documents[url]}).encode()

    return fetch


def test_a_context_is_fetched_once():
    asked = []
    documents = {
        "http://example.org/c/1": [
            "2",
            {"@version": 1.1, "@import": "3", "q": {"@id": "e:q", "@context": "1"}},
        ],
        "http://example.org/c/2": {"e": "urn:x:", "@base": "http://ignored.example/"},
        "http://example.org/c/3": {"p": "urn:x:p"},
    }
    nodes = [{"@context": "../c/1", "@id": name, "q": {"@context": "/c/2", "p": 1}} for name in "ab"]
    result = read(json.dumps(nodes), fetch_document=serving(documents, asked))
    assert result.graph == graph_of("".join(f"<http://example.org/data/{it}> :q [ :p 1 ] ." for it in "ab"))
    assert sorted(asked) == list(documents)


def test_a_missing_context_fails_by_name():
    result = read('{"@context": "/c", "@id": "e:s", "e:p": 1}', fetch_document=serving({}, []))
    assert result.figures == ("failed", 0, 1, 0)
    assert result.outcome.reason == (
        "the JSON-LD context http://example.org/c could not be loaded: HTTP 404; "
        "to use a saved copy, add --set reading.contexts=URL=FILE"
    )


@pytest.mark.parametrize("url", ["https://example.org/c?v=1", "http://example.org/c?v=1"])
def test_a_saved_context_is_not_fetched(url, tmp_path):
    asked, path = [], tmp_path / "c.jsonld"
    options = {"fetch_document": serving({}, asked), "contexts": (f"https://example.org/c?v=1={path}",)}
    body = f'{{"@context": "{url}", "@id": "e:s", "e:p": 1}}'
    assert f"cannot read {path}, of reading.contexts" in read(body, **options).outcome.reason
    path.write_text("<html>")
    assert f"{path} is not JSON" in read(body, **options).outcome.reason
    path.write_text(f"{{{CONTEXT}}}", "utf-8-sig")
    assert read(body, **options).graph == graph_of(":s :p 1 .")
    assert not asked


def test_contexts_cannot_multiply_without_bound():
    documents = {f"http://example.org/{n}": [f"/{n + 1}"] * 10 for n in range(12)} | {
        "http://example.org/12": {}
    }
    outcome = read('{"@context": "/0"}', fetch_document=serving(documents, []), document_bytes=10**6).outcome
    assert "reading.document_bytes" in outcome.reason


def test_a_bad_object_of_rdf_json_costs_only_itself():
    objects = [{"type": "uri", "value": "urn:x:o"}, {"type": "odd", "value": "1"}, 5]
    result = read(json.dumps({"urn:x:s": {"urn:x:p": objects}, "urn:x:t": []}))
    assert result.graph == graph_of(":s :p :o .")
    assert result.outcome.errors == 3


@pytest.mark.parametrize("flawed", ['{"@id": "urn:b", "urn:p": }', '{"@id": "urn:b", "urn:p": "cut'])
def test_a_bad_line_of_line_delimited_json_ld_costs_only_itself(flawed):
    good = '{"@context": {"p": "urn:p"}, "@graph": [{"@id": "urn:a", "p": 1}]}\n'
    result = read(f"{good}{flawed}\n{good}{good.replace('[', '[' + chr(10))}")
    assert result.figures == ("partial", 3, 1, 0)
    assert result.outcome.problems[0].line == 2


PLACES = [
    "%s",
    "[%s]",
    '{"@context": {}, "@graph": [%s]}',
    '{"@graph": [%s], "@context": {}}',
    '{"@id": "urn:x:s"}\n%s\n',
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "slip",
    [
        *("NaN", "-Infinity", "None", "True", "01", "1.", "1,5", "", "two words", "'single'", "http://a/b"),
        *('"a" "b"', '"the "old", red mill"', '"a", b, c"'),
        *('"the "old" mill"', '"5" tall"', '"a" + "b"', '"the "[old" mill"', '"\\u12"', "[NaN]"),
        *('{"@value": NaN}', '{"@value": "a", "@language": en}', '{"@value": "1", "@type": None}'),
        *('{"@id": None, "urn:x:q": 1}', '{"@list": [1, NaN, 3]}', '{"@context": {"q": oops}, "q": 1}'),
    ],
)
def test_a_slip_costs_only_its_value(slip, place):
    result = read(place % f'{{"@id": "urn:x:s", "urn:x:a": 1, "urn:x:p": {slip}, "urn:x:z": [2]}}')
    assert result.graph == graph_of(":s :a 1 ; :z 2 .")
    assert result.figures == ("partial", 2, 1, 0)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("members", "kept"),
    [
        ('"id": oops, "p": 1', ""),
        ('"id": "e:s", "list": [1, NaN], "json": {"a": NaN}, "p": [1, NaN]', ":s :p 1 ."),
        ('"id": "e:s", "@type": [None, "e:C"]', ":s a :C ."),
        ('"p": "open, "id": "e:s", "q": 1', ""),
        ('"id": "e:s", t", "p": 1', ""),
        ('"p": 1, id: "e:s"', ""),
        ("'id': 'e:s', \"p\": 1", ""),
    ],
)
def test_what_a_slip_leaves_in_doubt_is_lost_with_it(members, kept, place):
    context = {"@vocab": "urn:x:", "e": "urn:x:", "id": "@id"}
    context |= {"list": {"@container": "@list"}, "json": {"@type": "@json"}}
    result = read(place % f'{{"@context": {json.dumps(context)}, {members}}}')
    assert result.graph == graph_of(kept)
    assert result.outcome.errors


@pytest.mark.parametrize(
    ("written", "meant"),
    [("a\nb\tc", "a\\nb\\tc"), ("C:\\dir \\#4", "C:\\\\dir \\\\#4"), ("it\\'s", "it's")],
)
@pytest.mark.parametrize(
    "body",
    [
        '[{"@id": "urn:x:s", "urn:x:p": "%s"}]',
        '{"urn:x:s": {"urn:x:p": [{"type": "literal", "value": "%s"}]}}',
    ],
)
def test_a_string_is_repaired(body, written, meant):
    result = read(body % written)
    assert (result.graph, result.figures) == (graph_of(f':s :p "{meant}" .'), ("ok", 1, 0, 1))
    assert read(body % written, strict=True).figures == ("failed", 0, 1, 0)


@pytest.mark.parametrize("in_memory", [10, 2**20])
def test_a_slip_in_rdf_json_costs_its_object(in_memory, monkeypatch):
    monkeypatch.setattr("idol.read.json.reader.IN_MEMORY", in_memory)
    objects = '{"type": "uri", "value": "urn:x:o"}, {"type": "literal", "value": "a", "lang": None}'
    result = read(f'{{"urn:x:s": {{"urn:x:p": [{objects}]}}}}')
    assert (result.graph, result.figures) == (graph_of(":s :p :o ."), ("partial", 1, 1, 0))


def test_an_undefined_key_stays_a_key_of_language_maps_and_json_literals():
    context = {
        "texts": {"@id": "urn:text", "@container": "@language"},
        "json": {"@id": "urn:json", "@type": "@json"},
    }
    nodes = [{"@id": "urn:a", "en": "dropped"}, {"@id": "urn:b", "texts": {"en": "kept"}, "json": {"en": 1}}]
    assert read(json.dumps({"@context": context, "@graph": nodes})).triples == {
        '<urn:b> <urn:text> "kept"@en',
        '<urn:b> <urn:json> "{\\"en\\":1}"^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#JSON>',
    }
