"""Random documents that follow the grammars of TriG 1.2 and RDF/XML, spelled in many ways."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

_REFERENCES = [
    *("urn:a", "http://a.example/é", "http://a.example/b/../c", "", "#f", "x", "a/b?c#d", "/r", "//h/p"),
    *("?q", "../u", "../../../../v", "a/./b", "a/..", ".", "./", "..x", "x?a/../b", "#a/../b", "/x", "p;q."),
]
_BASES = ["http://b.example", "http://b.example/a/b?q#f", "sub/", "../up/file", "//c.example/d/", "#f", ""]
_PREFIXES = ["", "e", "e.f", "a", "true", "é", "base", "graph"]
_LOCALS = ["", "a", "a.b", "1", "a:b", ":", "%41", "a\\.b", "\\-\\~", "é·", "_-", "a..b", "a\\,\\;\\'", "a"]
_NUMBERS = ["1", "-01.50", "+.5", "1.e3", "2E-1", ".5e+1", "true", "false"]
_IN_STRINGS = [
    "a",
    " ",
    ".",
    "#",
    ";",
    "é",
    "😀",
    "\\n",
    '\\"',
    "\\'",
    "\\\\",
    "\\u00e9",
    "\\U0001F600",
    "\t",
]
_IN_LONG_STRINGS = ["\n", "\r\n", ".\n", "\n<urn:s> <urn:p> <urn:o> .\n", '"a', '""a', "''a", "\n#", ".\r"]
_GAPS = [*" " * 12, "\n", "\n  ", "\t", "\r\n", " # a .\n", "#\"'<[\n", ' # """\n', " # <b> ; c.\n"]


class _Trig:
    def __init__(self, rng):
        self.rng = rng
        self.prefixes = []

    def spaced(self, *parts):
        text = parts[0]
        for part in filter(None, parts[1:]):
            may_touch = (text[-1:] in ";,[]" and text[-2:-1] != "\\") or part[0] in ";,[]"
            text += ("" if may_touch and self.rng.random() < 0.4 else self.rng.choice(_GAPS)) + part
        return text

    def some(self, make, mark):
        parts = [part for _ in range(self.rng.choice([1, 1, 1, 2, 3])) for part in (mark, make())]
        return self.spaced(*parts[1:])

    def iri(self):
        if self.prefixes and self.rng.random() < 0.6:
            return f"{self.rng.choice(self.prefixes)}:{self.rng.choice(_LOCALS)}"
        return "<" + self.rng.choice([*_REFERENCES, "\\u0061", "urn:\\u00e9"]) + ">"

    def name(self):
        return (
            self.iri() if self.rng.random() < 0.8 else self.rng.choice(["_:a", "_:1.b", "_:é", "[]", "[ ]"])
        )

    def verb(self):
        return "a" if self.rng.random() < 0.2 else self.iri()

    def literal(self, quotes=('"', "'", '"""', "'''")):
        rng = self.rng
        if rng.random() < 0.3:
            return rng.choice(_NUMBERS)
        quote = rng.choice(quotes)
        pieces = _IN_STRINGS + _IN_LONG_STRINGS * (len(quote) == 3)
        text = quote + "".join(rng.choices(pieces, k=rng.randrange(4))) + quote
        ending = rng.choice([[], [], ["@en-GB"], ["@ar--rtl"], ["^^", self.iri()]])
        return self.spaced(text, *ending) if rng.random() < 0.2 else text + "".join(ending)

    def triple(self):
        # pyoxigraph takes no long string here, nor `[]` as a reifier.
        return self.name(), self.verb(), self.rng.choice([self.name(), self.literal("'\"")])

    def reifier(self):
        return self.spaced("~", self.rng.choice([self.iri(), "_:r"]))

    def node(self):
        chance = self.rng.random()
        if chance < 0.08:
            return self.spaced("[", self.predicates(), "]")
        if chance < 0.14:
            return self.spaced("(", self.rng.choice(["", self.some(self.value, "")]), ")")
        if chance < 0.17:
            return self.spaced("<<", *self.triple(), self.rng.choice(["", self.reifier()]), ">>")
        return self.name()

    def value(self):
        if self.rng.random() < 0.03:
            return self.spaced("<<(", *self.triple(), ")>>")
        return self.rng.choice([self.node, self.literal])()

    def annotation(self):
        # Not two blocks in a row: pyoxigraph gives them one reifier, and the standard gives each its own.
        block = self.spaced("{|", self.predicates(), "|}") if self.rng.random() < 0.5 else ""
        return self.spaced(self.some(self.reifier, ""), block) if self.rng.random() < 0.5 else block

    def object(self):
        return self.spaced(self.value(), self.annotation() if self.rng.random() < 0.04 else "")

    def predicates(self):
        pairs = self.some(lambda: self.spaced(self.verb(), self.some(self.object, ",")), ";")
        return self.spaced(pairs, self.rng.choice(["", "", "", ";", "; ;"]))

    def triples(self):
        if self.rng.random() < 0.05:
            return self.spaced("[", self.predicates(), "]")
        return self.spaced(self.node(), self.predicates())

    def directive(self):
        rng = self.rng
        if rng.random() < 0.3:
            parts = ["base", f"<{rng.choice(_BASES)}>"]
        else:
            self.prefixes.append(rng.choice(_PREFIXES))
            parts = [
                "prefix",
                self.prefixes[-1] + ":",
                rng.choice(["<urn:n:>", "<http://n.example/>", "<n#>"]),
            ]
        if rng.random() < 0.5:
            return self.spaced("@" + parts[0], *parts[1:], ".")
        return self.spaced(rng.choice([str.upper, str.title])(parts[0]), *parts[1:])

    def graph(self):
        label = self.rng.choice(["", self.name(), self.spaced("GRAPH", self.name())])
        return self.spaced(label, "{", self.some(self.triples, "."), self.rng.choice(["", "."]), "}")

    def statement(self):
        makers = [self.directive, self.graph, lambda: '<urn:s> <urn:p> "o" .', lambda: self.triples() + " ."]
        return self.rng.choices(makers, [3, 1, 2, 6])[0]() + self.rng.choice(["\n", "\n", *_GAPS[10:]])


