"""The two plans that find a bucket's shared triples. They give the same answer."""

from collections.abc import Iterator
from contextlib import AbstractContextManager

import numpy as np

from idol.overlap.buckets import Bucket, split_by
from idol.overlap.holders import Sets, count_shared
from idol.overlap.index import Holdings
from idol.overlap.roster import Roster
from idol.scan.blob import Part, ScanBlob, open_scan
from idol.scan.rows import Hashes, Indexes, lengths_of_runs, starts_of_runs
from idol.store.backend import Blobs

# What cross-lookup costs, in units of one merged fingerprint; docs/performance.md has the measurement.
_COST_OF_A_PAIR = 4000
_COST_OF_A_PROBE = 0.75

Held = Iterator[tuple[int, Hashes]]


class Comparison:
    def __init__(self, blobs: Blobs, roster: Roster, bucket: Bucket) -> None:
        self._blobs = blobs
        self._roster = roster
        self._bucket = bucket

    def shared_triples(self, plan: str) -> tuple[Sets, Indexes]:
        """Each set of two or more holders, and how many triples exactly they hold."""
        holdings = self._bucket.holdings(self._blobs, Part.TRIPLES)
        if plan == "auto":
            probed = cross_lookup_is_cheaper(holdings, self._bucket.pieces)
        else:
            probed = np.full(len(holdings), plan == "bloom")
        held = list(self._merge(holdings[~probed]))
        for fqdn, holders in split_by("fqdn", holdings[probed]):
            held += self._cross_lookup(fqdn, holders)
        return count_shared(held)

    def _merge(self, holdings: Holdings) -> Held:
        """Every fingerprint of every holder."""
        for holder, own in split_by("holder", holdings):
            with self._open(holder) as scan:
                for span in self._bucket.spans(scan, Part.TRIPLES, own):
                    yield holder, scan.hashes(Part.TRIPLES, span.start, span.stop)[span.wanted]

    def _cross_lookup(self, fqdn: int, holdings: Holdings) -> Held:
        """Only the fingerprints that pass a larger holder's filter, and prove to be there."""
        by_size = holdings[np.argsort(holdings["count"], kind="stable")][
            ["holder", "start", "count"]
        ].tolist()
        smaller: list[tuple[int, Hashes, np.ndarray]] = []
        for holder, start, count in by_size:
            with self._open(holder) as scan:
                bloom = scan.filter(fqdn)
                for _, keys, found in smaller:
                    # A key that a holder before this one has is probed for as that holder's.
                    hits = np.flatnonzero(bloom.may_hold(keys) & ~found)
                    confirmed = hits[scan.holds(Part.TRIPLES, start, start + count, keys[hits])]
                    found[confirmed] = True
                    yield holder, keys[confirmed]
                if len(smaller) + 1 < len(by_size):
                    keys = scan.hashes(Part.TRIPLES, *self._bucket.span(scan, Part.TRIPLES, start, count))
                    smaller.append((holder, keys, np.zeros(len(keys), bool)))
        yield from ((holder, keys[found]) for holder, keys, found in smaller)

    def _open(self, holder: int) -> AbstractContextManager[ScanBlob]:
        return open_scan(self._blobs, self._roster.blobs[holder])


def cross_lookup_is_cheaper(holdings: Holdings, pieces: int) -> np.ndarray:
    """For each holding, by the cost of its FQDN. A key is probed once for each larger holder."""
    starts = starts_of_runs(holdings["fqdn"])
    holders = lengths_of_runs(starts, len(holdings))
    keys = holdings["count"][np.lexsort((-holdings["count"], holdings["fqdn"]))] / pieces
    larger = np.arange(len(holdings)) - np.repeat(starts, holders)
    cost = np.add.reduceat(larger * (_COST_OF_A_PAIR + _COST_OF_A_PROBE * keys), starts)
    return np.repeat(cost < np.add.reduceat(keys, starts), holders)
