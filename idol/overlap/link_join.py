"""Match a bucket's objects with its subjects, and reduce the links to counts per pair of holder sets."""

from dataclasses import dataclass

import numpy as np

from idol.overlap.buckets import Bucket
from idol.overlap.holders import Sets, holder_sets, places_among, sorted_by_hash
from idol.overlap.roster import Roster
from idol.overlap.stretch import Held, Stretch
from idol.scan._sort import number_distinct
from idol.scan.blob import Part
from idol.scan.rows import Hashes, Indexes, links_in, scramble, sum_by
from idol.store.backend import Blobs
from idol.store.sections import read_sections, write_sections

_COLUMNS = ("origin", "target", "predicate", "count")


@dataclass(frozen=True, slots=True)
class BucketLinks:
    """`count[i]` links with `predicates[predicate[i]]`, which exactly the distributions of
    `origins[origin[i]]` hold, to objects that those of `targets[target[i]]` describe, if any.
    """

    origins: Sets
    targets: Sets
    # Hashes.
    predicates: Hashes
    origin: Indexes
    target: Indexes
    predicate: Indexes
    count: Indexes

    def save(self, blobs: Blobs, roster: Roster, name: str) -> None:
        with write_sections(blobs, name) as writer:
            self.origins.save(writer, "origins", roster)
            self.targets.save(writer, "targets", roster)
            writer.append("predicates", self.predicates)
            for column in _COLUMNS:
                writer.write_narrow(column, getattr(self, column))

    @classmethod
    def load(cls, blobs: Blobs, roster: Roster, name: str) -> "BucketLinks":
        with read_sections(blobs, name) as sections:
            return cls(
                Sets.load(sections, "origins", roster),
                Sets.load(sections, "targets", roster),
                sections.array("predicates", np.uint64),
                *map(sections.narrow, _COLUMNS),
            )


def join_links(stretch: Stretch, bucket: Bucket) -> BucketLinks:
    described, links = (
        stretch.held(bucket, part, bucket.holdings(stretch.blobs, part))
        for part in (Part.SUBJECTS, Part.LINKS)
    )
    # Equal bundles are the same triples, which the distributions of one dataset must not count twice.
    rows = sorted_by_hash(links.holders, links.hashes ^ scramble(links.predicates + links.bundles))
    starts, origin, origins = holder_sets(rows)
    kept = rows["value"][starts].astype(np.int64)
    target, targets = _describers(described, links.hashes[kept])
    labels = links.predicates[kept]

    numbers, first = number_distinct(scramble((origin << 32 | target).view(np.uint64)) + labels)
    predicate, example = number_distinct(labels[first])
    counts = sum_by(numbers, links_in(links.bundles[kept]))
    return BucketLinks(
        origins, targets, labels[first[example]], origin[first], target[first], predicate, counts
    )


def _describers(subjects: Held, objects: Hashes) -> tuple[Indexes, Sets]:
    """For each object the number of the set that describes it, and those sets. The last one is empty."""
    rows = sorted_by_hash(subjects.holders, subjects.hashes)
    starts, numbers, sets = holder_sets(rows)
    places = places_among(rows["hash"][starts], objects)
    return np.append(numbers, len(sets))[places], Sets(np.append(sets.sizes, 0), sets.members)
