"""Undoing a Content-Encoding."""

import zlib
from collections.abc import Iterator

from isal import isal_zlib

from idol.fetch.body import CHUNK_BYTES, Stream
from idol.fetch.errors import FetchError

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP = 16 + zlib.MAX_WBITS


def decoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """Servers name encodings that they did not apply, or a character set: such a body passes as it is."""
    # Any layer under the last is a container like any other, and the reader unpacks it within its limits.
    name = encoding.rpartition(",")[2].strip().removeprefix("x-")
    return _inflated(Stream(chunks), name) if name in ("gzip", "deflate") else chunks


def _inflated(stream: Stream, name: str) -> Iterator[bytes]:
    start = stream.peek(2)
    chunks = stream.chunks()
    if start == _GZIP_MAGIC:
        window = _GZIP
    elif name == "deflate" and len(start) == 2:
        has_header = start[0] & 0x0F == 8 and int.from_bytes(start) % 31 == 0
        window = zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS
    else:
        yield from chunks
        return
    inflater = isal_zlib.decompressobj(window)
    try:
        for chunk in chunks:
            while True:
                if inflater.eof:
                    if not (chunk := chunk.lstrip(b"\0\r\n")):
                        break
                    if chunk[0] != _GZIP_MAGIC[0]:
                        # Caches append a comment to the encoded body, and browsers pass over it.
                        return
                    inflater = isal_zlib.decompressobj(window)
                data = inflater.decompress(chunk, CHUNK_BYTES)
                yield data
                chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                if not chunk and len(data) < CHUNK_BYTES:
                    break
    except isal_zlib.error as error:  # type: ignore[misc]  # its stub is wrong
        raise FetchError(f"the Content-Encoding ({name}) is corrupt", passing=True) from error
    if not inflater.eof:
        raise FetchError(f"the Content-Encoding ({name}) is cut short", passing=True)
