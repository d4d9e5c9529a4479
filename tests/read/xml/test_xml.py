import pytest

from idol.read.document import Document
from tests.read.turtle.test_turtle import graph_of
from tests.support.reading import read

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def document(nodes, doctype=""):
    return f'{doctype}<rdf:RDF xmlns:rdf="{RDF}" xmlns:e="urn:x:">\n{nodes}\n</rdf:RDF>'


def about_s(properties, doctype=""):
    return document(f'<rdf:Description rdf:about="urn:x:s">\n{properties}</rdf:Description>', doctype)


@pytest.mark.parametrize(
    "flawed",
    [
        "<un:known>1</un:known>",
        "<bare>1</bare>",
        "<e:p>&unknown;</e:p>",
        "<e:p>a < b</e:p>",
        "<e:p>some <b>bold</b> text</e:p>",
        "<e:p>1</e:other>",
        "<e:p>1</e:p2>",
        '<e:p e:q="1" e:r="2" e:q="3"/>',
        "<e:p rdf:resource=urn:x:o/>",
        '<e:p rdf:resource="urn:x:o" rdf:nodeID="n"/>',
        '<e:p e:q="1">text</e:p>',
        '<e:p rdf:about="urn:x:o"/>',
        '<e:p un:resource="urn:x:o"/>',
        "<e:p>&#xD83D; alone</e:p>",
        "</e:stray>",
        "stray text",
    ],
)
def test_a_mistake_costs_its_statement_and_invents_nothing(flawed):
    result = read(about_s(f"<e:a>1</e:a>\n{flawed}\n<e:z>2</e:z>"))
    assert result.graph == graph_of(':s :a "1" ; :z "2" .')
    assert result.figures == ("partial", 2, 1, 0)
    assert result.outcome.problems[0].line == 4


def test_an_element_that_is_never_closed_does_not_cost_the_next_node():
    result = read(document('<e:C rdf:about="urn:x:s"><e:p>1</e:C>\n<e:C rdf:about="urn:x:t"/>'))
    assert result.graph == graph_of(":s a :C . :t a :C .")
    assert result.outcome.errors == 1


def test_a_name_follows_the_namespace_in_scope(monkeypatch):
    monkeypatch.delattr(Document, "add")
    result = read(about_s('<e:p>1</e:p><e:p xmlns:e="urn:y:"><e:C e:p="2"/></e:p><e:p>3</e:p>'))
    assert result.graph == graph_of(':s :p "1", "3" ; <urn:y:p> [ a <urn:y:C> ; <urn:y:p> "2" ] .')


def test_more_names_than_the_fast_parser_keeps(monkeypatch):
    monkeypatch.delattr(Document, "add")
    numbers = [*range(12_000)] * 2
    result = read(document("".join(f'<rdf:Description rdf:about="urn:x:s" e:p{n}="{n}"/>' for n in numbers)))
    assert result.triples == {f'<urn:x:s> <urn:x:p{n}> "{n}"' for n in numbers}
    assert result.figures == ("ok", len(numbers), 0, 0)


def test_a_cut_document_keeps_its_whole_statements():
    result = read(about_s("<e:a>1</e:a><e:b>12345</e:b>").partition("345")[0])
    assert result.graph == graph_of(':s :a "1" .')
    assert "ends inside <e:b>" in result.outcome.reason


@pytest.mark.parametrize(
    ("flawed", "meant"),
    [
        ('<e:p rdf:resource="urn:x:o?a&b"/>', "<urn:x:o?a&b>"),
        ("<e:p>a&nbsp;b</e:p>", '"a\\u00A0b"'),
        ("<e:p>&#xD83D;&#xDE00;</e:p>", '"😀"'),
        ("<e:p>1</E:p>", '"1"'),
        ('<e:p rdf:resource="urn:x:o">text</e:p>', ":o"),
        ("\xa0<e:p>1</e:p>", '"1"'),
        ('<e:p><e:C rdf:about="urn:x:a"/><e:C rdf:about="urn:x:b"/></e:p>', ":a, :b . :a a :C . :b a :C"),
        ('<e:p rdf:resource="urn:x:a>&#10;b"/>', "<urn:x:a%3E%0Ab>"),
    ],
)
def test_repairs(flawed, meant):
    result = read(about_s(flawed))
    assert result.graph == graph_of(f":s :p {meant} .")
    assert (result.outcome.status, result.outcome.repairs) == ("ok", 1)
    strictly = read(about_s(flawed), strict=True).outcome
    assert strictly.errors and not strictly.repairs


