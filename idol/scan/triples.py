"""The pass over the distinct triples: it counts them, and writes fingerprints and filters."""

from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from idol.scan.blob import HASH, Part, Segments, predicate_number_type, segments_of, write_directory
from idol.scan.filters import fill_slices, in_batches, plan_slices
from idol.scan.rows import ROLE_BITS, ROW, Hashes, Indexes, Kind, Role, Rows
from idol.scan.sorter import Sorter, Window
from idol.scan.threads import Threads
from idol.scan.vocabulary import Vocabulary
from idol.store.sections import SectionWriter


@dataclass(frozen=True, slots=True)
class _Batch:
    per_shape: Indexes
    per_group: Indexes
    blind_sum: int
    fingerprints: Hashes
    predicates: NDArray[np.unsignedinteger]
    segments: Segments


class TriplePass:
    def __init__(self, vocabulary: Vocabulary, triples: Sorter, terms: Sorter) -> None:
        self._triples = triples
        self._terms = terms
        self._fqdn_keys = vocabulary.keys()
        self.shapes = shapes = vocabulary.shapes()
        self.predicates = sorted(vocabulary.predicates)
        in_order = np.argsort([vocabulary.predicates[predicate] for predicate in self.predicates])
        self._predicate = in_order.astype(predicate_number_type(len(in_order)))[shapes.predicate]
        self._ground = shapes.ground
        self._link = shapes.ground & (shapes.kind == Kind.IRI)
        self._object_group = shapes.object_group
        self._link_tag = self._predicate.astype(np.uint32) << ROLE_BITS | np.uint32(Role.LINK)

        self.per_shape = np.zeros(len(self._ground), np.int64)
        self.per_group = np.zeros(len(self._fqdn_keys), np.int64)
        self.ground_triples = self.filter_bytes = self.ground_sum = self.blind_sum = 0

    def run(self, writer: SectionWriter, threads: Threads, *, window_rows: int, memory: int) -> None:
        # A filter is sized by its FQDN's count, which is known only at the end: keep the keys till then.
        with SpooledTemporaryFile(memory, prefix="idol-") as keys:
            segments = []
            for batch in threads.map(self._batch, self._triples.windows(window_rows)):
                self.per_shape += batch.per_shape
                self.per_group += batch.per_group
                self.blind_sum += batch.blind_sum
                writer.append(Part.TRIPLES, batch.fingerprints)
                writer.append(f"{Part.TRIPLES}.predicates", batch.predicates)
                keys.write(batch.fingerprints.data)
                segments.append(batch.segments)
            self._triples.close()
            directory = write_directory(writer, Part.TRIPLES, segments)
            self.ground_triples = int(directory["count"].sum())
            self.ground_sum = int(directory["checksum"].sum())
            keys.seek(0)
            self._write_filters(writer, threads, directory, keys)

    def _batch(self, window: Window) -> _Batch:
        rows = self._triples.merged(window)
        shapes = rows["tag"].astype(np.intp)
        per_shape = np.bincount(shapes, minlength=len(self.per_shape))
        per_group = np.bincount(rows["group"], minlength=len(self.per_group))
        self._add_links(rows.compress(self._link[shapes]))
        blind_sum = 0
        if per_shape[~self._ground].any():
            ground = self._ground[shapes]
            blind_sum = int(rows["value"][~ground].sum())
            rows, shapes = rows.compress(ground), shapes[ground]
        fingerprints = np.ascontiguousarray(rows["hash"])
        segments = segments_of(self._fqdn_keys[rows["group"]], fingerprints)
        return _Batch(per_shape, per_group, blind_sum, fingerprints, self._predicate[shapes], segments)

    def _add_links(self, triples: Rows) -> None:
        if len(triples):
            shapes = triples["tag"].astype(np.intp)
            links = np.empty(len(triples), ROW)
            links["hash"] = triples["value"]
            links["value"] = triples["hash"] | np.uint64(1)
            links["group"] = self._object_group[shapes]
            links["tag"] = self._link_tag[shapes]
            self._terms.add(links)

    def _write_filters(
        self, writer: SectionWriter, threads: Threads, directory: Segments, keys: IO[bytes]
    ) -> None:
        slices = plan_slices(directory["fqdn"], directory["count"])
        with_keys = ((batch, keys.read(batch["keys"].sum() * HASH.itemsize)) for batch in in_batches(slices))
        for bits in threads.map(lambda work: fill_slices(work[0], np.frombuffer(work[1], HASH)), with_keys):
            writer.append("filters", bits)
        writer.append("filters.directory", slices)
        self.filter_bytes = int(slices["size"].sum())