def trig(rng, statements):
    writer = _Trig(rng)
    return "".join(writer.statement() for _ in range(statements)).encode()


_TEXTS = [
    "a",
    " ",
    "é",
    "😀",
    "\\",
    "]]",
    "&gt;",
    "&amp;",
    "&quot;",
    "&#233;",
    "&#x1F600;",
    "&#10;",
    "&#13;",
    "&e;",
]
_REMARKS = ["", "", "\n", "\r\n ", "<!-- <e:x> ' -->", "<?pi a > b?>"]


class _RdfXml:
    def __init__(self, rng):
        self.rng = rng
        self.identifiers = 0

    def text(self, *more):
        return "".join(self.rng.choices([*_TEXTS, *more], k=self.rng.randrange(4)))

    def reference(self):
        return self.rng.choice([*_REFERENCES, "&e;x", "?a&amp;b"])

    def identifier(self):
        self.identifiers += 1
        return f'rdf:ID="{self.rng.choice(["i", "_é.", "हिन्दी"])}{self.identifiers}"'

    def some(self, make):
        children = [make() for _ in range(self.rng.choice([0, 1, 1, 2, 3]))]
        return "".join(self.rng.choice(_REMARKS) + child for child in [*children, ""])

    def element(self, name, attributes, content):
        rng = self.rng
        scopes = [
            f'xml:base="{rng.choice(_BASES[:2])}"',
            f"xml:lang = '{rng.choice(['de', 'en-GB'])}'",
            *('xmlns:e="urn:e2:"', 'xmlns="http://d.example/#"', 'xml:space="preserve"'),
        ]
        attributes = [*attributes, *rng.sample(scopes, rng.choice([0, 0, 0, 1, 2]))]
        rng.shuffle(attributes)
        start = "<" + rng.choice([" ", "\n\t", "\r\n"]).join([name, *attributes])
        return (
            f"{start}>{content}</{name}{rng.choice(['', ' '])}>"
            if content or rng.random() < 0.3
            else start + "/>"
        )

    def properties(self):
        choices = [f'e:a="{self.text(">", chr(39))}"', f"rdf:type='{self.reference()}'", 'rdf:value="v"']
        return self.rng.sample(choices, self.rng.choice([0, 0, 0, 1, 2]))

    def node(self):
        rng = self.rng
        name = rng.choice(["", f'rdf:about="{self.reference()}"', self.identifier(), 'rdf:nodeID="a.b"'])
        kind = rng.choice(["rdf:Description", "e:C", "C", "rdf:Bag"])
        return self.element(kind, [name, *self.properties()], self.some(self.arc))

    def arc(self):
        rng = self.rng
        name = rng.choice(["e:p", "e:é-1", "p", "rdf:li", "rdf:li", "rdf:type", "rdf:_2"])
        reified = self.identifier() if rng.random() < 0.05 else ""
        chance = rng.random()
        if chance < 0.08:
            return self.element(name, [reified, 'rdf:parseType="Resource"'], self.some(self.arc))
        if chance < 0.14:
            return self.element(name, [reified, 'rdf:parseType="Collection"'], self.some(self.node))
        if chance < 0.25:
            return self.element(name, [reified], rng.choice(_REMARKS) + self.node() + rng.choice(_REMARKS))
        if chance < 0.5:
            target = rng.choice([f'rdf:resource="{self.reference()}"', 'rdf:nodeID="n"', 'e:b="1"'])
            return self.element(name, [reified, target, *self.properties()], "")
        datatype = rng.choice(["", "", f'rdf:datatype="{self.reference()}"'])
        return self.element(name, [reified, datatype], self.text('"', "\t", "<![CDATA[<&\n]]>", *_REMARKS))


def rdf_xml(rng, nodes):
    writer = _RdfXml(rng)
    prolog = rng.choice(["", '<?xml version="1.0" encoding="UTF-8"?>\n', "\ufeff<!-- a -->"])
    prolog += '<!DOCTYPE rdf:RDF [\n <!ENTITY d "urn:">\n <!ENTITY e "&d;e:">\n]>'
    namespaces = f'xmlns:rdf="{RDF}" xmlns:e="&e;" xmlns="urn:d:"'
    content = "".join(rng.choice(_REMARKS) + writer.node() for _ in range(nodes))
    return f"{prolog}<rdf:RDF {namespaces}>{content}</rdf:RDF>{rng.choice(_REMARKS)}".encode()
