"""The pass over the distinct terms: it counts them, and writes subjects and possible links."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from idol.scan._terms import SplitTerms
from idol.scan.arrays import Hashes, scramble
from idol.scan.blob import (
    Part,
    Segments,
    predicate_number_type,
    segments_of,
    write_directory,
)
from idol.scan.canonical import iri_hash
from idol.scan.sorter import KeyRange, Sorter
from idol.scan.threads import OrderedPool
from idol.scan.vocabulary import Vocabulary
from idol.store.sections import SectionWriter


class TermPass:
    def __init__(self, vocabulary: Vocabulary, terms: Sorter, predicates: list[str]) -> None:
        self._terms = terms
        self._fqdn_keys = vocabulary.keys()
        self._predicate_hashes = np.array([iri_hash(predicate) for predicate in predicates], np.uint64)
        self.counts: Counter[str] = Counter()

    def run(self, writer: SectionWriter, threads: OrderedPool, *, range_rows: int) -> None:
        number_type = predicate_number_type(len(self._predicate_hashes))
        subject_segments, link_segments = [], []
        for batch, of_subjects, of_links in threads.map(self._batch, self._terms.key_ranges(range_rows)):
            self.counts.update(batch.counts)
            writer.append(Part.SUBJECTS, batch.subjects)
            writer.append(Part.LINKS, batch.links)
            writer.append(f"{Part.LINKS}.bundles", batch.bundles)
            writer.append(f"{Part.LINKS}.predicates", batch.predicates.astype(number_type))
            subject_segments.append(of_subjects)
            link_segments.append(of_links)
        writer.append("predicates.hashes", self._predicate_hashes)
        write_directory(writer, Part.SUBJECTS, subject_segments)
        write_directory(writer, Part.LINKS, link_segments)

    def _batch(self, key_range: KeyRange) -> tuple[SplitTerms, Segments, Segments]:
        batch = SplitTerms(self._terms.merged(key_range))
        checksums = scramble(batch.links ^ batch.bundles ^ self._predicate_hashes.take(batch.predicates))
        of_subjects = self._segments(batch.subject_groups, batch.subjects)
        return batch, of_subjects, self._segments(batch.link_groups, checksums)

    def _segments(self, groups: NDArray[np.uint32], checksums: Hashes) -> Segments:
        segments = segments_of(groups, checksums)
        segments["fqdn"] = self._fqdn_keys[segments["fqdn"]]
        return segments
