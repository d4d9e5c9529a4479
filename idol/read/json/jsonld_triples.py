"""Converts a small JSON-LD document, whose contexts are inlined, to triples with pyoxigraph."""

import json
import re
import string
from operator import attrgetter
from typing import Any

import pyoxigraph

from idol.read.json.jsonld_terms import definitions_in
from idol.read.stream import BLOCK
from idol.read.terms import blank, encoded, iri, literal
from idol.scan._canonical import canonical_length

# pyoxigraph rejects lone surrogates and strings of 16 MiB, so they are swapped for placeholders: a
# noncharacter and an index.
_NEEDS_PLACEHOLDER = re.compile("[\ud800-\udfff\ufdd0]")
_PLACEHOLDER = re.compile("\ufdd0([0-9]+);")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LONG_TEXT = 4 * BLOCK
_MAX_ERRORS = 1000

_TRIPLE = attrgetter("triple")
_SPACE = re.compile(rb"\s|\xc2\xa0|\\u000[AD]")
# In lenient mode pyoxigraph writes any term as it is, so its output may not be N-Triples.
_IRI = rb'<[A-Za-z][A-Za-z0-9+.-]*+:[^\0- <>"{}|^`\\\xa0]*+(?:(?<!\xc2)\xa0[^\0- <>"{}|^`\\\xa0]*+)*+>'
_NODE = rb"(?:%s|_:\w[\w-]*+)" % _IRI
_LITERAL = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"(?:@[A-Za-z]++(?:--?[A-Za-z0-9]{1,8}+)*+|\^\^%s)?' % _IRI
_PLAIN_LINES = re.compile(rb"(?:%s %s (?:%s|%s) \.\n)*+" % (_NODE, _IRI, _NODE, _LITERAL))

Terms = tuple[bytes, bytes, bytes]


def plain_triples(text: bytes, base: str, *, streaming: bool = False) -> bytes | None:
    """Return a document's triples as N-Triples, or None if anything in it needs `triples_and_errors`."""
    if len(text) >= _LONG_TEXT:
        return None
    syntax = pyoxigraph.RdfFormat.STREAMING_JSON_LD if streaming else pyoxigraph.RdfFormat.JSON_LD
    try:
        quads = pyoxigraph.parse(text, syntax, base_iri=base, lenient=True)
        # Dropping the names of graphs takes time. If `streaming` leaves one in, its line is not plain.
        if streaming:
            lines = pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.N_QUADS)
        else:
            lines = pyoxigraph.serialize(map(_TRIPLE, quads), format=pyoxigraph.RdfFormat.N_TRIPLES)
    except (SyntaxError, ValueError):
        return None
    if lines is None:
        return None
    # The pattern is slow, and canonical lines match it unless an IRI has a no-break space.
    # To look for one byte first is far faster.
    start = 0 if b"\xc2" in lines and b"\xc2\xa0" in lines else canonical_length(lines)
    return lines if _PLAIN_LINES.fullmatch(lines, start) else None


def triples_and_errors(text: bytes, base: str) -> tuple[list[Terms], list[str]]:
    """Convert valid JSON. Invalid terms are kept, for the scanner to find."""
    graph = json.loads(text)
    triples, errors = _parse(graph, base)
    # Lenient mode keeps invalid IRIs for repair, but also emits undefined keys, which must be dropped.
    written = graph
    for drop in (_defined_as_null, _without):
        if undefined := {key[1:-1].decode(errors="replace") for _, key, _ in triples if b":" not in key}:
            graph = drop(graph, undefined - {term for term, _ in definitions_in(written)})
            triples, errors = _parse(graph, base)
    if any(_SPACE.search(term) for triple in triples for term in triple if not term.startswith(b'"')):
        triples = _with_trimmed_iris(triples, _parse(_trimmed(graph), base)[0])
    return [it for it in triples if b":" in it[1] and not it[1].startswith(b"<_:")], errors


def _with_trimmed_iris(written: list[Terms], trimmed: list[Terms]) -> list[Terms]:
    """With a space before it, an IRI is taken as relative. Only the output tells which strings are IRIs.

    The space moves to the front, where the scanner counts it as a repair.
    """

    def choose(term: bytes, other: bytes) -> bytes:
        return b"< " + other[1:] if term != other and term[:1] == other[:1] == b"<" else term

    if len(written) != len(trimmed):
        return written
    return [
        (choose(s, s2), choose(p, p2), choose(o, o2))
        for (s, p, o), (s2, p2, o2) in zip(written, trimmed, strict=True)
    ]


def _trimmed(value: Any) -> Any:
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    if isinstance(value, dict):
        return {key: _trimmed(member) for key, member in value.items()}
    return value.lstrip().rstrip(string.whitespace) if isinstance(value, str) else value


class _Placeholders:
    def __init__(self) -> None:
        self._originals: list[str] = []

    def substitute(self, text: str) -> str:
        text = _NEEDS_PLACEHOLDER.sub(lambda found: self._for(found[0]), text)
        return _STRING.sub(self._if_long, text) if len(text) >= _LONG_TEXT else text

    def restore(self, text: str) -> str:
        if not self._originals:
            return text
        return _PLACEHOLDER.sub(lambda found: self._originals[int(found[1])], text)

    def _if_long(self, string: re.Match[str]) -> str:
        if string.end() - string.start() < BLOCK:
            return string[0]
        return f'"{self._for(self.restore(json.loads(string[0])))}"'

    def _for(self, original: str) -> str:
        self._originals.append(original)
        return f"\ufdd0{len(self._originals) - 1};"


def _parse(graph: Any, base: str) -> tuple[list[Terms], list[str]]:
    placeholders = _Placeholders()
    text = placeholders.substitute(json.dumps(graph, ensure_ascii=False))
    try:
        parser = pyoxigraph.parse(text, pyoxigraph.RdfFormat.JSON_LD, base_iri=base, lenient=True)
    except ValueError as error:
        return [], [str(error)]
    quads: list[pyoxigraph.Quad] = []
    errors: list[str] = []
    while len(errors) < _MAX_ERRORS:
        try:
            quads.extend(parser)
            break
        except SyntaxError as error:
            errors.append(f"invalid JSON-LD: {error.msg}")

    def as_ntriples(term: Any) -> bytes:
        return _ntriples_term(term, encoded(placeholders.restore(term.value)))

    return [
        (as_ntriples(quad.subject), as_ntriples(quad.predicate), as_ntriples(quad.object)) for quad in quads
    ], errors


def _ntriples_term(term: Any, value: bytes) -> bytes:
    if isinstance(term, pyoxigraph.Literal):
        language = (term.language or "") + (f"--{term.direction.value}" if term.direction else "")
        return literal(value, encoded(language), encoded(term.datatype.value))
    return blank(value) if isinstance(term, pyoxigraph.BlankNode) else iri(value)


def _defined_as_null(document: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """This spares the same keys in a language map or a JSON literal."""
    terms = dict.fromkeys(filter(str.isidentifier, keys))
    return document | {"@context": [terms, *document["@context"]]}


def _without(value: Any, keys: set[str]) -> Any:
    """For keys that cannot be terms, or whose definition an inner context has cleared."""
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    if isinstance(value, dict) and "@value" not in value:
        return {key: _without(member, keys) for key, member in value.items() if key not in keys}
    return value
