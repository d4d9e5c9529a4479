"""Streams JSON-LD in batches of values. A node that is too large for one batch is taken apart."""

import re
from collections.abc import Iterable
from typing import Any

from idol.read._fast_path import count_newlines
from idol.read.document import Document
from idol.read.errors import CorruptInput, StatementError
from idol.read.json.jsonld_batch import BATCH_MEMORY, Batch
from idol.read.json.jsonld_contexts import RemoteContexts
from idol.read.json.jsonld_enclosure import Enclosure
from idol.read.json.jsonld_terms import MAP, PROPERTY, ActiveContext
from idol.read.json.reader import LOST, BrokenJson, JsonReader, add_member, has_lost
from idol.read.json.scanner import STRING
from idol.read.json.text import JsonSpool, JsonText
from idol.read.window import Window

_GRAPH_OBJECT = re.compile(rb'\{\s*(?:"@id"\s*:\s*%s\s*,\s*)?"@graph"' % STRING)
_IDENTIFYING = {"@id", "@type"}
# The memory that a member takes while it waits for the end of its object, besides its text.
_BYTES_PER_MEMBER = 1500
# So much of an array is first tried as a whole.
_OBJECTS_BYTES = 2**17

Member = tuple[str, JsonText | None]


def read_json_ld(window: Window, document: Document, contexts: RemoteContexts) -> None:
    with JsonSpool() as spool:
        top = Enclosure.top(ActiveContext([], document, contexts))
        _JsonLdReader(JsonReader(window, document, spool), document).read(top)


