"""The rows of neighbouring buckets, read together.

Every piece of a crowded FQDN needs a few rows from each holder, and a visit to a blob costs as much as
thousands of rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from idol.overlap.buckets import Bucket, split_by
from idol.overlap.index import Holdings
from idol.overlap.roster import Roster
from idol.scan.blob import HASH, Part, open_scan
from idol.scan.rows import Hashes
from idol.store.backend import Blobs

_MOST_BUCKETS = 4


def _no_hashes() -> Hashes:
    return np.empty(0, HASH)


@dataclass(frozen=True, slots=True)
class Held:
    """The rows of one part, as columns."""

    holders: NDArray[np.uint32]
    hashes: Hashes = field(default_factory=_no_hashes)
    # Only links have these two.
    bundles: Hashes = field(default_factory=_no_hashes)
    predicates: Hashes = field(default_factory=_no_hashes)


def stretches(buckets: Iterable[Bucket], workers: int) -> Iterator[list[Bucket]]:
    """Short enough to give every worker one. Their lengths are powers of two, as the plans' pieces are."""
    in_order = sorted(buckets, key=lambda bucket: (-bucket.rows, bucket.plan, bucket.piece))
    for _, same_plan in groupby(in_order, key=lambda bucket: bucket.plan):
        pieces = list(same_plan)
        length = max(1, min(_MOST_BUCKETS, len(pieces) >> (workers - 1).bit_length()))
        yield from (pieces[start : start + length] for start in range(0, len(pieces), length))


class Stretch:
    def __init__(self, blobs: Blobs, roster: Roster, buckets: Sequence[Bucket]) -> None:
        self.blobs = blobs
        self.roster = roster
        first = buckets[0]
        self._whole = replace(first, piece=first.piece // len(buckets), pieces=first.pieces // len(buckets))
        self._cuts = np.array([bucket.hash_range[0] for bucket in buckets[1:]], HASH)
        self._first_piece = first.piece
        self._spans: dict[Part, list[tuple[int, list[int], list[Hashes]]]] = {}

    def held(self, bucket: Bucket, part: Part, holdings: Holdings) -> Held:
        """`holdings` must be the same for every bucket."""
        if part not in self._spans:
            self._spans[part] = list(self._read(part, holdings))
        spans, place = self._spans[part], bucket.piece - self._first_piece
        cut = [[column[at[place] : at[place + 1]] for column in columns] for _, at, columns in spans]
        columns = [np.concatenate(pieces) for pieces in zip(*cut, strict=True)]
        holders = np.array([holder for holder, _, _ in spans], np.uint32)
        return Held(holders.repeat([len(pieces[0]) for pieces in cut]), *columns)

    def _read(self, part: Part, holdings: Holdings) -> Iterator[tuple[int, list[int], list[Hashes]]]:
        """For each span of rows: its holder, where each bucket starts and the last ends, and its columns."""
        for holder, own in split_by("holder", holdings):
            with open_scan(self.blobs, self.roster.blobs[holder]) as scan:
                for span in self._whole.spans(scan, part, own):
                    columns = [scan.hashes(part, span.start, span.stop)[span.wanted]]
                    if part is Part.LINKS:
                        numbers = scan.predicate_numbers(part, span.start, span.stop)[span.wanted]
                        columns.append(scan.bundles(span.start, span.stop)[span.wanted])
                        columns.append(scan.predicate_hashes.take(numbers))
                    # Only a plan of one FQDN has cuts, and its hashes are in order.
                    yield holder, [0, *columns[0].searchsorted(self._cuts).tolist(), len(columns[0])], columns
