"""Random Turtle, RDF/XML and JSON-LD, with terms at the edges of what the fast parsers take."""

import json
import re
from itertools import count

from tests.scan.oracle import RDF

_REFERENCES = [
    *("urn:a", "http://a.example/é", "", "#f", "x", "a/b?c#d", "/r", "//h/p", "?q", "../u", "a/./b", "a/.."),
    *("a b", "1:x", ".", "\\u0061", "a\\u002F..", "{x}"),
]
_NAMES = [":", ":a", "e:a.b", "e.f:1", "e:a:b", "a:a", "true:x", "e:%41\\.", "é:é", ":_-", "rdf:type", "un:x"]
_LITERALS = [
    *("1", "-1.5", "+.5", "1.e3", "2E-1", ".5e+1", "true", "false", '""', "''", '"a\'\\"#"', "'\"\\''"),
    *(
        '"""a\n"b""\r\\\\"""',
        "'''a\"\n''b'''",
        '"\\u00e9\\t"',
        '"a"@en-GB',
        '"a"@he--rtl',
        '"a"@en_US',
        '"1"^^e:t',
        "'1'^^<t>",
    ),
]
_TEXTS = [
    *(
        "a",
        " ",
        "\n",
        "\t",
        "é",
        "\\",
        "'",
        ">",
        "&amp;",
        "&quot;",
        "&#233;",
        "&#x1F600;",
        "&#10;",
        "&#0;",
        "&e;",
    ),
    *("&none;", "&#xD83D;&#xDE00;"),
]
_REMARKS = ["", "", "\n", " ", "<!-- <e:x> -->", "<?pi?>"]


def turtle(rng):
    def gap():
        return rng.choice([" ", " ", " ", " ", "\n  ", "\t", " # a . \n", "\r\n ", ""])

    def some(make, mark):
        return (gap() + mark + gap()).join(make() for _ in range(rng.choice([1, 1, 1, 2, 3])))

    def iri():
        return rng.choice([f"<{rng.choice(_REFERENCES)}>", rng.choice(_NAMES)])

    def node():
        if rng.random() < 0.15:
            return f"[{gap()}{predicates()}]" if rng.random() < 0.5 else f"({some(value, '')})"
        if rng.random() < 0.1:
            terms = gap().join(["", node(), rng.choice(["a", iri()]), value(), ""])
            return rng.choice([f"<<({terms})>>", f"<<{terms}>>", f"<<{terms}{reifier()}{gap()}>>"])
        return rng.choice([iri(), iri(), rng.choice(["_:a", "_:1.b", "[]", "()"])])

    def value():
        return node() if rng.random() < 0.5 else rng.choice(_LITERALS)

    def reifier():
        return "~" + gap() + rng.choice(["", "", iri(), iri(), "_:r", "[]", "[ ]"])

    def annotated():
        text = value()
        while rng.random() < 0.08:
            text += gap() + (reifier() if rng.random() < 0.5 else f"{{|{gap()}{predicates()}|}}")
        return text

    def predicates():
        pairs = some(lambda: rng.choice(["a", iri(), iri()]) + gap() + some(annotated, ","), ";")
        return pairs + gap() + rng.choice(["", "", ";", "; ;"])

    def statement():
        triples = node() + gap() + predicates()
        others = [
            f"<g> {{ {triples} }}",
            f"@base <{rng.choice(_REFERENCES)}> .",
            "PREFIX e: <e2/>",
            "[ a : ].",
        ]
        return (triples + "." if rng.random() < 0.85 else rng.choice(others)) + rng.choice(["\n", gap()])

    prefixes = "".join(f"@prefix {name}: <urn:{name}/> .\n" for name in ("", "e", "e.f", "a", "true", "é"))
    return prefixes.encode(), "".join(statement() for _ in range(rng.randint(1, 6))).encode()


def rdf_xml(rng):
    def text():
        return "".join(rng.choices(_TEXTS, k=rng.randrange(3)))

    def reference():
        return rng.choice(["", "", "", "&e;"]) + rng.choice(_REFERENCES)

    def some(make):
        return "".join(rng.choice(_REMARKS) + make() for _ in range(rng.choice([0, 1, 1, 2, 3])))

    def element(name, attribute, content):
        others = [
            *(
                f'e:a="{text()}"',
                f"rdf:type='{reference()}'",
                f'xml:base="{reference()}"',
                'xml:space="preserve"',
            ),
            *(
                'xml:lang="de"',
                'xml:lang=""',
                'xml:lang="a b"',
                'xmlns:e="urn:e2:"',
                'xmlns=""',
                'rdf:ID="r"',
            ),
        ]
        attributes = " ".join([attribute, *rng.sample(others, rng.choice([0, 0, 0, 1, 2]))])
        return f"<{name} {attributes}" + (f">{content}</{name}>" if content or rng.random() < 0.3 else "/>")

    def node():
        names = ["", f'rdf:about="{reference()}"', 'rdf:ID="é"', 'rdf:nodeID="a.b"', "rdf:nodeID = 'n'"]
        return element(rng.choice(["rdf:Description", "e:C", "C", "rdf:Bag"]), rng.choice(names), some(arc))

    def arc():
        name = rng.choice(["e:p", "e:é-1", "p", "rdf:li", "rdf:type"])
        if rng.random() < 0.25:
            kind, content = rng.choice([("Resource", lambda: some(arc)), ("Collection", lambda: some(node))])
            attribute = rng.choice(["", f'rdf:parseType="{kind}"'])
            return element(name, attribute, content() if attribute else rng.choice(_REMARKS) + node())
        if rng.random() < 0.4:
            return element(name, rng.choice([f'rdf:resource="{reference()}"', 'rdf:nodeID="n"']), "")
        content = text() + rng.choice(["", '"', "<![CDATA[<&]]>", *_REMARKS]) + text()
        return element(name, rng.choice(["", "", f'rdf:datatype="{reference()}"']), content)

    head = (
        '<!DOCTYPE r [<!ENTITY e "urn:e:"><!ENTITY none "">]>'
        f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:e="urn:e:" xmlns="urn:d:" xml:lang="en"><C rdf:about="&e;"/>'
    )
    return head.encode(), f"{node()}{some(node)}</rdf:RDF>".encode()


