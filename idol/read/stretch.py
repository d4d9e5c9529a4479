"""A stretch of a document as N-Quads, by pyoxigraph and with no Python code run per triple."""

import pyoxigraph

from idol.read.source import BLOCK

_MOST_OUTPUT = 32 * BLOCK


class _Output:
    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self._size = 0

    def write(self, data: bytes) -> int:
        self._size += len(data)
        if self._size > _MOST_OUTPUT:
            raise OverflowError
        self.parts.append(data)
        return len(data)

    def flush(self) -> None:
        pass


def convert(quads: pyoxigraph.QuadParser) -> tuple[bytes, bool]:
    """What was written, and whether that is all: long prefixes can make it too much to hold."""
    output = _Output()
    try:
        pyoxigraph.serialize(quads, output, pyoxigraph.RdfFormat.N_QUADS)  # type: ignore[arg-type]
    except (SyntaxError, OverflowError):
        return b"".join(output.parts), False
    return b"".join(output.parts), True
