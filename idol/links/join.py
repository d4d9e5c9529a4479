"""Match a bucket's objects with its subjects, and reduce the links to counts per pair of holder sets."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idol.overlap.bucket_reader import BucketRangeReader, HeldRows
from idol.overlap.buckets import Bucket
from idol.overlap.distribution_index import DistributionIndex
from idol.overlap.holders import Sets, holder_sets, unite
from idol.scan.arrays import Hashes, Indexes, number_distinct, pair_hashes, places_among, scramble, sum_by
from idol.scan.blob import Part
from idol.scan.rows import links_in
from idol.store.backend import Blobs
from idol.store.sections import read_sections, write_sections

_COLUMNS = ("origin", "target", "predicate", "count", "at_hubs")


@dataclass(frozen=True, slots=True)
class BucketLinks:
    """`count[i]` links with `predicates[predicate[i]]`, which exactly the distributions of
    `origins[origin[i]]` hold, to objects that those of `targets[target[i]]` describe, if any.
    """

    origins: Sets
    targets: Sets
    # Hashes; 0 for links that lead to no other dataset.
    predicates: Hashes
    origin: Indexes
    target: Indexes
    predicate: Indexes
    count: Indexes
    # Of `count`, those in a hub's bundle, some of which another bundle may have too.
    at_hubs: Indexes

    @classmethod
    def find(cls, reader: BucketRangeReader, bucket: Bucket) -> Self:
        subjects, links = (
            reader.held(bucket, part, reader.holdings(part)) for part in (Part.SUBJECTS, Part.LINKS)
        )
        # Equal bundles are the same triples, which the distributions of one dataset must not count twice.
        kept, origin, origins = holder_sets(links.holders, links.identities)
        objects, predicates = links.hashes.take(kept), links.labels.take(kept)
        counts = links_in(links.values.take(kept))
        at_hubs = _at_hubs(objects, predicates, counts)
        target, targets = _describers(subjects, objects)
        # Only links between datasets are told apart by predicate, and the others are often most.
        dataset_signatures = reader.index.dataset_signatures
        is_internal = (
            _common(dataset_signatures, origins, otherwise=1)[origin]
            == _common(dataset_signatures, targets, otherwise=2)[target]
        )
        predicates *= ~is_internal & (target != len(targets) - 1)
        return cls._added_up(origins, targets, origin, target, predicates, counts, at_hubs)

    def patched(self, taken: Self, added: Self, renumbered: Indexes) -> Self:
        origins, origin = unite(
            self.origins.renumbered(renumbered), taken.origins.renumbered(renumbered), added.origins
        )
        targets, target = unite(
            self.targets.renumbered(renumbered), taken.targets.renumbered(renumbered), added.targets
        )
        terms = self, taken, added
        return self._added_up(
            origins,
            targets,
            np.concatenate([numbers[term.origin] for numbers, term in zip(origin, terms, strict=True)]),
            np.concatenate([numbers[term.target] for numbers, term in zip(target, terms, strict=True)]),
            np.concatenate([term.predicates[term.predicate] for term in terms]),
            np.concatenate([self.count, -taken.count, added.count]),
            np.concatenate([self.at_hubs, -taken.at_hubs, added.at_hubs]),
        )

    @classmethod
    def _added_up(
        cls,
        origins: Sets,
        targets: Sets,
        origin: Indexes,
        target: Indexes,
        predicates: Hashes,
        counts: Indexes,
        at_hubs: Indexes,
    ) -> Self:
        numbers, example = number_distinct(pair_hashes(origin, target) + predicates)
        counts = sum_by(numbers, counts)
        left = counts != 0
        example, counts, at_hubs = example[left], counts[left], sum_by(numbers, at_hubs)[left]
        origins, origin = origins.used(origin[example])
        targets, target = targets.used(target[example])
        predicate, first = number_distinct(predicates[example])
        return cls(origins, targets, predicates[example[first]], origin, target, predicate, counts, at_hubs)

    def save(self, blobs: Blobs, index: DistributionIndex, name: str) -> None:
        with write_sections(blobs, name) as writer:
            self.origins.save(writer, "origins", index)
            self.targets.save(writer, "targets", index)
            writer.append("predicates", self.predicates)
            for column in _COLUMNS:
                writer.write_narrow(column, getattr(self, column))

    @classmethod
    def load(cls, blobs: Blobs, index: DistributionIndex, name: str) -> Self:
        with read_sections(blobs, name) as sections:
            return cls(
                Sets.load(sections, "origins", index),
                Sets.load(sections, "targets", index),
                sections.array("predicates", np.uint64),
                *map(sections.narrow, _COLUMNS),
            )


def _common(values: Hashes, sets: Sets, *, otherwise: int) -> Hashes:
    """For each set, the value that all its members have."""
    common = np.full(len(sets), otherwise, np.uint64)
    filled = np.flatnonzero(sets.sizes)
    least, most = (
        each.reduceat(values[sets.members], sets.starts[filled]) for each in (np.minimum, np.maximum)
    )
    common[filled[least == most]] = least[least == most]
    return common


def _at_hubs(objects: Hashes, predicates: Hashes, counts: Indexes) -> Indexes:
    """Of distinct bundles: the count of each that is a hub's, and not alone with its object and predicate."""
    at_hubs = np.zeros_like(counts)
    hubs = np.flatnonzero(counts > 1)
    if len(hubs):
        # By their low bits, the few rows that may have a hub's object.
        near = np.flatnonzero(
            np.isin(objects.astype(np.uint16), objects[hubs].astype(np.uint16), kind="table")
        )
        numbers, _ = number_distinct(objects[near] + scramble(predicates[near]))
        in_company = near[(np.bincount(numbers)[numbers] > 1) & (counts[near] > 1)]
        at_hubs[in_company] = counts[in_company]
    return at_hubs


def _describers(subjects: HeldRows, objects: Hashes) -> tuple[Indexes, Sets]:
    """For each object the number of the set that describes it, and those sets. The last one is empty."""
    kept, numbers, sets = holder_sets(subjects.holders, subjects.hashes)
    places = places_among(subjects.hashes.take(kept), objects)
    return np.append(numbers, len(sets))[places], Sets(np.append(sets.sizes, 0), sets.members)
