"""The rows of neighbouring buckets, read together from packs and scans."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from idol.errors import LostBlob
from idol.overlap.buckets import Bucket, Span, holding_identities
from idol.overlap.distribution_index import DistributionIndex
from idol.overlap.fqdn_index import Holdings, split_by
from idol.overlap.packs import Columns, Pack, further_columns, open_pack
from idol.scan.arrays import Hashes, Indexes, places_among, scramble
from idol.scan.blob import HASH, Part, ScanBlob, open_scan
from idol.store.backend import Blobs

_MOST_FILTER_BITS = 24


def _no_hashes() -> Hashes:
    return np.empty(0, HASH)


@dataclass(frozen=True, slots=True)
class HeldRows:
    """The rows of one part, as columns."""

    holders: NDArray[np.uint32]
    hashes: Hashes = field(default_factory=_no_hashes)
    # For a link: its bundle, and the hash of its predicate. For one end of an identity link: the hash of the
    # other end, and 1 if that is the object.
    values: Hashes = field(default_factory=_no_hashes)
    labels: Hashes = field(default_factory=_no_hashes)

    @property
    def identities(self) -> Hashes:
        """Equal where holders have the same row."""
        return self.hashes ^ scramble(self.labels + self.values) if len(self.values) else self.hashes


def bucket_ranges(buckets: Iterable[Bucket], workers: int, most: int) -> Iterator[list[Bucket]]:
    """Runs of neighbouring buckets, short enough to give every worker one. Lengths are powers of two."""
    in_order = sorted(buckets, key=lambda bucket: (-bucket.rows, bucket.plan, bucket.piece))
    for _, same_plan in groupby(in_order, key=lambda bucket: bucket.plan):
        pieces = list(same_plan)
        length = max(1, min(most, len(pieces) >> (workers - 1).bit_length()))
        yield from (pieces[start : start + length] for start in range(0, len(pieces), length))


class HashFilter:
    """A small Bloom filter: passes the given hashes, and about one in a thousand others."""

    def __init__(self, hashes: Hashes) -> None:
        # Two small tables stay in the cache where one large one would not.
        self._tables = np.zeros((2, 2 ** min((32 * len(hashes)).bit_length(), _MOST_FILTER_BITS)), bool)
        for number, table in enumerate(self._tables):
            table[self._places(hashes, number)] = True
        # Cache of filtered rows, by what was read. The old and the new bucket read mostly the same.
        self.passed: dict[object, Any] = {}

    def passing(self, hashes: Hashes) -> Indexes:
        likely = np.flatnonzero(self._tables[0].take(self._places(hashes, 0)))
        return likely.compress(self._tables[1].take(self._places(hashes[likely], 1)))

    def _places(self, hashes: Hashes, table: int) -> Indexes:
        bits = hashes.view(np.int64) >> _MOST_FILTER_BITS if table else hashes.view(np.int64)
        return np.asarray(bits & self._tables.shape[1] - 1)


class BucketRangeReader:
    def __init__(
        self,
        blobs: Blobs,
        index: DistributionIndex,
        buckets: Sequence[Bucket],
        packs: Sequence[Pack] = (),
        hash_filter: HashFilter | None = None,
    ) -> None:
        self.blobs = blobs
        self.index = index
        self.buckets = buckets
        self.packs = packs
        self._whole = buckets[0].widened(len(buckets))
        self._holdings: dict[Part, Holdings] = {}
        # By part and piece: what was read and not yet asked for.
        self._waiting: dict[Part, dict[int, list[Columns]]] = {}
        self._hash_filter = hash_filter

    def through(self, hash_filter: HashFilter) -> "BucketRangeReader":
        return BucketRangeReader(self.blobs, self.index, self.buckets, self.packs, hash_filter)

    def holdings(self, part: Part) -> Holdings:
        if part not in self._holdings:
            self._holdings[part] = self._whole.holdings(self.blobs, part)
        return self._holdings[part]

    def held(self, bucket: Bucket, part: Part, holdings: Holdings) -> HeldRows:
        """One bucket's rows. `holdings` must be the same for every bucket."""
        if bucket.piece not in self._waiting.get(part, ()):
            self._waiting[part] = self._read(part, holdings)
        return _joined(self._waiting[part].pop(bucket.piece))

    def all_held(self, part: Part, holdings: Holdings) -> HeldRows:
        """Of a few holdings, from their scans."""
        return _joined(list(self._from_scans(part, holdings)))

    def _read(self, part: Part, holdings: Holdings) -> dict[int, list[Columns]]:
        found: dict[int, list[Columns]] = {bucket.piece: [] for bucket in self.buckets}
        unread = np.ones(len(holdings), bool)
        identities = holding_identities(self.index, self._whole.parts, holdings)
        for pack in self.packs:
            if pack.part is part and unread.any():
                # A commit frees the packs, and a call may come later than that.
                with suppress(LostBlob):
                    unread[self._from_pack(pack, identities, holdings, found)] = False
        # Only a plan of one FQDN has several buckets, and its hashes are in order.
        cuts = np.array([bucket.hash_range[0] for bucket in self.buckets[1:]], np.uint64)
        for columns in self._from_scans(part, holdings[unread]):
            bounds = pairwise([0, *columns[1].searchsorted(cuts).tolist(), None])
            for pieces, (start, stop) in zip(found.values(), bounds, strict=True):
                pieces.append([column[start:stop] for column in columns])
        return found

    def _from_pack(
        self, pack: Pack, identities: Hashes, holdings: Holdings, found: dict[int, list[Columns]]
    ) -> Indexes:
        """Add its rows of these holdings to `found`. Returns the places of the holdings that it has."""
        known = self._hash_filter.passed if self._hash_filter else {}
        if pack not in known:
            with open_pack(self.blobs, pack) as opened:
                known[pack] = opened.identities, [self._filtered(opened.rows(piece)) for piece in found]
        packed, by_piece = known[pack]
        places = places_among(identities, packed)
        is_wanted = places < len(holdings)
        holders = np.append(holdings["holder"], 0)[places].astype(np.uint32)
        for pieces, columns in zip(found.values(), by_piece, strict=True):
            if not is_wanted.all():
                columns = [column[is_wanted[columns[0]]] for column in columns]
            pieces.append([holders.take(columns[0]), *columns[1:]])
        return places[is_wanted]

    def _filtered(self, columns: Columns) -> Columns:
        if not self._hash_filter:
            return columns
        passed = self._hash_filter.passing(columns[1])
        return [column[passed] for column in columns]

    def _from_scans(self, part: Part, holdings: Holdings) -> Iterator[Columns]:
        for holder, own in split_by(holdings["holder"], holdings):
            known = self._hash_filter.passed if self._hash_filter else {}
            key = self._whole.blob_of(self.index, part, holder), part, own["start"].tobytes()
            if key not in known:
                with open_scan(self.blobs, key[0]) as scan:
                    known[key] = [
                        self._columns(scan, part, span) for span in self._whole.spans(scan, part, own)
                    ]
            for columns in known[key]:
                yield [np.full(len(columns[0]), holder, np.uint32), *columns]

    def _columns(self, scan: ScanBlob, part: Part, span: Span) -> Columns:
        hashes, wanted = scan.hashes(part, span.start, span.stop), span.wanted
        if self._hash_filter:
            passed = self._hash_filter.passing(hashes[wanted])
            wanted = passed if isinstance(wanted, slice) else wanted[passed]
        return [hashes[wanted], *further_columns(scan, part, replace(span, wanted=wanted))]


def _joined(pieces: list[Columns]) -> HeldRows:
    if not pieces:
        return HeldRows(np.empty(0, np.uint32))
    return HeldRows(*map(np.concatenate, zip(*pieces, strict=True)))
