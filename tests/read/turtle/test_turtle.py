import re

import pyoxigraph
import pytest

from idol.errors import IdolError
from idol.read.document import Document
from tests.support.reading import Trickle, canonical_graph, read

PREFIX = "@prefix : <urn:x:> .\n"


def graph_of(turtle, syntax=pyoxigraph.RdfFormat.TRIG):
    triples = (quad.triple for quad in pyoxigraph.parse(PREFIX + turtle, syntax))
    return canonical_graph(pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES))


@pytest.mark.parametrize(
    ("flawed", "kept", "errors"),
    [
        (":s :p un:known, :o ; un:known :o ; :q :o .", ":s :p :o ; :q :o .", 2),
        ("un:known :p [ :q :o ] .", "[] :q :o .", 1),
        (":s :p 2010-08-07 ;\n :q :o .", ":s :q :o .", 1),
        (':s :p "a "b" c" ; :q :o .', ":s :q :o .", 1),
        (':s :p "not closed ;\n :q :o .', ":s :q :o .", 1),
        (':s :p "not closed .\n  :t :q :o .', ":t :q :o .", 1),
        (':s :p """never closed .', "", 1),
        (":s :p <urn:not-closed ;\n :q :o .", ":s :q :o .", 1),
        (":s :p [ :q ?! ; :r :o ] ; :t :o .", ":s :p [ :r :o ] ; :t :o .", 1),
        (":s :p % [ :q :o ; :r :o ] ; :t :o .", ":s :t :o .", 1),
        (":s/x :p :o ; :q :o .", "", 1),
        (":s :p .", "", 1),
        (":s :p ( :a", "", 1),
        # The `;` should be a `.`: nothing of :t may be said of :s.
        (":s :p :o ;\n:t :q :o ; :r :o .", ":s :p :o . :t :q :o ; :r :o .", 1),
        (":s :p :o ;\n  :t :q :o ; :r :o .", ":s :p :o .", 1),
        (":s :p :o ;\n  :t a :C ; :r :o .", ":s :p :o .", 1),
        (':s :p "lone \\ud83d", "fine" .', ':s :p "fine" .', 1),
        (":s :p { :a :b :c } ; :q ?x, :o .", ":s :q :o .", 2),
        ("{ :a :b :c } => { :d :e :f } .", "", 1),
        ("<urn:g> { :s :p ! . :s :q :o }", ":s :q :o .", 1),
    ],
)
def test_a_mistake_costs_its_statement_and_invents_nothing(flawed, kept, errors):
    result = read(f"{PREFIX}:first :p :o .\n{flawed}\n:last :p :o .\n")
    assert result.graph == graph_of(f":first :p :o . {kept} :last :p :o .")
    assert (result.outcome.status, result.outcome.errors) == ("partial", errors)
    assert result.outcome.problems[0].line in (3, 4)


@pytest.mark.parametrize(
    ("flawed", "meant"),
    [
        (":s :p :o\n:t :p :o .", ":s :p :o . :t :p :o ."),
        (':s :p "a"@en\n  :q :o .', ':s :p "a"@en ; :q :o .'),
        ("@prefix e: <urn:e:>\ne:s :p :o .", "<urn:e:s> :p :o ."),
        (':s :p "1"^^xsd:integer, "2"^^xsd:integer .', ":s :p 1, 2 ."),
        ("PREFIX e: <urn:e:> .\ne:s :p :o .", "<urn:e:s> :p :o ."),
        ("@PREFIX e: <urn:e:> .\ne:s :p :o .", "<urn:e:s> :p :o ."),
        ("@Base <urn:e:/> .\n<s> :p :o .", "<urn:e:/s> :p :o ."),
        (":g { :s :p :o } .", ":s :p :o ."),
        (":s :p 1 ;\n\xa0 :q 2 .", ":s :p 1 ; :q 2 ."),
        (":s\u2009:p :o .", ":s :p :o ."),
        ("@prefix e: <urn:a b:> . e:s :p :o .", "<urn:a%20b:s> :p :o ."),
    ],
)
def test_repairs(flawed, meant):
    result = read(PREFIX + flawed)
    assert result.graph == graph_of(meant)
    assert (result.outcome.status, result.outcome.repairs) == ("ok", 1)
    strictly = read(PREFIX + flawed, strict=True).outcome
    assert strictly.errors and not strictly.repairs


def test_the_part_of_n3_that_is_rdf():
    result = read(PREFIX + "@keywords a, is, of, has.\ns a C; is p of t; has q 1; = u.")
    same = "<http://www.w3.org/2002/07/owl#sameAs>"
    assert result.graph == graph_of(f":s a :C; :q 1; {same} :u. :t :p :s.")
    assert (result.outcome.status, result.outcome.format) == ("ok", "n3")


@pytest.mark.parametrize(
    "text",
    [
        'VERSION "1.2"\n:s :p <<( :a a "c"@ar--rtl )>> .',
        "<< :a :b :c ~ :r >> :p :o . << :a :b :d >> .",
        ":s :p :o ~ :r {| :q 1 |}, :t {| :q 2 |} .",
        "GRAPH :g { :s :p :o } { :s :p 1 . } _:g { :s :p 2 ; } [] { [ :p 3 ] } :s :p 4 .",
    ],
)
def test_trig_and_rdf_1_2(text, either_parser):
    result = read(PREFIX + text)
    assert result.outcome.status == "ok"
    assert len(result.lines) == len(graph_of(text))
    assert {it for it in result.triples if "_:" not in it} == {it for it in graph_of(text) if "_:" not in it}


