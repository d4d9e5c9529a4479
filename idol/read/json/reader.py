"""Decodes the values of a JSON document one at a time, so that a slip costs only its value."""

import json
import re
from typing import Any, Final

from idol.read.document import Document
from idol.read.encoding import CP1252_FALLBACK
from idol.read.errors import CorruptInput, LimitExceeded, StatementError
from idol.read.json._extent import Extent
from idol.read.json.scanner import JsonScanner
from idol.read.json.text import IN_MEMORY, JsonSpool, JsonText
from idol.read.repairs import NOT_UTF_8, ODD_SPACE, UNKNOWN_ESCAPE
from idol.read.stream import BLOCK, ByteStream
from idol.read.terms import UNICODE_SPACE
from idol.read.window import Window

# Stands for an invalid value whose error has been logged.
LOST: Final = object()

_REST_OF_LINE = re.compile(rb"[^\n]*+")
_IGNORED = re.compile(rb"(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))|%s|" % UNICODE_SPACE, re.DOTALL)
# A \u that goes on with a digit is a damaged escape, and what it stood for is in doubt.
_BACKSLASH = re.compile(r"""(\\(?:["\\/bfnrt]|u[0-9A-Fa-f]))|\\(')|\\""")
_STRAY = re.compile(rb'(?:,[ \t]*+(?![\s/])|(?="))[^,:{}\[\]\n]++(?=\s*+[,}])')
_MAX_STRAY_BYTES = 2**12
_CONTROL = re.compile(r"[\0-\x1f]")


class BrokenJson(CorruptInput):
    """Nothing after this point can be trusted to belong where it stands."""

    def __init__(self, detail: str, line: int, snippet: bytes) -> None:
        super().__init__(f"the JSON cannot be read from line {line} on: {detail}")
        self.detail, self.line, self.snippet = detail, line, snippet


