"""The pass that finds a distribution's schema, whatever the order of its triples.

Sorted by subject, the triples show each subject's classes and values. Those whose object is a node are then
sorted by object, together with a row for each typed node, which gives the object's classes.
"""

from collections.abc import Collection, Iterator
from contextlib import closing

import numpy as np

from idol.config.scan import ScanSettings
from idol.model.schema import Schema
from idol.scan._schema import SchemaCounter
from idol.scan.blob import HASH_SPACE
from idol.scan.rows import OnDuplicate, Rows, SubjectTag, join_rows, rows_of
from idol.scan.schema_rows import SchemaRows
from idol.scan.sorter import KeyRange, Sorter
from idol.scan.threads import OrderedPool
from idol.scan.vocabulary import Vocabulary

_SUBCLASS_OF = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
# A key range this many times larger than planned begins with a subject that is too large to sort at once.
_OVERSIZE = 12


class SchemaPass:
    def __init__(
        self, vocabulary: Vocabulary, settings: ScanSettings, *, memory: int, range_rows: int
    ) -> None:
        self._vocabulary = vocabulary
        self._settings = settings
        self._memory = memory
        self._range_rows = range_rows
        subclass_of = vocabulary.predicates.get(_SUBCLASS_OF, -1)
        self._counter = SchemaCounter(vocabulary.signatures(), subclass_of, settings.schema_counters)

    def run(self, subjects: Sorter, threads: OrderedPool, listed_predicates: Collection[str]) -> Schema:
        with self._sorter(OnDuplicate.ADD_VALUES) as objects:
            for _ in threads.map(objects.add, self._count_subjects(subjects, threads)):
                if self._counter.is_full:
                    return Schema(too_large=True)
            subjects.close()
            for rows in threads.map(objects.merged, objects.key_ranges(self._range_rows)):
                self._counter.add_objects(rows)
                if self._counter.is_full:
                    return Schema(too_large=True)
        return SchemaRows(self._vocabulary, self._counter, self._settings, self._memory).schema(
            listed_predicates
        )

    def _count_subjects(self, subjects: Sorter, threads: OrderedPool) -> Iterator[Rows]:
        """Yields rows for the table of objects."""
        usual: list[KeyRange] = []
        for start, stop in subjects.key_ranges(self._range_rows):
            if start and subjects.estimate((start, stop)) > _OVERSIZE * self._range_rows:
                after = (0, start[1] + 1) if start[1] + 1 < HASH_SPACE else None
                yield from self._count_large_subject(subjects, start[1], (start, after))
                usual += [(after, stop)] if after else []
            else:
                usual.append((start, stop))
        yield from map(self._counter.add_subjects, threads.map(subjects.merged, usual))

    def _count_large_subject(self, subjects: Sorter, subject: int, key_range: KeyRange) -> Iterator[Rows]:
        """Sorting its triples by object removes the repeats, and lets them be read in pieces."""
        # The first names the subject, even if it has no class.
        class_rows = [rows_of(np.array([subject], np.uint64), np.zeros(1, np.uint64), SubjectTag.NOT_CLASS)]
        with self._sorter(OnDuplicate.KEEP_ONE) as by_object:
            for part in subjects.parts(key_range):
                class_rows.append(_one_per_tag(part[part["tag"] < SubjectTag.NOT_CLASS]))
                rows = part.copy()
                rows["hash"] = part["value"]
                by_object.add(rows)
            classes = _one_per_tag(join_rows(class_rows))
            pieces = map(by_object.merged, by_object.key_ranges(self._range_rows))
            yield from self._counter.add_large_subject(classes, pieces)

    def _sorter(self, on_duplicate: OnDuplicate) -> closing[Sorter]:
        return closing(Sorter(self._vocabulary, memory=self._memory // 2, on_duplicate=on_duplicate))


def _one_per_tag(rows: Rows) -> Rows:
    return rows[np.unique(rows["tag"], return_index=True)[1]]