@pytest.mark.parametrize("in_graph", [False, True])
def test_a_long_document_is_the_same_wherever_it_is_cut(in_graph):
    parts = [
        f'<s{n}> e:p """A line that ends .\n<a> <b> <c> .\n""" ; # So does this .\n e:q _:shared .\n'
        for n in range(9000)
    ]
    opening, closing = ("<g> {\n", "}\n") if in_graph else ("", "")
    halves = [
        f"@base <http://{host}/> . @prefix e: <e#> .\n{opening}{''.join(parts)}{closing}" for host in "ab"
    ]
    text = "".join(halves)
    triples = (quad.triple for quad in pyoxigraph.parse(text, pyoxigraph.RdfFormat.TRIG))
    result = read(text + "oops")
    assert result.triples == {str(triple).replace("_:", "_:1-") for triple in triples}
    assert [problem.line for problem in result.outcome.problems] == [text.count("\n") + 1]


def test_a_flaw_sends_only_its_statement_to_the_slow_parser(monkeypatch):
    slowly = []
    add = Document.add
    monkeypatch.setattr(Document, "add", lambda *arguments: (slowly.append(1), add(*arguments)))
    half = "".join(f":s{n} :p :o .\n" for n in range(30_000))
    assert read(f"{PREFIX}{half}:s :p :o ; :p .\n{half}").figures == ("partial", 60_001, 1, 0)
    assert len(slowly) == 1


@pytest.mark.parametrize("cut", [":s :p :long", ":s :p 1.", ':s :p "a"', ':s :p "a"@e', ":s :p [ :q :o"])
def test_a_stream_that_breaks_invents_no_shorter_term(cut):
    result = read(Trickle(f"{PREFIX}:a :b :c .\n{cut}".encode(), failure=IdolError("reset")))
    assert result.graph == graph_of(":a :b :c .")
    assert (result.outcome.status, result.outcome.reason) == ("partial", "reset")


def test_a_flawed_term_is_placed_by_either_parser(either_parser):
    result = read(f'{PREFIX}:s :p """two\nlines""", [\n :q <urn:a b> ] ;\n :p\n "x"@en_US .\n')
    assert [problem.line for problem in result.outcome.problems] == [4, 6]


def test_rdf_1_2_needs_no_slow_parser(monkeypatch):
    monkeypatch.setattr(Document, "add", lambda *_: pytest.fail("the slow parser took a triple"))
    text = """PREFIX : <urn:x:>
        :s :p :o {| :source :b ; |} ~ :r {| :source :a |}, <<( :a a "b"@he--rtl )>> .
        << :s :p << :a :b 1 ~ :q >> >> :doubted true .
        << :a :b :c >> .
    """
    quads = pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE)
    assert read(text).graph == canonical_graph(
        pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_QUADS)
    )


def test_many_prefixes_that_are_declared_again():
    names = ["", *(f"p{'q' * length}{n}" for length in range(3) for n in range(40))]
    text = "".join(
        "".join(f"@prefix {name}: <urn:{turn}:{name}:> .\n" for name in names)
        + "".join(f"{name}:s {name}:p :o .\n" for name in [*names, *reversed(names)])
        for turn in "xy"
    )
    result = read(text)
    assert result.graph == graph_of(text)
    assert len(result.triples) == 2 * len(names)


def test_a_statement_longer_than_a_stretch_is_still_read_fast(monkeypatch):
    monkeypatch.delattr(Document, "add")
    objects = ", ".join(f":o{n}" for n in range(40_000))
    assert read(f"{PREFIX}:s :p {objects} .\n").figures == ("ok", 40_000, 0, 0)


@pytest.mark.parametrize(
    "name",
    [
        *(":types#wind", ":a/b", ":a?b=1", ":a&b", ":O'Neil", ":a+b", ":a@b", ":a*", ":100%", ":a=b", ":a!"),
        *(":Paris,_Texas", ":Paris_(Texas)", ":a;b", ":a~b", ":Inc.", ":a|b", ":a$", ":a^b", ":a b", "_:a/b"),
    ],
)
@pytest.mark.parametrize(
    "statement", ["%s :p :o .", ":s %s :o .", ":s :p %s .", ":s :p %s ;\n  :q :o .", ":s :p [ :q %s ] ."]
)
def test_a_name_is_not_cut_at_a_character_that_it_may_not_hold(name, statement, either_parser):
    result = read(f"{PREFIX}:first :p :o .\n{statement % name}\n:last :p :o .\n")
    first, last = (f"<urn:x:{it}> <urn:x:p> <urn:x:o>" for it in ("first", "last"))
    others = {re.sub(r"_:\S+-\d+", "[]", it) for it in result.triples}
    assert {first, last} <= others <= {first, last, "<urn:x:s> <urn:x:q> <urn:x:o>", "<urn:x:s> <urn:x:p> []"}
    assert result.outcome.status == "partial"


@pytest.mark.parametrize("statement", [":s :p %s .", "<urn:x:s> <urn:x:p> %s .", ":s :p [ :q %s ] ."])
@pytest.mark.parametrize("separator", [", ", " ;\n :r "])
def test_one_very_long_statement_goes_to_the_fast_parser_in_parts(statement, separator, monkeypatch):
    monkeypatch.setattr("idol.read.fast_path._MAX_CHUNK_BYTES", 2**17)
    slowly, add = [], Document.add
    monkeypatch.setattr(Document, "add", lambda *arguments: (slowly.append(1), add(*arguments)))
    result = read(PREFIX + statement % separator.join(f":o{n}" for n in range(30_000)))
    assert (result.outcome.status, len(result.triples)) == ("ok", 30_000 + ("[" in statement))
    assert len(slowly) < 1000
