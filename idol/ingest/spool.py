"""Bytes set aside for a short while: in memory if they are few, else in a temporary file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from tempfile import SpooledTemporaryFile

from idol.fetch.body import CHUNK_BYTES, Body, Stream
from idol.fetch.errors import FetchError

_IN_MEMORY = 2**18


class Spool:
    def __init__(self) -> None:
        self.size = 0

    def __enter__(self) -> "Spool":
        self._file = SpooledTemporaryFile(_IN_MEMORY, prefix="idol-")
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, data: bytes) -> None:
        self._file.seek(self.size)
        self.size += self._file.write(data)

    def chunks(self, start: int, stop: int) -> Iterator[bytes]:
        for offset in range(start, stop, CHUNK_BYTES):
            self._file.seek(offset)
            yield self._file.read(min(CHUNK_BYTES, stop - offset))

    def read_ahead(self, bodies: Iterator[Body], wants_more: Callable[[int], bool]) -> Iterator[Body]:
        """The same bodies, with bytes at hand until `wants_more`, which is told their number, says no."""
        ready = []
        for body in bodies:
            start = self.size
            is_whole = self._take(body.stream, wants_more)
            chunks = chain(self.chunks(start, self.size), body.stream.chunks())
            ready.append(replace(body, stream=Stream(chunks)))
            if not is_whole:
                return chain(ready, bodies)
        return iter(ready)

    def _take(self, stream: Stream, wants_more: Callable[[int], bool]) -> bool:
        try:
            for chunk in stream.chunks():
                self.append(chunk)
                if not wants_more(self.size):
                    return False
        except FetchError:
            # The stream raises it again, to the reader, after the bytes that did come.
            pass
        return True