class _JsonLdReader:
    def __init__(self, reader: JsonReader, document: Document) -> None:
        self._json = reader
        self._document = document
        self._batch = Batch(reader, document)

    def read(self, top: Enclosure) -> None:
        reader = self._json
        # After a one-line document, assume JSON Lines, where an error costs only its line.
        is_line_delimited = False
        try:
            while opening := reader.peek():
                line = reader.line
                if is_line_delimited and opening == b"{" and (text := reader.rest_of_line()):
                    self._add_decoded(top, reader.decode(text), line)
                elif opening in b"[{":
                    (self._array if opening == b"[" else self._object)(reader, top)
                    is_line_delimited = reader.line == line
                else:
                    raise reader.syntax_error("text follows the document")
        except StatementError as error:
            # Every node depends on the context.
            raise CorruptInput(str(error)) from None
        finally:
            self._batch.convert()

    def _array(self, reader: JsonReader, around: Enclosure) -> None:
        window = reader.window
        one_by_one_until = 0
        for _ in reader.items():
            if window.offset >= one_by_one_until:
                objects = reader.peek_objects(_OBJECTS_BYTES)
                if objects and self._batch.write_plain(around, objects):
                    window.advance(window.pos + objects.size, count_newlines(objects.data))
                    continue
                one_by_one_until = window.offset + _OBJECTS_BYTES
            window.fill(1024)
            if around.is_top and _GRAPH_OBJECT.match(window.data, window.pos):
                self._object(reader, around)
            else:
                self._add(around, reader.text())

    def _object(self, reader: JsonReader, around: Enclosure, *, must_split: bool = False) -> None:
        """A top-level @graph after its @context is streamed. Any other member waits for the object's end."""
        line, held = reader.line, 0
        node: dict[str, Any] = {}
        members: list[Member] = []
        context = around.context
        for key in reader.object_keys():
            if key == "@context":
                node[key] = reader.value()
                context = around.context.extended(node[key])
            elif key == "@graph" and around.is_top and node and reader.peek() == b"[":
                self._array(reader, Enclosure.top(context))
            else:
                members.append((key, text := reader.text()))
                held += _BYTES_PER_MEMBER + len(key) + (len(text.data) if text else 0)
                self._batch.check_memory(held, "a JSON-LD object has too many members")
        if around.is_top:
            node, around = {}, Enclosure.top(context)
            for key, text in members:
                if key == "@graph" and text:
                    self._split(around, text)
            members = [member for member in members if member[0] != "@graph"]
        memory = sum(around.memory_for(text, key) for key, text in members if text)
        if (must_split or memory > BATCH_MEMORY) and self._split_node(around, context, node, members, line):
            return
        self._batch.check_memory(memory)
        self._add_decoded(around, self._decoded(node, members), line, may_split=not must_split)

    def _split_node(
        self,
        around: Enclosure,
        context: ActiveContext,
        node: dict[str, Any],
        members: list[Member],
        line: int,
    ) -> bool:
        """Convert a node's members apart from one another. Return False if the object is no node."""
        roles = {key: context.roles(key) for key, _ in members}
        if not node and list(roles.values()) == [{"@set"}]:
            for _, text in members:
                self._add(around, text)
            return True
        if any(
            it & {"@value", "@list", "@set"} or (it & _IDENTIFYING and len(it) > 1) for it in roles.values()
        ):
            return False
        identity = self._decoded(node, [member for member in members if roles[member[0]] & _IDENTIFYING])
        if {"@id"} not in roles.values():
            identity["@id"] = self._document.new_blank_node().decode()
        identity = around.context.without_lost(identity)
        if identity is not LOST:
            self._add_decoded(around, dict(identity), line, may_split=False)
            inside = around.node(around.context.inlined(identity), context)
            for key, text in members:
                if not roles[key] & _IDENTIFYING:
                    self._add(inside, text, key)
        return True

    def _decoded(self, node: dict[str, Any], members: Iterable[Member]) -> dict[str, Any]:
        node = dict(node)
        for key, text in members:
            add_member(node, key, self._json.decode(text))
        return node

    def _add(
        self, around: Enclosure, text: JsonText | None, key: str | None = None, *, may_split: bool = True
    ) -> None:
        """Add an item of an array, or with `key` a member of an object."""
        if text is None:
            return
        memory = around.memory_for(text, key)
        if may_split and (text.spool or memory > BATCH_MEMORY):
            self._split(around, text, key)
        elif text.spool or text.extent.needs_decoding or text.size > self._document.settings.document_bytes:
            self._batch.check_memory(memory)
            self._add_decoded(around, self._json.decode(text), text.line, key, may_split=may_split)
        else:
            self._batch.add(around, text, key, memory)

    def _add_decoded(
        self, around: Enclosure, value: Any, line: int, key: str | None = None, *, may_split: bool = True
    ) -> None:
        try:
            if around.is_top and isinstance(value, dict) and not has_lost(value.get("@context", LOST)):
                around = Enclosure.top(around.context.extended(value.pop("@context")))
            text, growth = around.context.prepared(value, key, line)
        except StatementError as error:
            self._document.error(str(error), line)
            return
        if text is None or (around.is_top and not value):
            return
        memory = around.memory_for(text, key, growth)
        if may_split and memory > BATCH_MEMORY:
            self._split(around, text, key)
        else:
            self._batch.add(around, text, key, memory, is_decoded=True)

    def _split(self, around: Enclosure, text: JsonText, key: str | None = None) -> None:
        """Add the parts of a value one by one, if they mean the same apart."""
        bracket, roles = text.data[:1], {PROPERTY} if key is None else around.context.roles(key)
        reader = self._json.inside(text)
        try:
            if bracket in b"[{" and roles in ({PROPERTY}, {"@graph"}, {"@included"}):
                inside = around if key is None else around.member(key, b"[")
                if bracket == b"[":
                    self._array(reader, inside)
                else:
                    self._object(reader, inside, must_split=True)
            elif bracket == b"{" and key and roles in ({MAP}, {"@reverse"}, {"@nest"}):
                inside = around.member(key, b"{")
                for name in reader.object_keys():
                    self._add(inside, reader.text(), name, may_split=roles != {MAP})
            else:
                self._add(around, text, key, may_split=False)
        except BrokenJson as error:
            self._json.report(error)
        except StatementError as error:
            self._document.error(str(error), text.line)
