"""The records of a JSON document of any size, one at a time."""

import codecs
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from idol.fetch.errors import printable
from idol.registries.base import RegistryError
from idol.registries.visit import Visit, chunks

# Portals put raw tabs and line breaks in strings.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_TWO_JSON_LINES = re.compile(r"\{[^\n]*[^\s\[{,:][ \t\r]*\n\s*\{")
_LOOKAHEAD = 2**20


@contextmanager
def open_json(visit: Visit, url: str, headers: Mapping[str, str] | None = None) -> Iterator["JsonStream"]:
    with visit.open(url, "application/json", headers) as body:
        yield JsonStream(chunks(body), visit, body.url)


class JsonStream:
    """Walks the outer objects and arrays itself, and leaves each record to the standard decoder."""

    def __init__(self, data: Iterator[bytes], visit: Visit, url: str) -> None:
        self.url = url
        # What the document holds beside its records; whole once they are all taken.
        self.envelope: dict[str, Any] = {}
        # Whether it has a list of records at all, though perhaps an empty one.
        self.has_records = False
        self._chunks = codecs.iterdecode(data, "utf-8-sig", errors="replace")
        self._visit = visit
        self._buffer = ""
        self._at = 0
        self._lines_passed = 0

    def records(self, *paths: str) -> Iterator[Any]:
        """The items of the arrays at paths such as "result.results", of a bare array, or of JSON Lines."""
        self._check_start()
        if _TWO_JSON_LINES.match(self._buffer, self._at):
            self.has_records = True
            yield from self._lines()
        elif self._peek() == "[":
            yield from self._items()
        else:
            yield from self._descend(self.envelope, paths)

    def members(self) -> Iterator[tuple[str, Any]]:
        """The keys and values of a document that is one object."""
        self._check_start()
        for key in self._keys():
            yield key, self._value()

    def _check_start(self) -> None:
        first = self._peek()
        self._fill(_LOOKAHEAD)
        if not first:
            raise RegistryError("the reply is empty")
        if first == "<":
            raise RegistryError("the reply is HTML or XML, not JSON")
        if first not in "[{":
            raise RegistryError(f"the reply is not JSON: {printable(self._buffer[self._at :], 60)}")

    def _descend(self, envelope: dict[str, Any], paths: tuple[str, ...]) -> Iterator[Any]:
        for key in self._keys():
            deeper = tuple(path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}."))
            if key in paths and self._peek() == "[":
                yield from self._items()
            elif deeper and self._peek() == "{":
                envelope[key] = {}
                yield from self._descend(envelope[key], deeper)
            else:
                envelope[key] = self._value()

    def _items(self) -> Iterator[Any]:
        self.has_records = True
        for _ in self._between("[", "]"):
            yield self._value()

    def _keys(self) -> Iterator[str]:
        for _ in self._between("{", "}"):
            key = self._value()
            self._take(":")
            yield str(key)

    def _between(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _lines(self) -> Iterator[Any]:
        while self._peek():
            while (end := self._buffer.find("\n", self._at)) < 0 and self._grow():
                pass
            end = len(self._buffer) if end < 0 else end
            try:
                yield _DECODER.decode(self._buffer[self._at : end])
            except (ValueError, RecursionError):
                self._visit.problem(f"line {self._line(self._at)} is not JSON")
            self._at = end

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                line = self._line(error.pos)
                if not self._grow():
                    raise RegistryError(f"the JSON is broken or cut short on line {line}") from error
            except (ValueError, RecursionError) as error:
                raise RegistryError(f"the JSON on line {self._line(self._at)} cannot be read") from error
            else:
                # A number near the end of the buffer may go on in the next chunk.
                length = end - self._at
                if len(self._buffer) - end > 2 or not self._fill(length + 3):
                    self._at += length
                    return value

    def _take(self, character: str) -> None:
        if self._peek() != character:
            raise RegistryError(f"the JSON is broken or cut short on line {self._line(self._at)}")
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._fill(1):
                return self._buffer[self._at : self._at + 1]

    def _grow(self) -> bool:
        held, limit = len(self._buffer) - self._at, self._visit.settings.record_bytes
        if held > limit:
            raise RegistryError(
                f"the record on line {self._line(self._at)} is broken, "
                f"or larger than harvest.record_bytes ({limit:,})"
            )
        return self._fill(2 * held + 1)

    def _fill(self, wanted: int) -> bool:
        """Read until `wanted` characters lie ahead. False if there was nothing more."""
        self._lines_passed += self._buffer.count("\n", 0, self._at)
        parts = [self._buffer[self._at :]]
        held = len(parts[0])
        while held < wanted and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            held += len(chunk)
        self._buffer, self._at = "".join(parts), 0
        return len(parts) > 1

    def _line(self, position: int) -> int:
        return self._lines_passed + self._buffer.count("\n", 0, position) + 1