_JSON_LD_CONTEXT = {
    "@version": 1.1,
    "e": "urn:e:",
    "id": "@id",
    "type": "@type",
    "nest": "@nest",
    "p": "e:p",
    "link": {"@id": "e:link", "@type": "@id"},
    "back": {"@reverse": "e:back"},
    "list": {"@id": "e:list", "@container": "@list"},
    "json": {"@id": "e:json", "@type": "@json"},
    "texts": {"@id": "e:text", "@container": "@language"},
    "indexed": {"@id": "e:indexed", "@container": "@index"},
    "named": {"@id": "e:named", "@container": "@id"},
    "scoped": {"@id": "e:scoped", "@context": {"p": "e:p-in-scope"}},
    "Kind": {"@id": "e:Kind", "@context": {"p": "e:p-of-kind"}},
}


def json_ld(rng, *, as_array=False):
    """Valid, with members in any order. Values are distinct, so that blank nodes can be told apart.

    `as_array` gives a graph of many nodes, which mostly have no context or graph of their own.
    """
    numbers = count()

    def scalar():
        n = next(numbers)
        return rng.choice(
            [n, n + 0.5, n + 1 / 3, n * 1e22, f'é "{n}": \\', {"@value": f"{n}", "@language": "de"}]
        )

    def some(make, depth):
        return [make(depth) for _ in range(rng.randint(1, 3))]

    def value(depth):
        return node(depth - 1) if depth and rng.random() < 0.5 else scalar()

    def node(depth, is_named=True):
        members = {
            "type": lambda: rng.choice(["Kind", ["e:A", "e:B"]]),
            "@context": lambda: {"p": "e:p-inside"},
            "e:q": lambda: rng.choice([value(depth), {"@set": some(value, depth)}]),
            "link": lambda: [f"e:{next(numbers)}", f"_:b{next(numbers)}"],
            "list": lambda: some(value, depth),
            "json": lambda: {"a": [next(numbers), None]},
            "texts": lambda: {"en": f"{next(numbers)}", "de": ["a", "b"]},
            "indexed": lambda: {"a": value(depth), "b": some(value, depth)},
            "scoped": lambda: some(value, depth),
            "nest": lambda: {"e:nested": some(value, depth)},
            "undefined": lambda: some(value, depth),
        }
        if depth:
            members["back"] = lambda: some(node, depth - 1)
            members["@reverse"] = lambda: {"e:reverse": some(node, depth - 1)}
            members["named"] = lambda: {f"e:{next(numbers)}": node(depth - 1, is_named=False)}
            members["@graph"] = lambda: some(node, depth - 1)
        if as_array and rng.random() < 0.95:
            members = {key: make for key, make in members.items() if key not in ("@context", "@graph")}
        pairs = [(key, members[key]()) for key in rng.sample(sorted(members), rng.randint(0, 3))]
        pairs.append(("p", some(value, depth)))
        if is_named and rng.random() < 0.6:
            pairs.append((rng.choice(["id", "@id"]), f"{rng.choice(['e', '_'])}:n{next(numbers)}"))
        return dict(rng.sample(pairs, len(pairs)))

    if as_array:
        unscoped = {term: it for term, it in _JSON_LD_CONTEXT.items() if term not in ("scoped", "Kind")}
        context = rng.choice([_JSON_LD_CONTEXT, unscoped | {"scoped": "e:scoped", "Kind": "e:Kind"}])
        nodes = [node(rng.randrange(2)) for _ in range(rng.randint(2, 6))]
        text = json.dumps({"@context": context, "@graph": nodes}, indent=rng.choice([None, 1]))
        # A number that a double would round is never converted in bulk.
        return re.sub(r"(?<=\d)\.\d{9,}|(?<=\d)e\+\d+", "", text).encode()
    root = node(2) | {"@context": _JSON_LD_CONTEXT}
    return json.dumps(
        rng.choice([root, [root]]), indent=rng.choice([None, 1]), sort_keys=rng.random() < 0.5
    ).encode()
