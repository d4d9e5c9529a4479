"""The two plans that find a bucket's shared triples. They give the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from idol.overlap.bucket_reader import BucketRangeReader
from idol.overlap.buckets import Bucket
from idol.overlap.distribution_index import DistributionIndex
from idol.overlap.fqdn_index import Holdings, split_by
from idol.overlap.holders import Sets, count_shared, unite
from idol.scan.arrays import Hashes, Indexes, lengths_of_runs, starts_of_runs, sum_by
from idol.scan.blob import Part, open_scan
from idol.store.backend import Blobs
from idol.store.sections import read_sections, write_sections

# What cross-lookup costs, in units of one merged fingerprint; docs/performance.md has the measurement.
_COST_OF_A_PAIR = 4000
_COST_OF_A_PROBE = 2
# For each key of the larger side, whose filter and fingerprints are read for every pair.
_COST_OF_A_READ = 0.45


@dataclass(frozen=True, slots=True)
class SharedTriples:
    """Each set of two or more holders, and how many of a bucket's triples or entities exactly they hold."""

    sets: Sets
    counts: Indexes

    @classmethod
    def find(cls, reader: BucketRangeReader, bucket: Bucket, plan: str = "merge") -> Self:
        """Only ground triples have filters, so any other part must be merged."""
        (part,) = bucket.parts
        holdings = reader.holdings(part)
        if plan == "auto":
            probed = cross_lookup_is_cheaper(holdings, bucket.pieces)
        else:
            probed = np.full(len(holdings), plan == "bloom")
        merged = reader.held(bucket, part, holdings[~probed])
        if not probed.any():
            return cls(*count_shared(merged.holders, merged.hashes))
        holders, hashes = [merged.holders], [merged.hashes]
        for fqdn, same_fqdn in split_by(holdings["fqdn"][probed], holdings[probed]):
            for holder, found in _cross_lookup(reader, bucket, fqdn, same_fqdn):
                holders.append(np.full(len(found), holder, np.uint32))
                hashes.append(found)
        return cls(*count_shared(np.concatenate(holders), np.concatenate(hashes)))

    @classmethod
    def load(cls, blobs: Blobs, index: DistributionIndex, name: str) -> Self:
        with read_sections(blobs, name) as sections:
            return cls(Sets.load(sections, "sets", index), sections.narrow("counts"))

    def save(self, blobs: Blobs, index: DistributionIndex, name: str) -> None:
        with write_sections(blobs, name) as writer:
            self.sets.save(writer, "sets", index)
            writer.write_narrow("counts", self.counts)

    def patched(self, taken: Self, added: Self, renumbered: Indexes) -> Self:
        sets, numbers = unite(self.sets.renumbered(renumbered), taken.sets.renumbered(renumbered), added.sets)
        counts = sum_by(np.concatenate(numbers), np.concatenate([self.counts, -taken.counts, added.counts]))
        left = np.flatnonzero(counts)
        return type(self)(sets.select(left), counts[left])


def _cross_lookup(
    reader: BucketRangeReader, bucket: Bucket, fqdn: int, holdings: Holdings
) -> Iterator[tuple[int, Hashes]]:
    """Only the fingerprints that pass a larger holder's filter, and prove to be there."""
    by_size = holdings[np.argsort(holdings["count"], kind="stable")]
    smaller: list[tuple[int, Hashes, np.ndarray]] = []
    for holder, start, count in by_size[["holder", "start", "count"]].tolist():
        with open_scan(reader.blobs, reader.index.blobs[holder]) as scan:
            bloom = scan.filter(fqdn)
            for _, keys, found in smaller:
                # Skip keys already matched: the holder that matched them probes them against this filter.
                hits = np.flatnonzero(bloom.may_hold(keys) & ~found)
                confirmed = hits[scan.holds(Part.TRIPLES, start, start + count, keys[hits])]
                found[confirmed] = True
                yield holder, keys[confirmed]
            if len(smaller) + 1 < len(by_size):
                keys = scan.hashes(Part.TRIPLES, *bucket.span(scan, Part.TRIPLES, start, count))
                smaller.append((holder, keys, np.zeros(len(keys), bool)))
    yield from ((holder, keys[found]) for holder, keys, found in smaller)


def cross_lookup_is_cheaper(holdings: Holdings, pieces: int) -> np.ndarray:
    """For each holding, by the cost of its FQDN. A key is probed once for each larger holder."""
    starts = starts_of_runs(holdings["fqdn"])
    holders = lengths_of_runs(starts, len(holdings))
    keys = holdings["count"][np.lexsort((-holdings["count"], holdings["fqdn"]))] / pieces
    larger = np.arange(len(holdings)) - np.repeat(starts, holders)
    smaller = np.repeat(holders, holders) - 1 - larger
    costs = larger * (_COST_OF_A_PAIR + _COST_OF_A_PROBE * keys) + smaller * _COST_OF_A_READ * keys
    return np.repeat(np.add.reduceat(costs, starts) < np.add.reduceat(keys, starts), holders)
