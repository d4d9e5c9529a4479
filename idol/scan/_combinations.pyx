"""Spells out counts by sets of classes as counts by single classes. idol.scan.schema_rows describes the rows."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc

from idol.scan._counters cimport AHEAD, Counters, find_counter, number_of, reserve
from idol.scan._native cimport Row, bit_length, prefetch
from idol.scan._schema_records cimport KIND_SHIFT, Pattern, Property

import numpy as np

from idol.scan.rows import ROW, ObjectKind

cdef uint32_t BLANK = ObjectKind.BLANK


cdef struct PropertyKey:
    uint32_t class_set
    uint32_t predicate


@cython.final
cdef class Combinations:
    """Set `n` has the terms `members[bounds[n]:bounds[n + 1]]`. Detail `d` has the set `first_detail + d`."""

    cdef const Property[::1] properties
    # The class set and the predicate's term of each property, packed closely as they are read in random order.
    cdef PropertyKey* keys
    cdef const int64_t[::1] bounds
    cdef const uint32_t[::1] members, kind_ranks
    cdef uint64_t terms, first_detail
    # So many bits of a pattern's hash are the leading ones of its tag, which lacks `tag_shift` more there.
    cdef readonly int tag_bits
    cdef int tag_shift

    def __init__(self, properties, bounds, members, const uint32_t[::1] predicate_terms, kind_ranks, uint64_t terms, uint64_t first_detail):
        self.properties, self.bounds, self.members = properties, bounds, members
        self.kind_ranks, self.terms, self.first_detail = kind_ranks, terms, first_detail
        self.keys = <PropertyKey*>malloc((self.properties.shape[0] + 1) * sizeof(PropertyKey))
        if self.keys == NULL:
            raise MemoryError()
        cdef Py_ssize_t i
        for i in range(self.properties.shape[0]):
            self.keys[i] = PropertyKey(self.properties[i].class_set, predicate_terms[self.properties[i].predicate])
        cdef int width = bit_length(len(kind_ranks) * terms)
        self.tag_bits = min(width, 64 - bit_length(terms * terms))
        self.tag_shift = width - self.tag_bits

    def __dealloc__(self):
        free(self.keys)

    def count(self, const Pattern[::1] patterns):
        """The number of rows that `patterns` would yield."""
        cdef Py_ssize_t i
        cdef double rows = 0
        for i in range(patterns.shape[0]):
            rows += <double>self.size(self.property_of(&patterns[i]).class_set) * self.size(self.object_set(&patterns[i]))
        return rows

    def patterns(self, const Pattern[::1] patterns, Py_ssize_t batch_rows):
        """Yield batches of rows, one for each class of a subject and each class or datatype of an object."""
        cdef Row[::1] rows = np.empty(batch_rows, ROW)
        cdef Py_ssize_t i, subject, term, objects, used = 0
        cdef const PropertyKey* property
        cdef uint64_t pair, kind, tag
        for i in range(patterns.shape[0]):
            prefetch(self.property_of(&patterns[min(i + AHEAD, patterns.shape[0] - 1)]))
            property, objects = self.property_of(&patterns[i]), self.object_set(&patterns[i])
            kind = self.kind_ranks[patterns[i].property_and_kind & (1 << KIND_SHIFT) - 1]
            for subject in range(self.bounds[property.class_set], self.bounds[property.class_set + 1]):
                pair = self.pair(subject, property)
                for term in range(self.bounds[objects], self.bounds[objects + 1]):
                    if used == batch_rows:
                        yield rows.base
                        rows, used = np.empty(batch_rows, ROW), 0
                    tag = kind * self.terms + self.members[term]
                    rows[used] = Row(pair << self.tag_bits | tag >> self.tag_shift, patterns[i].triples, 0, tag)
                    used += 1
        yield rows.base[:used]

    def pairs(self, Py_ssize_t batch_rows):
        """Yield batches of rows, one for each class of each property."""
        cdef Row[::1] rows = np.empty(batch_rows, ROW)
        cdef Py_ssize_t i, subject, used = 0
        cdef const Property* property
        for i in range(self.properties.shape[0]):
            property = &self.properties[i]
            for subject in range(self.bounds[property.class_set], self.bounds[property.class_set + 1]):
                if used == batch_rows:
                    yield rows.base
                    rows, used = np.empty(batch_rows, ROW), 0
                rows[used] = Row(self.pair(subject, &self.keys[i]), property.triples, 0, 0)
                used += 1
        yield rows.base[:used]

    def values_per_subject(self, const Row[::1] pairs):
        """For each of the distinct pairs: its subjects, and the least and the most values of one."""
        # The table numbers the pairs from 1.
        cdef int64_t[:, ::1] figures = np.zeros((3, pairs.shape[0] + 1), np.int64)
        cdef Counters places = Counters(NULL, 0, 0, 0)
        cdef Py_ssize_t i, subject, place
        cdef const Property* property
        figures[1, :] = 2**63 - 1
        reserve(&places, 2 * pairs.shape[0])
        for i in range(pairs.shape[0]):
            number_of(&places, pairs[i].hash)
        for i in range(self.properties.shape[0]):
            property = &self.properties[i]
            for subject in range(self.bounds[property.class_set], self.bounds[property.class_set + 1]):
                place = find_counter(&places, self.pair(subject, &self.keys[i])).value
                if place:
                    figures[0, place] += property.subjects
                    figures[1, place] = min(figures[1, place], property.least)
                    figures[2, place] = max(figures[2, place], property.most)
        free(places.slots)
        return figures.base[:, 1:]

    cdef inline uint64_t pair(self, Py_ssize_t member, const PropertyKey* property) noexcept:
        return self.members[member] * self.terms + property.predicate

    cdef inline const PropertyKey* property_of(self, const Pattern* pattern) noexcept:
        return &self.keys[pattern.property_and_kind >> KIND_SHIFT]

    cdef inline Py_ssize_t object_set(self, const Pattern* pattern) noexcept:
        return pattern.object + self.first_detail * (pattern.property_and_kind & (1 << KIND_SHIFT) - 1 > BLANK)

    cdef inline Py_ssize_t size(self, Py_ssize_t number) noexcept:
        return self.bounds[number + 1] - self.bounds[number]