class JsonReader(JsonScanner):
    def __init__(
        self, window: Window, document: Document, spool: JsonSpool, start: int | None = None
    ) -> None:
        """`start` is where the window's text is in the spool, if it comes from there."""
        super().__init__(window)
        self._document = document
        self._spool = spool
        self._start = start

    def inside(self, text: JsonText) -> "JsonReader":
        window = Window(ByteStream(text.chunks()), text.line)
        window.fill()
        return JsonReader(window, self._document, self._spool, text.start if text.spool else None)

    def check_depth(self, depth: int) -> None:
        self._document.check_depth(depth)

    def on_repair(self, repair: str) -> None:
        self._document.try_repair(repair, self.line, self.window.snippet(self.window.pos))

    def syntax_error(self, message: str) -> CorruptInput:
        if not self.window.fill():
            self.window.source.raise_if_failed()
        found = "" if self.window.fill() else " but found the end"
        return BrokenJson(message + found, self.line, self.window.snippet(self.window.pos))

    def peek(self) -> bytes:
        while (byte := super().peek()) and byte in b"/\xc2\xe2\xe3":
            self.window.fill(BLOCK // 16)
            line, found = self.line, self.window.match(_IGNORED, BLOCK)
            if not (found and found[0]):
                break
            self._document.try_repair(
                "a comment was passed over" if found["comment"] else ODD_SPACE, line, found[0]
            )
        return byte

    def key(self) -> Any:
        return self.decode(self._next_text())

    def value(self) -> Any:
        return self.decode(self.text())

    def text(self) -> JsonText | None:
        """Consume the next value. If it is missing, or more follows that is no value, return None."""
        if self.peek() in (b",", b"]", b"}") and self._closers:
            self._document.error(
                "invalid JSON: a value is missing", self.line, self.window.snippet(self.window.pos)
            )
            return None
        text = self._next_text()
        if not self._closers or (self.peek() in b',]}"[{' and not self._stray_text()):
            return text
        line, snippet = self.line, self.window.snippet(self.window.pos)
        while (stray := self._stray_text()) or self.peek() not in (b",", b"]", b"}"):
            if stray:
                self.window.pos = stray.end()
            # What is skipped must not be a member, which might tell what the others are about.
            elif self.peek() == b":":
                raise self.syntax_error("expected `,` or a closing bracket")
            else:
                self._next_text()
        self._document.error("invalid JSON: other text follows a value", line, snippet)
        return None

    def peek_objects(self, size: int) -> JsonText | None:
        """Return the next items of an array as one text, if two or more objects fit in `size` bytes."""
        window, extent = self.window, Extent()
        window.compact()
        window.fill(size)
        end, count = extent.advance_objects(window.data, window.pos, window.pos + size)
        if count < 2 or len(self._closers) + extent.max_depth > self._document.settings.syntax_depth:
            return None
        return JsonText(window.data[window.pos : end], end - window.pos, self.line, extent)

    def _stray_text(self) -> re.Match[bytes] | None:
        """Match what follows a member's value and can be no member, as in `1,5` or `"a "b", c"`."""
        if self._closers[-1] != b"}" or self.peek() not in b',"':
            return None
        self.window.fill(_MAX_STRAY_BYTES)
        return _STRAY.match(self.window.data, self.window.pos, self.window.pos + _MAX_STRAY_BYTES)

    def _next_text(self) -> JsonText:
        window, spool, limit = self.window, self._spool, self._document.settings.document_bytes
        window.compact()
        line, extent, held, size = self.line, Extent(), [], 0
        start = spool.size if self._start is None else self._start + window.offset
        first = window.data[window.pos : window.pos + 1]
        for part in self.value_parts(extent, limit):
            held.append(part)
            size += len(part)
            if size > IN_MEMORY:
                if self._start is None:
                    spool.write(b"".join(held))
                held.clear()
        if extent.is_complete:
            if size > IN_MEMORY:
                return JsonText(first, size, line, extent, spool, start)
            return JsonText(b"".join(held), size, line, extent)
        if size and not window.exhausted:
            raise LimitExceeded(
                self._document.settings, "document_bytes", "a JSON string is too large to hold"
            )
        raise self.syntax_error("expected a value, or the rest of one,")

    def rest_of_line(self) -> JsonText | None:
        """Consume a line of JSON Lines, whole or not. Return None if it is not meant as one value."""
        window = self.window
        window.compact()
        start, line = window.pos, self.line
        found = window.match(_REST_OF_LINE, IN_MEMORY)
        data = found[0].rstrip() if found else b""
        text = JsonText.of(data, line)
        if data[-1:] in b"{[,:" or (text.extent.is_complete and data[text.size :].lstrip().startswith(b"{")):
            window.pos = start
            return None
        self.check_depth(text.extent.max_depth)
        text.data, text.size = data, len(data)
        return text

    def decode(self, text: JsonText | None) -> Any:
        """Return the value, with LOST for each invalid part of it."""
        try:
            return self._decoded(text)
        except BrokenJson as error:
            self.report(error)
            return LOST

    def report(self, error: BrokenJson) -> None:
        """Log an error that ends only the value that holds it."""
        self._document.error(f"invalid JSON: {error.detail}", error.line, error.snippet)

    def _decoded(self, text: JsonText | None) -> Any:
        if text is None:
            return LOST
        if text.size > self._document.settings.document_bytes:
            raise LimitExceeded(
                self._document.settings, "document_bytes", "a JSON value is too large to hold"
            )
        data = b"".join(text.chunks())
        try:
            return _DECODER.decode(data.decode())
        except ValueError:
            return self.inside(text)._piecemeal() if data[:1] in b"[{" else self._repaired(data, text.line)

    def _piecemeal(self) -> Any:
        value: Any
        if self.peek() == b"[":
            value = [self._decoded(self.text()) for _ in self.items()]
        else:
            value = _object([(key, self._decoded(self.text())) for key in self.object_keys()])
        if self.peek():
            raise self.syntax_error("other text follows a value")
        return value

    def _repaired(self, data: bytes, line: int) -> Any:
        text = data.decode(errors=CP1252_FALLBACK)
        escaped = _BACKSLASH.sub(lambda found: found[1] or found[2] or "\\\\", text)
        repairs = {
            NOT_UTF_8: text.encode() != data,
            UNKNOWN_ESCAPE: escaped != text,
            "a line break or other control character in a string was kept": _CONTROL.search(text),
        }
        try:
            value = _LENIENT_DECODER.decode(escaped)
            self._document.repair(
                "; ".join(repair for repair, applies in repairs.items() if applies), line, data
            )
        except StatementError as error:
            self._document.error(str(error), line, data)
        except ValueError:
            shown = f"`{text[:40]}` is no value"
            problem = "a string holds a stray quote or a bad escape" if text.startswith('"') else shown
            self._document.error(f"invalid JSON: {problem}", line, data)
        else:
            return value
        return LOST


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def has_lost(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_lost, value.values() if isinstance(value, dict) else value))
    return value is LOST


def dumped(value: Any) -> bytes:
    """A lone surrogate stays an escape."""
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def add_member(members: dict[str, Any], key: str, value: Any) -> None:
    """Add a member to an object. A repeated property keeps both values."""
    is_repeated = key in members and members[key] != value and (key == "@type" or not key.startswith("@"))
    members[key] = as_list(members[key]) + as_list(value) if is_repeated else value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        members = {}
        for key, value in pairs:
            add_member(members, key, value)
    return members


def _finite(text: str) -> float:
    if not abs(number := float(text)) < float("inf"):
        raise ValueError(text)
    return number


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite)
_LENIENT_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
