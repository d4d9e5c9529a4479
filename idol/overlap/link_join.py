"""Match a bucket's objects with its subjects, and reduce the links to counts per pair of holder sets."""

from dataclasses import dataclass

import numpy as np

from idol.overlap.buckets import Bucket, split_by
from idol.overlap.holders import Sets, holder_sets, sorted_by_hash
from idol.overlap.roster import Roster
from idol.scan._sort import number_distinct
from idol.scan.blob import Part, open_scan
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


def join_links(blobs: Blobs, roster: Roster, bucket: Bucket) -> BucketLinks:
    subjects, set_of_subject, targets = _described(blobs, roster, bucket)
    holders, objects, bundles, labels = _objects(blobs, roster, bucket)
    predicate, first = number_distinct(labels)
    predicates = labels[first]

    places = np.searchsorted(subjects, objects)
    # The last place stands for all that nothing describes, whose set is empty.
    places[np.append(subjects, np.uint64(0))[places] != objects] = len(subjects)
    target = np.append(set_of_subject, len(targets))[places]
    targets = Sets(np.append(targets.sizes, 0), targets.members)

    # Equal bundles are the same triples, which the distributions of one dataset must not count twice.
    identities = objects ^ scramble(labels + bundles)
    pieces = np.split(identities, np.cumsum([rows for _, rows in holders]))
    rows = sorted_by_hash([(holder, piece) for (holder, _), piece in zip(holders, pieces, strict=False)])
    starts, origin, origins = holder_sets(rows)
    kept = rows["value"][starts].astype(np.int64)
    target, predicate, count = target[kept], predicate[kept], links_in(bundles[kept])

    combined = scramble((origin << 32 | target).view(np.uint64)) + predicate.astype(np.uint64)
    numbers, first = number_distinct(scramble(combined))
    return BucketLinks(
        origins, targets, predicates, origin[first], target[first], predicate[first], sum_by(numbers, count)
    )


def _described(blobs: Blobs, roster: Roster, bucket: Bucket) -> tuple[Hashes, Indexes, Sets]:
    """The distinct subjects in order, the number of each one's set of holders, and those sets."""
    held = []
    for holder, own in split_by("holder", bucket.holdings(blobs, Part.SUBJECTS)):
        with open_scan(blobs, roster.blobs[holder]) as scan:
            for span in bucket.spans(scan, Part.SUBJECTS, own):
                held.append((holder, scan.hashes(Part.SUBJECTS, span.start, span.stop)[span.wanted]))
    rows = sorted_by_hash(held)
    starts, numbers, sets = holder_sets(rows)
    return rows["hash"][starts], numbers, sets


def _objects(
    blobs: Blobs, roster: Roster, bucket: Bucket
) -> tuple[list[tuple[int, int]], Hashes, Hashes, Hashes]:
    """(holder, rows) in the order of the columns that follow: object, bundle and predicate's hash."""
    holders, objects, bundles, labels = [], [], [], []
    for holder, own in split_by("holder", bucket.holdings(blobs, Part.LINKS)):
        with open_scan(blobs, roster.blobs[holder]) as scan:
            for span in bucket.spans(scan, Part.LINKS, own):
                objects.append(scan.hashes(Part.LINKS, span.start, span.stop)[span.wanted])
                bundles.append(scan.bundles(span.start, span.stop)[span.wanted])
                numbers = scan.predicate_numbers(Part.LINKS, span.start, span.stop)[span.wanted]
                labels.append(scan.predicate_hashes.take(numbers))
                holders.append((holder, len(numbers)))
    return holders, np.concatenate(objects), np.concatenate(bundles), np.concatenate(labels)
