"""Bring the last analysis's buckets up to date, where only a few of their rows came or went.

A bucket's result is a sum over its hashes. So the new one is the former one, less what the touched hashes
gave then, plus what they give now. Other hashes may count as touched too: their two terms cancel.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from idol.errors import LostBlob, StoreError
from idol.job import Context
from idol.overlap.bucket_reader import BucketRangeReader, HashFilter
from idol.overlap.buckets import Bucket, holding_identities
from idol.overlap.distribution_index import DistributionIndex, load_index
from idol.overlap.fqdn_index import Holdings
from idol.scan.arrays import Hashes, Indexes, number_distinct, places_among
from idol.scan.blob import Part
from idol.store.backend import Blobs

# Where the holders that changed have more of the rows than this, starting afresh is as cheap.
_MOST_CHANGED = 1 / 8
# Every task opens the scans that changed, old and new, while a fresh start reads only packs.
_MOST_OPENED = 256


class BucketResult(Protocol):
    """Of one bucket."""

    @classmethod
    def find(cls, reader: BucketRangeReader, bucket: Bucket) -> Self: ...

    @classmethod
    def load(cls, blobs: Blobs, index: DistributionIndex, name: str) -> Self: ...

    def save(self, blobs: Blobs, index: DistributionIndex, name: str) -> None: ...

    def patched(self, taken: Self, added: Self, renumbered: Indexes) -> Self:
        """`self` and `taken` number distributions by the former index, from which `renumbered` leads."""


R = TypeVar("R", bound=BucketResult)


def saved_result(context: Context, kind: type[R], index: DistributionIndex, bucket: Bucket) -> R | None:
    """None if it must be computed: it is new or damaged, or the run has --reread, which trusts none."""
    if not context.settings.network.reread:
        with suppress(LostBlob):
            return kind.load(context.store.blobs, index, bucket.sets_blob)
    return None


def patch(
    context: Context,
    kind: type[BucketResult],
    now: BucketRangeReader,
    formers: Sequence[Bucket],
) -> None:
    """Save the results of the reader's buckets, from those of `formers`. The rest are computed afresh."""
    blobs, index, buckets = now.blobs, now.index, now.buckets
    if blobs.exists(buckets[-1].sets_blob):
        return
    # A former scan may have been lost or reclaimed.
    with suppress(StoreError):
        former_index = load_index(blobs, formers[0].folder)
        if any(each.roster != former_index.stamp for each in formers):
            return
        before = BucketRangeReader(blobs, former_index, formers, now.packs)
        if (touched := _touched(before, now)) is None:
            return
        hash_filter = HashFilter(touched)
        now, before = now.through(hash_filter), before.through(hash_filter)
        # Distributions that have left share one number, and their counts cancel.
        renumbered = places_among(index.key_hashes, former_index.key_hashes)
        for bucket, former in zip(buckets, formers, strict=True):
            result = kind.load(blobs, former_index, former.sets_blob)
            result = result.patched(kind.find(before, former), kind.find(now, bucket), renumbered)
            result.save(blobs, index, bucket.sets_blob)
            context.count("buckets_patched", 1)


def _touched(*readers: BucketRangeReader) -> Hashes | None:
    """The hashes of the rows that only one of the two has; None if finding them does not pay."""
    parts = readers[0].buckets[0].parts
    holdings = {part: [reader.holdings(part) for reader in readers] for part in parts}
    changed = {part: _changed(readers, parts, both) for part, both in holdings.items()}
    if _rows(changed) > _MOST_CHANGED * _rows(holdings):
        return None
    if readers[0].packs and sum(len(own) for both in changed.values() for own in both) > _MOST_OPENED:
        return None
    touched = []
    for part, both in changed.items():
        held = [reader.all_held(part, own) for reader, own in zip(readers, both, strict=True)]
        identities = [
            each.identities + reader.index.identities(parts)[each.holders]
            for reader, each in zip(readers, held, strict=True)
        ]
        touched.append(np.concatenate([each.hashes for each in held])[_is_single(identities)])
    return np.concatenate(touched)


def _changed(
    readers: Sequence[BucketRangeReader], parts: Sequence[Part], both: list[Holdings]
) -> list[Holdings]:
    identities = [
        holding_identities(reader.index, parts, own) for reader, own in zip(readers, both, strict=True)
    ]
    single = np.split(_is_single(identities), [len(both[0])])
    return [own[chosen] for own, chosen in zip(both, single, strict=True)]


def _is_single(identities: list[Hashes]) -> NDArray[np.bool_]:
    numbers, _ = number_distinct(np.concatenate(identities))
    return np.asarray(np.bincount(numbers)[numbers] == 1)


def _rows(holdings: dict[Part, list[Holdings]]) -> int:
    return sum(int(own["count"].sum()) for both in holdings.values() for own in both)
