"""A distribution's identity links, kept as compressed chunks of lines with two IRIs each.

Text takes about as much room as hashes would, and lets an answer name the IRIs.
"""

import threading
from collections.abc import Iterator

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from idol.scan._identity import hash_iris
from idol.scan.arrays import Hashes, number_distinct
from idol.scan.canonical import fqdn_key, fqdn_of
from idol.scan.spool import SharedSpool
from idol.store.sections import SectionReader, SectionWriter

IDENTITY_LINK = np.dtype([("fqdn_a", "<u8"), ("hash_a", "<u8"), ("fqdn_b", "<u8"), ("hash_b", "<u8")])

_CHUNKS, _ENDS = "identities", "identities.ends"
_END = np.dtype("<i8")
_CHUNK_BYTES = 2**20


class IdentityLinks:
    """Gathers lines from any thread."""

    def __init__(self, memory: int) -> None:
        self.count = 0
        self._spool = SharedSpool(memory)
        self._ends: list[int] = []
        self._text = bytearray()
        self._lock = threading.Lock()

    def add(self, lines: bytes) -> None:
        with self._lock:
            self.count += lines.count(b"\n")
            self._text += lines
            if len(self._text) < _CHUNK_BYTES:
                return
            text, self._text = self._text, bytearray()
        self._add_chunk(text)

    def write(self, writer: SectionWriter) -> None:
        if self._text:
            self._add_chunk(self._text)
        for piece in self._spool.pieces(_CHUNK_BYTES):
            writer.append(_CHUNKS, np.frombuffer(piece, np.uint8))
        writer.append(_ENDS, np.array(sorted(self._ends), _END))

    def close(self) -> None:
        self._spool.close()

    def _add_chunk(self, text: bytearray) -> None:
        self._ends.append(self._spool.add(isal_zlib.compress(text, 1)))


def count_chunks(sections: SectionReader) -> int:
    return len(sections.array(_ENDS, _END))


def read_chunk(sections: SectionReader, number: int) -> bytes:
    start, stop = [0, *sections.array(_ENDS, _END, max(number - 1, 0), number + 1).tolist()][-2:]
    return isal_zlib.decompress(sections.array(_CHUNKS, np.uint8, start, stop).data)


def links_of(text: bytes) -> NDArray[np.void]:
    hashes, origins, offsets = hash_iris(text)
    numbers, firsts = number_distinct(origins)
    fqdns = np.array([fqdn_key(fqdn_of(_iri_at(text, at))) for at in offsets[firsts].tolist()], np.uint64)
    return np.column_stack([fqdns[numbers], hashes]).ravel().view(IDENTITY_LINK)


def iris_in(text: bytes, wanted: Hashes) -> Iterator[tuple[int, str]]:
    hashes, _, offsets = hash_iris(text)
    found = np.isin(hashes, wanted)
    for key, offset in zip(hashes[found].tolist(), offsets[found].tolist(), strict=True):
        yield key, _iri_at(text, offset)


def _iri_at(text: bytes, offset: int) -> str:
    return text[offset + 1 : text.index(b">", offset)].decode()
