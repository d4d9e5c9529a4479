"""bzip2, a block at a time: blocks are independent, so threads can share even a single stream.

A block is given out only once its checksum is right, so a corrupt one adds no false text.
"""

import bz2
from collections.abc import Iterator

from idol.errors import IdolError
from idol.read.errors import Broken
from idol.read.source import BLOCK, Source
from idol.scan.threads import Threads

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090
_MARK_BITS, _CRC_BITS = 48, 32
# A block holds under a million symbols of at most 20 bits.
_LONGEST_BLOCK = 3 * BLOCK
# A mark may begin at any bit. These are the five bytes that it then fills, after its first.
_NEEDLES = [
    ((mark << 8 - shift).to_bytes(7)[1:6], shift, mark)
    for mark in (_BLOCK_MARK, _END_MARK)
    for shift in range(8)
]


def bunzip2(source: Source, threads: int) -> Iterator[bytes]:
    failures: list[IdolError] = []

    def blocks() -> Iterator[tuple[bytes, int, int]]:
        try:
            yield from _blocks(source)
        except IdolError as error:
            # The blocks that are being decoded come first.
            failures.append(error)

    pool = Threads(threads)
    try:
        for text in pool.map(_decoded, blocks()):
            yield from (text[start : start + 2 * BLOCK] for start in range(0, len(text), 2 * BLOCK))
    finally:
        pool.close()
    if failures:
        raise failures[0]


def _blocks(source: Source) -> Iterator[tuple[bytes, int, int]]:
    """Each as some bytes, and the bits of them at which it starts and stops."""
    data, start, mark, combined = b"", 0, 0, 0
    while chunk := source.at_least(BLOCK // 4):
        searched = len(data)
        data += chunk
        for place, found in _marks(data, searched):
            if mark == _BLOCK_MARK:
                crc = _bits(data, start + _MARK_BITS, _CRC_BITS)
                combined = (combined << 1 & 0xFFFFFFFF | combined >> 31) ^ crc
                yield data, start, place
            if found == _END_MARK:
                if combined != _bits(data, place + _MARK_BITS, _CRC_BITS):
                    raise Broken("the bzip2 data is corrupt: the checksum of a stream is wrong")
                combined = 0
            start, mark = place, found
        data, start = data[start // 8 :], start % 8
        if len(data) > _LONGEST_BLOCK:
            raise Broken("the bzip2 data is corrupt: a block has no end")
    source.check()
    if mark != _END_MARK or data[(start + _MARK_BITS + _CRC_BITS + 7) // 8 :].strip(b"\0\r\n"):
        raise Broken("the bzip2 data is cut short")


def _marks(data: bytes, searched: int) -> list[tuple[int, int]]:
    """Those that, with the checksum after them, end beyond the `searched` bytes."""
    marks = []
    for needle, shift, mark in _NEEDLES:
        at = max(searched - 11, 0)
        while (at := data.find(needle, at + 1)) >= 0:
            place = 8 * (at - 1) + shift
            is_new = 8 * searched < place + _MARK_BITS + _CRC_BITS <= 8 * len(data)
            if is_new and _bits(data, place, _MARK_BITS) == mark:
                marks.append((place, mark))
    return sorted(marks)


def _bits(data: bytes, start: int, count: int) -> int:
    stop = start + count
    return int.from_bytes(data[start // 8 : (stop + 7) // 8]) >> -stop % 8 & (1 << count) - 1


def _decoded(block: tuple[bytes, int, int]) -> bytes:
    """As a stream of its own, whose checksum is then the block's."""
    data, start, stop = block
    ending = _END_MARK << _CRC_BITS | _bits(data, start + _MARK_BITS, _CRC_BITS)
    size = stop - start + _MARK_BITS + _CRC_BITS
    stream = (_bits(data, start, stop - start) << _MARK_BITS + _CRC_BITS | ending) << -size % 8
    try:
        return bz2.decompress(b"BZh9" + stream.to_bytes((size + 7) // 8))
    except (OSError, ValueError) as error:
        raise Broken("the bzip2 data is corrupt: a block does not decode") from error
