"""Compressed streams, each of which may be several members in a row."""

import bz2
import lzma
from collections.abc import Callable, Iterator
from typing import Protocol

from isal import igzip_lib

from idol.read.errors import Broken
from idol.read.source import BLOCK, Source


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /, max_length: int) -> bytes: ...


def inflate(source: Source, decompressor: Decompressor, layer: str) -> Iterator[bytes]:
    """One member. The source is left just after it."""
    drained = True
    while not decompressor.eof:
        data = source.chunk() if decompressor.needs_input else b""
        if decompressor.needs_input and not data and drained:
            source.check()
            raise Broken(f"the {layer} data is cut short")
        try:
            block = decompressor.decompress(data, BLOCK)
        except (OSError, EOFError, lzma.LZMAError, igzip_lib.error) as error:
            raise Broken(f"the {layer} data is corrupt: {error}") from error
        drained = not block
        yield block
    source.unread(decompressor.unused_data)


def members(source: Source, layer: str, decompressor: Callable[[], Decompressor]) -> Iterator[bytes]:
    while _skip_padding(source):
        yield from inflate(source, decompressor(), layer)
    source.check()


def _skip_padding(source: Source) -> bool:
    for chunk in source:
        if rest := chunk.lstrip(b"\0\r\n"):
            source.unread(rest)
            return True
    return False


def gunzip(source: Source, threads: int) -> Iterator[bytes]:
    return members(source, "gzip", lambda: igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP))


def bunzip2(source: Source, threads: int) -> Iterator[bytes]:
    return members(source, "bzip2", bz2.BZ2Decompressor)
