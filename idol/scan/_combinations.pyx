"""Turns counts by sets of classes into counts by single classes. idol.scan.schema_rows describes the keys."""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from idol.scan._counters cimport AHEAD, Counter, Counters, add_counts, compact, find_counter, number_of, reserve
from idol.scan._native cimport prefetch
from idol.scan._schema_records cimport KIND_SHIFT, Pattern, Property

import numpy as np

from idol.scan.rows import ObjectKind

cdef uint32_t BLANK = ObjectKind.BLANK

cdef enum:
    BATCH = 512


cdef struct PropertyKey:
    uint32_t class_set
    # Its rank.
    uint32_t predicate


@cython.final
cdef class Sums:
    """Adds up triples by key."""

    cdef Counters table
    cdef Counter waiting[BATCH]
    cdef Py_ssize_t waiting_count

    def __dealloc__(self):
        free(self.table.slots)

    cdef inline int add(self, uint64_t key, int64_t triples) except -1:
        self.waiting[self.waiting_count] = Counter(key, triples)
        self.waiting_count += 1
        if self.waiting_count == BATCH:
            add_counts(&self.table, self.waiting, BATCH)
            self.waiting_count = 0
        return 0

    cdef keys_and_triples(self):
        add_counts(&self.table, self.waiting, self.waiting_count)
        cdef uint64_t[:, ::1] columns = np.empty((2, compact(&self.table)), np.uint64)
        cdef Py_ssize_t i
        for i in range(columns.shape[1]):
            columns[0, i], columns[1, i] = self.table.slots[i].key, self.table.slots[i].value
        return columns.base


@cython.final
cdef class Combinations:
    """Set `n` has the terms `members[bounds[n]:bounds[n + 1]]`. Detail `d` has the set `first_detail + d`.

    `pairs` and `patterns` give a row of keys and a row of triples, or None past about `most` keys. They cover
    the pairs for which `predicate * terms + class` is from `start` to `stop`.
    """

    cdef const Property[::1] properties
    cdef const Pattern[::1] counted
    # By property, packed closely since they are read in random order.
    cdef const uint32_t[:, ::1] packed_keys
    cdef const PropertyKey* keys
    cdef const int64_t[::1] bounds
    cdef const uint32_t[::1] members, kind_ranks
    cdef uint64_t terms, predicates, first_detail

    def __init__(self, properties, patterns, bounds, members, predicate_ranks, kind_ranks, terms, first_detail):
        self.properties, self.counted, self.bounds, self.members = properties, patterns, bounds, members
        self.kind_ranks, self.terms, self.predicates, self.first_detail = kind_ranks, terms, len(predicate_ranks), first_detail
        self.packed_keys = np.stack([properties["class_set"], predicate_ranks.take(properties["predicate"])], axis=1)
        self.keys = <const PropertyKey*>&self.packed_keys[0, 0]

    def count(self):
        """The combinations of classes that `patterns` goes through in all."""
        cdef Py_ssize_t i
        cdef double combinations = 0
        for i in range(self.counted.shape[0]):
            combinations += <double>self.size(self.key_of(i).class_set) * self.size(self.object_set(i))
        return combinations

    def pairs(self, uint64_t start, uint64_t stop, Py_ssize_t most):
        cdef Sums sums = Sums()
        cdef Py_ssize_t i, member
        cdef const PropertyKey* key
        for i in range(self.properties.shape[0]):
            key = &self.keys[i]
            if self.touches(key, start, stop):
                for member in range(self.bounds[key.class_set], self.bounds[key.class_set + 1]):
                    if start <= key.predicate * self.terms + self.members[member] < stop:
                        sums.add(self.pair(member, key), self.properties[i].triples)
                if sums.table.used > most:
                    return None
        return sums.keys_and_triples()

    def patterns(self, uint64_t start, uint64_t stop, Py_ssize_t most):
        cdef Sums sums = Sums()
        cdef Py_ssize_t i, member, term, objects
        cdef const PropertyKey* key
        cdef uint64_t kind
        for i in range(self.counted.shape[0]):
            prefetch(self.key_of(min(i + AHEAD, self.counted.shape[0] - 1)))
            key, objects = self.key_of(i), self.object_set(i)
            if not self.touches(key, start, stop):
                continue
            kind = self.kind_ranks[self.counted[i].property_and_kind & (1 << KIND_SHIFT) - 1]
            for member in range(self.bounds[key.class_set], self.bounds[key.class_set + 1]):
                if start <= key.predicate * self.terms + self.members[member] < stop:
                    for term in range(self.bounds[objects], self.bounds[objects + 1]):
                        sums.add((self.pair(member, key) * 4 + kind) * self.terms + self.members[term], self.counted[i].triples)
                    if sums.table.used > most:
                        return None
        return sums.keys_and_triples()

    def values_per_subject(self, const uint64_t[::1] pairs):
        """For each of the distinct pairs: its subjects, and the least and the most values of one."""
        # The table numbers the pairs from 1.
        cdef int64_t[:, ::1] figures = np.zeros((3, pairs.shape[0] + 1), np.int64)
        cdef Counters places = Counters(NULL, 0, 0, 0)
        cdef Py_ssize_t i, member, place
        cdef const Property* property
        figures[1, :] = INT64_MAX
        reserve(&places, 2 * pairs.shape[0])
        for i in range(pairs.shape[0]):
            number_of(&places, pairs[i])
        for i in range(self.properties.shape[0]):
            property = &self.properties[i]
            for member in range(self.bounds[property.class_set], self.bounds[property.class_set + 1]):
                if place := find_counter(&places, self.pair(member, &self.keys[i])).value:
                    figures[0, place] += property.subjects
                    figures[1, place] = min(figures[1, place], property.least)
                    figures[2, place] = max(figures[2, place], property.most)
        free(places.slots)
        return figures.base[:, 1:]

    cdef inline bint touches(self, const PropertyKey* key, uint64_t start, uint64_t stop) noexcept:
        return key.predicate * self.terms < stop and start < (key.predicate + 1) * self.terms

    cdef inline uint64_t pair(self, Py_ssize_t member, const PropertyKey* key) noexcept:
        return self.members[member] * self.predicates + key.predicate

    cdef inline const PropertyKey* key_of(self, Py_ssize_t pattern) noexcept:
        return &self.keys[self.counted[pattern].property_and_kind >> KIND_SHIFT]

    cdef inline Py_ssize_t object_set(self, Py_ssize_t pattern) noexcept:
        cdef bint is_node = self.counted[pattern].property_and_kind & (1 << KIND_SHIFT) - 1 <= BLANK
        return self.counted[pattern].object + self.first_detail * (not is_node)

    cdef inline Py_ssize_t size(self, Py_ssize_t number) noexcept:
        return self.bounds[number + 1] - self.bounds[number]