@pytest.mark.parametrize(
    ("properties", "meant"),
    [
        ("<e:p>a\r\nb\rc&#13;</e:p>", '"a\\nb\\nc\\r"'),
        ('<e:p e:q="a\n\tb&#10;"/>', '[ :q "a  b\\n" ]'),
        ("<e:p>a<!-- <b> -->b<![CDATA[<&>]]> <?pi?></e:p>", '"ab<&> "'),
        ('<e:p xml:lang="">a</e:p>', '"a"'),
        ("<e:p>a/> b</e:p>", '"a/> b"'),
        (
            "<e:p rdf:parseType='Literal'><b y='2' x='\"'>&gt;<e:i/></b></e:p>",
            f"""'<b x="&quot;" y="2">&gt;<e:i xmlns:e="urn:x:"></e:i></b>'^^<{RDF}XMLLiteral>""",
        ),
    ],
)
def test_xml_is_read_as_its_standard_says(properties, meant, either_parser):
    result = read(about_s(properties))
    assert result.graph == graph_of(f":s :p {meant} .")
    assert result.outcome.problems == ()


def test_internal_entities(either_parser):
    doctype = "<!DOCTYPE r [<!-- it's --><!ENTITY x 'urn:x:'><!ENTITY o \"&x;o\"><!ENTITY q '\"&#38;#60;'>]>"
    result = read(about_s('<e:p rdf:resource="&o;"/><e:p>&q;</e:p>', doctype))
    assert result.graph == graph_of(":s :p :o, '\"<' .")
    assert result.outcome.problems == ()


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE r [<!ENTITY outside SYSTEM "{}">]>',
        '<!DOCTYPE r SYSTEM "{}">',
        '<!DOCTYPE r [<!ENTITY % d SYSTEM "{}"> %d;]>',
    ],
)
def test_nothing_external_is_loaded(doctype, tmp_path):
    (tmp_path / "outside").write_text('<!ENTITY outside "outside">')
    doctype = doctype.format((tmp_path / "outside").as_uri())
    terms = "<uri>urn:s</uri><uri>urn:p</uri><plainLiteral>&outside;</plainLiteral>"
    trix = f"<TriX><graph><triple>{terms}</triple></graph></TriX>"
    page = '<html><p about="urn:s" property="urn:p">&outside;</p></html>'
    for text in (
        about_s("<e:p>&outside;</e:p>", doctype),
        doctype + trix,
        f'<?xml version="1.0"?>{doctype}{page}',
    ):
        result = read(text)
        assert result.lines == []
        assert "&outside;" in result.outcome.problems[0].message


@pytest.mark.parametrize("separator", ["", "\n<!-- <e:C> -->\n"])
def test_a_long_document_is_the_same_wherever_it_is_cut(separator):
    node = '<e:C rdf:ID="n{0}"><e:p><e:C rdf:nodeID="shared"><e:q>&x;{0}</e:q></e:C></e:p></e:C>'
    text = document(separator.join(map(node.format, range(9000))), '<!DOCTYPE r [<!ENTITY x "X">]>')
    result = read(text.replace("<rdf:RDF", '<rdf:RDF xml:lang="en" xml:base="/b"') + "\n<oops/>")
    assert result.figures == ("partial", 4 * 9000, 1, 0)
    assert len(result.triples) == 3 * 9000 + 1
    assert {
        '_:1-shared <urn:x:q> "X8000"@en',
        "<http://example.org/b#n8000> <urn:x:p> _:1-shared",
    } < result.triples
    assert result.outcome.problems[0].line == text.count("\n") + 2


def test_a_bad_triple_of_trix_costs_only_itself():
    good = "<triple><uri>urn:x:s</uri><uri>urn:x:p</uri><id>1</id></triple>"
    short, odd = good.replace("<id>1</id>", ""), good.replace("id>", "odd>")
    result = read(f"<TriX><graph><uri>urn:g</uri>{short}{good}{odd}</graph></TriX>")
    assert result.graph == graph_of(":s :p [] .")
    assert result.outcome.errors == 2


