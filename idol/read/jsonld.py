"""JSON-LD, through pyoxigraph, a batch of top-level nodes at a time."""

import json
import re
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

import pyoxigraph

from idol.read.document import Document
from idol.read.errors import Broken, Mistake
from idol.read.json_reader import STRING, JsonReader, as_list, put
from idol.read.jsonld_contexts import RemoteContexts
from idol.read.source import BLOCK, Source
from idol.read.terms import LOST, blank, encoded, iri, literal
from idol.read.window import Window

_GRAPH_OBJECT = re.compile(rb'\{\s*(?:"@id"\s*:\s*%s\s*,\s*)?"@graph"' % STRING)
# pyoxigraph gives up at half a surrogate pair, so each travels through it behind a noncharacter.
_SURROGATE = re.compile("[\ud800-\udfff\ufdd0]")
_DISGUISED = re.compile("\ufdd0([0-9a-f]{4})")
_BATCH_BYTES = BLOCK // 4
_MOST_ERRORS_OF_A_NODE = 1000


def read_json_ld(source: Source, document: Document, contexts: RemoteContexts) -> None:
    _Reader(JsonReader(Window(source), document), document, contexts).read()


class _Reader:
    def __init__(self, reader: JsonReader, document: Document, contexts: RemoteContexts) -> None:
        self._json = reader
        self._document = document
        self._contexts = contexts
        # Nodes that have the same context, each with its line.
        self._context: list[Any] = []
        self._batch: list[tuple[Any, int]] = []
        self._batch_bytes = 0

    def read(self) -> None:
        try:
            while opening := self._json.peek():
                if opening not in b"[{":
                    raise self._json.broken("text follows the document")
                self._array([]) if opening == b"[" else self._object([])
        finally:
            self._convert_batch()

    def _array(self, context: list[Any]) -> None:
        window = self._json.window
        for _ in self._json.items():
            window.has(1024)
            if _GRAPH_OBJECT.match(window.data, window.at):
                self._object(context)
            else:
                line, start, node = self._json.line, window.offset, self._json.value()
                self._add(context, node, line, window.offset - start)

    def _object(self, outer: list[Any]) -> None:
        """The nodes of its graph wait on disk if the context may yet follow them."""
        reader = self._json
        line = reader.line
        members: dict[str, Any] = {}
        with SpooledTemporaryFile(16 * BLOCK, "w+") as waiting:
            for key in reader.members():
                if key == "@context":
                    members[key] = self._read_context(outer)
                elif key != "@graph" or reader.peek() != b"[":
                    put(members, key, reader.value())
                elif "@context" in members:
                    self._array(outer + members["@context"])
                else:
                    for _ in reader.items():
                        print(json.dumps([reader.line, reader.value()]), file=waiting)
            context = outer + members.pop("@context", [])
            waiting.seek(0)
            for text in waiting:
                node_line, node = json.loads(text)
                self._add(context, node, node_line, len(text))
        self._add(context, members, line, _BATCH_BYTES // 256)

    def _read_context(self, outer: list[Any]) -> list[Any]:
        """Without it no node can be understood."""
        is_null = self._json.peek() == b"n"
        context = self._json.value()
        if context is None and not is_null:
            raise Broken("the JSON-LD context is not valid JSON")
        try:
            self._contexts.inlined({"@context": context}, self._document.base.decode())
        except Mistake as mistake:
            raise Broken(str(mistake)) from None
        return as_list(context)

    def _add(self, context: list[Any], node: Any, line: int, size: int) -> None:
        if not node:
            return
        if isinstance(node, dict) and "@context" in node:
            context = context + as_list(node.pop("@context"))
        if self._batch_bytes > _BATCH_BYTES or context != self._context:
            self._convert_batch()
        self._context = context
        self._batch.append((node, line))
        self._batch_bytes += size

    def _convert_batch(self) -> None:
        batch, self._batch, self._batch_bytes = self._batch, [], 0
        if batch:
            self._convert(batch)

    def _convert(self, batch: list[tuple[Any, int]]) -> None:
        """If there are errors, by halves, so that each is placed and spoils no other node."""
        nodes = [node for node, _ in batch]
        quads, errors = self._quads({"@context": self._context, "@graph": nodes})
        if errors and len(batch) > 1 and errors != self._quads({"@context": self._context})[1]:
            self._convert(batch[: len(batch) // 2])
            self._convert(batch[len(batch) // 2 :])
            return
        line = batch[0][1] if len(batch) == 1 else 0
        for error in errors:
            self._document.error(error, line, _dumped(nodes[0]) if line else b"")
        for quad in quads:
            terms = [_term(quad.subject), _term(quad.predicate), _term(quad.object)]
            if isinstance(self._contexts.empty_prefix, str):
                terms = [self._prefixed(term, line) if term.startswith(b"<:") else term for term in terms]
            self._document.add(terms[0], terms[1], terms[2], line)

    def _prefixed(self, term: bytes, line: int) -> bytes:
        if not self._document.try_repair("the empty prefix, which JSON-LD forbids, was used", line, term):
            return LOST
        return iri(encoded(self._contexts.empty_prefix))[:-1] + term[2:]

    def _quads(self, graph: Any) -> tuple[list[pyoxigraph.Quad], list[str]]:
        base = self._document.base.decode()
        try:
            graph = self._contexts.inlined(graph, base)
        except Mistake as mistake:
            return [], [str(mistake)]
        quads, errors = _parse(graph, base)
        # Only the lenient parser keeps a flawed IRI for repair, but it also keeps keys that mean nothing.
        meaningless = {key for quad in quads if ":" not in (key := quad.predicate.value)}
        if meaningless:
            quads, errors = _parse(_without(graph, meaningless - set(_defined_terms(graph))), base)
        return [
            quad for quad in quads if quad.predicate.value.partition(":")[0] not in ("_", *meaningless)
        ], errors


def _dumped(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False)
    return _SURROGATE.sub(lambda found: f"\ufdd0{ord(found[0]):04x}", text).encode()


def _parse(graph: Any, base: str) -> tuple[list[pyoxigraph.Quad], list[str]]:
    quads: list[pyoxigraph.Quad] = []
    errors: list[str] = []
    try:
        parser = pyoxigraph.parse(_dumped(graph), pyoxigraph.RdfFormat.JSON_LD, base_iri=base, lenient=True)
    except ValueError as error:
        return [], [str(error)]
    while len(errors) < _MOST_ERRORS_OF_A_NODE:
        try:
            quads.extend(parser)
            break
        except SyntaxError as error:
            errors.append(f"invalid JSON-LD: {error.msg}")
    return quads, errors


def _without(value: Any, keys: set[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    if isinstance(value, dict) and "@value" not in value:
        return {key: _without(member, keys) for key, member in value.items() if key not in keys}
    return value


def _defined_terms(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for context in value.get("@context", ()):
            yield from context if isinstance(context, dict) else ()
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _defined_terms(item)


def _term(term: Any) -> bytes:
    text = term.value
    value = encoded(_DISGUISED.sub(lambda found: chr(int(found[1], 16)), text) if "\ufdd0" in text else text)
    if isinstance(term, pyoxigraph.Literal):
        language = (term.language or "") + (f"--{term.direction.value}" if term.direction else "")
        return literal(value, encoded(language), encoded(term.datatype.value))
    return blank(value) if isinstance(term, pyoxigraph.BlankNode) else iri(value)
