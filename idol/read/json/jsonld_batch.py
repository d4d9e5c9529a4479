"""Collects JSON-LD values that stand in one place, and writes their triples and errors to the document."""

from contextlib import suppress
from typing import NamedTuple

from idol.read._fast_path import count_newlines
from idol.read.document import Document, is_valid
from idol.read.errors import LimitExceeded, StatementError
from idol.read.json.jsonld_enclosure import Enclosure
from idol.read.json.jsonld_triples import Terms, plain_triples, triples_and_errors
from idol.read.json.reader import JsonReader, dumped
from idol.read.json.text import JsonText
from idol.read.stream import BLOCK
from idol.read.terms import DROPPED, encoded, iri

BATCH_MEMORY = 16 * BLOCK


class _Part(NamedTuple):
    text: JsonText
    key: str | None
    # If not, its text is as the author wrote it, and may be invalid.
    is_decoded: bool

    @property
    def data(self) -> bytes:
        return self.text.data if self.key is None else b"%s:%s" % (dumped(self.key), self.text.data)


class Batch:
    def __init__(self, reader: JsonReader, document: Document) -> None:
        self._json = reader
        self._document = document
        self._around: Enclosure | None = None
        self._parts: list[_Part] = []
        self._memory = 0.0
        self._may_stream = True
        self._errors_to_locate = document.settings.problems_kept

    def check_memory(self, memory: float, what: str = "a JSON-LD list or value is too large to hold") -> None:
        if memory > max(self._document.settings.document_bytes, BATCH_MEMORY):
            raise LimitExceeded(self._document.settings, "document_bytes", what)

    def add(
        self, around: Enclosure, text: JsonText, key: str | None, memory: float, *, is_decoded: bool = False
    ) -> None:
        self._memory += memory
        if self._memory > BATCH_MEMORY or (around is not self._around and around != self._around):
            self.check_memory(memory)
            self.convert()
            self._around, self._memory = around, memory
        self._parts.append(_Part(text, key, is_decoded))

    def convert(self) -> None:
        around, parts, self._parts = self._around, self._parts, []
        if not (around and parts):
            return
        lines = plain_triples(around.document(part.data for part in parts), self._document.base.decode())
        if lines is not None:
            self._write(around, lines, parts[0].text.line if len(parts) == 1 else 0)
        elif decoded := [it for part in parts if (it := self._decoded(around, part))]:
            self._convert_with_care(around, decoded, self._known(around))

    def write_plain(self, around: Enclosure, items: JsonText) -> bool:
        """Convert some items of an array at once. Return False, with nothing written, if any needs care."""
        limit = min(BATCH_MEMORY, self._document.settings.document_bytes)
        if items.extent.needs_decoding or around.memory_for(items, None) > limit or items.extent.names_graph:
            return False
        text, base, lines = around.document([items.data]), self._document.base.decode(), None
        # Streaming is twice as fast. It refuses keys out of order, and only scopes make their order matter.
        if self._may_stream and around.is_top and not around.context.has_scopes:
            lines = plain_triples(text, base, streaming=True)
            self._may_stream = lines is not None
        if lines is None and (lines := plain_triples(text, base)) is None:
            return False
        self.convert()
        self._write(around, lines, 0)
        return True

    def _known(self, around: Enclosure) -> list[Terms]:
        """These are written once, with the members that identify the nodes around the batch."""
        return [] if around.is_top else self._triples(around, [])[0]

    def _write(self, around: Enclosure, lines: bytes, line: int) -> None:
        for triple in self._known(around):
            lines = (b"\n" + lines).replace(b"\n%s %s %s .\n" % triple, b"\n", 1)[1:]
        self._document.write(lines, [line] * count_newlines(lines))

    def _decoded(self, around: Enclosure, part: _Part) -> _Part | None:
        if part.is_decoded:
            return part
        try:
            text, _ = around.context.prepared(self._json.decode(part.text), part.key, part.text.line)
        except StatementError as error:
            self._document.error(str(error), part.text.line)
            return None
        return _Part(text, part.key, True) if text else None

    def _convert_with_care(self, around: Enclosure, parts: list[_Part], known: list[Terms]) -> None:
        """A batch with errors is bisected to locate and isolate them."""
        triples, errors = self._triples(around, parts)
        for triple in known:
            with suppress(ValueError):
                triples.remove(triple)
        has_invalid_terms = self._errors_to_locate > 0 and not all(
            is_valid(b"%s %s %s ." % it) for it in triples
        )
        blames_parts = errors and errors != self._triples(around, [])[1]
        if len(parts) > 1 and (blames_parts or has_invalid_terms):
            self._convert_with_care(around, parts[: len(parts) // 2], known)
            self._convert_with_care(around, parts[len(parts) // 2 :], known)
            return
        self._errors_to_locate -= has_invalid_terms
        line = parts[0].text.line if len(parts) == 1 else 0
        for error in errors:
            self._document.error(error, line, parts[0].data if line else b"")
        for triple in triples:
            subject, predicate, object_ = (self._prefixed(around, term, line) for term in triple)
            self._document.add(subject, predicate, object_, line)

    def _triples(self, around: Enclosure, parts: list[_Part]) -> tuple[list[Terms], list[str]]:
        return triples_and_errors(around.document(part.data for part in parts), self._document.base.decode())

    def _prefixed(self, around: Enclosure, term: bytes, line: int) -> bytes:
        if not term.startswith(b"<:") or not isinstance(around.context.empty_prefix, str):
            return term
        if not self._document.try_repair("the empty prefix, which JSON-LD forbids, was used", line, term):
            return DROPPED
        return iri(encoded(around.context.empty_prefix))[:-1] + term[2:]