def test_a_flawed_term_is_placed_by_either_parser(either_parser):
    nested = '<e:p>\n<e:C rdf:about="urn:x:o">\n<e:q rdf:resource="urn:x:a b"/></e:C></e:p>'
    result = read(about_s(f'<e:a>two\nlines</e:a>\n{nested}\n<e:z xml:lang="e n">1</e:z>'))
    assert [problem.line for problem in result.outcome.problems] == [7, 8]


@pytest.mark.parametrize(
    "envelope",
    [
        "<OAI-PMH><ListRecords><record><id>1</id>%s</record><record>%s</record></ListRecords></OAI-PMH>",
        '<?xml version="1.0"?><s:Envelope xmlns:s="urn:soap"><s:Body>%s%s</s:Body></s:Envelope>',
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry>%s</entry>text<entry>%s</entry></feed>',
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">%s%s</x:xmpmeta>',
        '<svg xmlns="http://www.w3.org/2000/svg"><metadata>%s</metadata><g id="a"/>%s</svg>',
        '<?xml version="1.0"?><!DOCTYPE html><html><head>%s</head><body>%s</body></html>',
        "1\t%s\n2\t%s\n",
    ],
)
def test_documents_in_an_envelope_keep_their_own_blank_nodes(envelope, either_parser):
    records = tuple(document(f'<e:C rdf:nodeID="n"><e:p>{n}</e:p></e:C>') for n in (1, 2))
    result = read(envelope % records)
    assert (result.outcome.status, result.outcome.format) == ("ok", "rdf/xml")
    assert result.graph == graph_of('[ a :C ; :p "1" ] . [ a :C ; :p "2" ] .')


def test_nodes_in_an_envelope_need_no_rdf_rdf(either_parser):
    nodes = '<e:C rdf:about="urn:x:s"><e:p rdf:nodeID="n"/></e:C><e:C rdf:nodeID="n"/>'
    reply = f'<reply xmlns:rdf="{RDF}" xmlns:e="urn:x:"><id>1</id><a>{nodes}</a><b>{nodes}</b>%s</reply>'
    assert read(reply % "").graph == graph_of(":s a :C ; :p [ a :C ], [ a :C ] .")
    assert read(reply % '<e:p rdf:resource="urn:x:o"/>').figures == ("partial", 6, 1, 0)


def test_an_envelope_may_declare_the_namespaces_and_begin_with_much_else():
    content = "<deleted/>" * 9000 + '<r:RDF><e:C r:about="urn:x:s"/></r:RDF>'
    body = f'<reply xmlns:r="{RDF}" xmlns:e="urn:x:">{content}</reply>'
    assert read(body).graph == graph_of(":s a :C .")


@pytest.mark.parametrize(
    "body",
    [
        f'<e:R xmlns:e="urn:x:#" xmlns:rdf="{RDF}"><e:h type="main"><e:a>1</e:a><e:b>2</e:b></e:h></e:R>',
        f'<e:List xmlns:e="urn:x:/" xmlns:rdf="{RDF}"><e:row><e:a>1</e:a></e:row></e:List>',
        f'<reply xmlns:rdf="{RDF}"><!-- <rdf:RDF > --><a>1</a></reply>',
        f"<reply><![CDATA[{about_s('<e:p>1</e:p>')}]]></reply>",
    ],
)
def test_plain_xml_that_only_mentions_rdf(body):
    assert read(body, base="http://example.org/a.rdf").figures == ("not_rdf", 0, 0, 0)


def test_a_node_without_rdf_rdf_around_it():
    body = f'<e:C xmlns:e="urn:x:#" xmlns:rdf="{RDF}"><e:p rdf:resource="urn:x:o"/></e:C>'
    assert read(body).figures == ("ok", 2, 0, 0)


@pytest.mark.parametrize(
    "wrapping", ["%s", '<e:q rdf:parseType="Resource">%s</e:q>', "<e:q><e:C>%s</e:C></e:q>"]
)
def test_one_long_node_goes_to_the_fast_parser_in_parts(wrapping, monkeypatch):
    monkeypatch.setattr("idol.read.fast_path._MAX_CHUNK_BYTES", 2**17)
    slowly, add = [], Document.add
    monkeypatch.setattr(Document, "add", lambda *arguments: (slowly.append(1), add(*arguments)))
    result = read(about_s(wrapping % ("<rdf:li>1</rdf:li>\n" * 20_000)))
    assert result.outcome.status == "ok"
    assert len({it for it in result.triples if "#_" in it}) == 20_000
    assert len(slowly) <= 2
