"""Counts the schema by sets of classes, in two passes over sorted rows. idol.scan.schema drives them."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from idol.scan._buffer cimport Buffer, append, extend
from idol.scan._counters cimport AHEAD, Counter, Counters, add_counts, compact, mix, number_of, prefetch_counter, reserve
from idol.scan._native cimport Row, bit_length, prefetch
from idol.scan._schema_records cimport KIND_SHIFT, Property

import numpy as np

from idol.scan.rows import ROW, ObjectKind, SubjectTag
from idol.scan.vocabulary import DETAIL_BITS, OVERFLOW_FLAG

cdef uint32_t DETAIL_SHIFT = DETAIL_BITS, OVERFLOW = OVERFLOW_FLAG
cdef uint32_t OUTLINK = SubjectTag.OUTLINK, NOT_CLASS = SubjectTag.NOT_CLASS
cdef uint8_t IRI = ObjectKind.IRI, BLANK = ObjectKind.BLANK

cdef enum:
    # Triples are counted this many at a time, a table after another, so that their cache misses overlap.
    BATCH = 512
    # The least size of the table that finds a subject's repeated triples.
    SEEN_BITS = 10


cdef struct ClassSet:
    int64_t instances
    # Its detail numbers follow those of the set before it in `members`.
    int64_t size

# A distinct triple that waits to be counted.
cdef struct Statement:
    uint64_t subject
    uint64_t object
    # `class set << 32 | predicate`.
    uint64_t property
    uint32_t detail
    uint32_t tag


CLASS_SET = np.dtype([("instances", "i8"), ("size", "i8")])
PROPERTY = np.dtype([("predicate", "u4"), ("class_set", "u4")] + [(name, "u8" if name == "subject" else "i8") for name in "subjects triples least most subject values".split()])
PATTERN = np.dtype([("object", "u4"), ("property_and_kind", "u4"), ("triples", "i8")])
OUTLINK_COUNT = np.dtype([("detail", "u4"), ("predicate", "u4"), ("triples", "i8")])


@cython.final
cdef class SchemaCounter:
    """It `is_full` at more than `limit` records."""

    cdef Counters set_numbers, property_numbers, patterns, outlinks
    cdef Buffer class_sets, members, properties, subclass_edges
    cdef Buffer seen
    cdef Statement waiting[BATCH]
    cdef Py_ssize_t waiting_count
    # Where the next row for the table of objects goes.
    cdef Row* object_rows
    cdef const int64_t[::1] overflow
    cdef const uint8_t[::1] kinds
    cdef int64_t subclass_predicate, limit

    def __init__(self, signatures, int64_t subclass_predicate, int64_t limit):
        self.overflow, self.kinds = signatures.overflow, signatures.kind
        self.subclass_predicate, self.limit = subclass_predicate, limit
        # The empty set is number 0.
        self.class_set(0)

    def __dealloc__(self):
        free(self.set_numbers.slots)
        free(self.property_numbers.slots)
        free(self.patterns.slots)
        free(self.outlinks.slots)
        free(self.class_sets.data)
        free(self.members.data)
        free(self.properties.data)
        free(self.subclass_edges.data)
        free(self.seen.data)

    @property
    def is_full(self):
        records = self.set_numbers.used + self.property_numbers.used + self.patterns.used + self.outlinks.used
        return records + (self.members.used + self.subclass_edges.used) // sizeof(Counter) > self.limit

    def add_subjects(self, const Row[::1] rows):
        """Count sorted rows of the table of subjects, and return rows for the table of objects."""
        cdef Row[::1] objects = np.empty(2 * rows.shape[0] + 1, ROW), distinct = np.empty(rows.shape[0] + 1, ROW)
        cdef Py_ssize_t count, start = 0
        self.object_rows = &objects[0]
        self.seen.used = 0
        with nogil:
            while start < rows.shape[0]:
                count = 1
                while start + count < rows.shape[0] and rows[start + count].hash == rows[start].hash:
                    count += 1
                start += count
                count = self.copy_distinct(&rows[0], start - count, start, &distinct[0])
                self.add_triples(distinct[0].hash, self.add_classes(&distinct[0], count), &distinct[0], count)
            self.count_waiting()
        return objects.base[:self.object_rows - &objects[0]]

    def add_large_subject(self, const Row[::1] class_rows, pieces):
        """The same for one subject. No triple is twice in the rows of its classes, nor in all its pieces."""
        cdef Row[::1] objects = np.empty(1, ROW)
        cdef const Row[::1] rows
        self.object_rows = &objects[0]
        cdef uint64_t class_set = self.add_classes(&class_rows[0], class_rows.shape[0])
        yield objects.base[:self.object_rows - &objects[0]]
        for rows in pieces:
            objects = np.empty(rows.shape[0] + 1, ROW)
            self.object_rows = &objects[0]
            self.add_triples(class_rows[0].hash, class_set, &rows[0], rows.shape[0])
            self.count_waiting()
            yield objects.base[:self.object_rows - &objects[0]]

    def add_objects(self, const Row[::1] rows):
        """Count sorted rows of the table of objects. A node's class set has the tag 0, so it comes first."""
        cdef Counter counts[BATCH]
        cdef Py_ssize_t i, count = 0
        cdef uint64_t typed_node = 0, class_set = 0
        with nogil:
            for i in range(rows.shape[0]):
                typed_node = rows[i].hash if rows[i].tag == 0 else typed_node
                class_set = rows[i].value if rows[i].tag == 0 else class_set
                counts[count] = Counter(<uint64_t>(rows[i].tag - 1) << 32 | class_set * (rows[i].hash == typed_node), rows[i].value)
                count += rows[i].tag != 0
                if count == BATCH or i + 1 == rows.shape[0]:
                    add_counts(&self.patterns, counts, count)
                    count = 0

    def tables(self):
        """Class sets, their members, properties, patterns, outlinks, and (subclass, superclass) hashes.

        The arrays are views of this counter's memory. Nothing can be added afterwards.
        """
        cdef Property* properties = <Property*>self.properties.data
        cdef Py_ssize_t i
        for i in range(self.property_numbers.used):
            end_subject(&properties[i], True)
        return (
            view_of(self.class_sets.data, self.class_sets.used, CLASS_SET),
            view_of(self.members.data, self.members.used, np.uint32),
            view_of(self.properties.data, self.property_numbers.used * sizeof(Property), PROPERTY),
            view_of(self.patterns.slots, compact(&self.patterns) * sizeof(Counter), PATTERN),
            view_of(self.outlinks.slots, compact(&self.outlinks) * sizeof(Counter), OUTLINK_COUNT),
            view_of(self.subclass_edges.data, self.subclass_edges.used, np.uint64).reshape(-1, 2),
        )

    cdef inline Py_ssize_t copy_distinct(self, const Row* rows, uint32_t start, uint32_t stop, Row* distinct) except -1 nogil:
        """Of one subject's rows. Return the number of the distinct ones."""
        cdef int bits = max(<int>SEEN_BITS, bit_length(stop - start) + 1)
        cdef Py_ssize_t missing = (sizeof(uint32_t) << bits) - self.seen.used, count = 0
        if missing > 0:
            memset(extend(&self.seen, missing), 0, missing)
        # A slot holds a row's index plus one. Those of earlier subjects count as free.
        cdef uint32_t* slots = <uint32_t*>self.seen.data
        cdef uint32_t i, slot
        for i in range(start, stop):
            slot = mix(rows[i].value + rows[i].tag) >> 64 - bits
            while slots[slot] > start and not (rows[slots[slot] - 1].value == rows[i].value and rows[slots[slot] - 1].tag == rows[i].tag):
                slot = slot + 1 & (1LL << bits) - 1
            distinct[count] = rows[i]
            count += slots[slot] <= start
            slots[slot] = i + 1
        return count

    cdef inline Py_ssize_t add_classes(self, const Row* rows, Py_ssize_t count) except -1 nogil:
        """From the distinct rows of a subject. Return the number of its class set."""
        cdef Py_ssize_t i, known = self.set_numbers.used
        cdef uint64_t key = 0
        cdef uint32_t detail
        for i in range(count):
            key += rows[i].value * (rows[i].tag < OUTLINK)
        cdef Py_ssize_t number = self.class_set(key)
        cdef ClassSet* class_set = <ClassSet*>self.class_sets.data + number
        class_set.instances += 1
        if number == known:
            for i in range(count):
                if rows[i].tag < OUTLINK:
                    detail = <uint32_t>self.unpack(rows[i].tag)
                    append(&self.members, &detail, sizeof(detail))
                    class_set.size += 1
        self.object_rows[0] = Row(rows[0].hash, number, 0, 0)
        self.object_rows += number != 0
        return number

    cdef inline Py_ssize_t class_set(self, uint64_t key) except -1 nogil:
        cdef Py_ssize_t known = self.set_numbers.used
        reserve(&self.set_numbers, 1)
        cdef Py_ssize_t number = number_of(&self.set_numbers, key)
        if number == known:
            (<ClassSet*>extend(&self.class_sets, sizeof(ClassSet)))[0] = ClassSet(0, 0)
        return number

    cdef inline int add_triples(self, uint64_t subject, uint64_t class_set, const Row* rows, Py_ssize_t count) except -1 nogil:
        cdef uint64_t signature
        cdef Py_ssize_t i
        for i in range(count):
            signature = self.unpack(rows[i].tag)
            self.waiting[self.waiting_count] = Statement(subject, rows[i].value, class_set << 32 | signature >> 32, <uint32_t>signature, rows[i].tag)
            self.waiting_count += 1
            if self.waiting_count == BATCH:
                self.count_waiting()
        return 0

    cdef int count_waiting(self) except -1 nogil:
        cdef uint32_t numbers[BATCH]
        self.count_properties(numbers)
        self.count_objects(numbers)
        self.waiting_count = 0
        return 0

    cdef int count_properties(self, uint32_t* numbers) except -1 nogil:
        """Also gives the number of each waiting triple's property."""
        cdef Py_ssize_t i, count = self.waiting_count
        cdef Statement* waiting = self.waiting
        reserve(&self.property_numbers, count)
        cdef Py_ssize_t missing = (self.property_numbers.used + count) * sizeof(Property) - self.properties.used
        if missing > 0:
            memset(extend(&self.properties, missing), 0, missing)
        cdef Property* properties = <Property*>self.properties.data
        cdef Property* property
        for i in range(count):
            prefetch_counter(&self.property_numbers, waiting[min(i + AHEAD, count - 1)].property)
            numbers[i] = number_of(&self.property_numbers, waiting[i].property)
            prefetch(&properties[numbers[i]])
            prefetch(&properties[numbers[i]].values)
        for i in range(count):
            property = &properties[numbers[i]]
            end_subject(property, property.subject != waiting[i].subject)
            property.class_set, property.predicate = waiting[i].property >> 32, <uint32_t>waiting[i].property
            property.subject = waiting[i].subject
            property.subjects += property.values == 0
            property.values += 1
            property.triples += 1
            property.most = max(property.most, property.values)
        return 0

    cdef int count_objects(self, const uint32_t* numbers) except -1 nogil:
        """A literal's pattern is known now. A node's must wait for its classes, in the table of objects."""
        cdef Counter patterns[BATCH]
        cdef Counter outlinks[BATCH]
        cdef Py_ssize_t i, pattern_count = 0, outlink_count = 0
        cdef uint64_t kind, property_and_kind, predicate
        cdef Statement* each
        cdef Row* objects = self.object_rows
        for i in range(self.waiting_count):
            each = &self.waiting[i]
            kind, predicate = self.kinds[each.detail], <uint32_t>each.property
            property_and_kind = numbers[i] << KIND_SHIFT | (kind if each.tag & NOT_CLASS else IRI)
            # The next triple overwrites what does not apply. That is cheaper than a branch.
            objects[0] = Row(each.object, 1, 0, property_and_kind + 1)
            patterns[pattern_count] = Counter(property_and_kind << 32 | each.detail, 1)
            outlinks[outlink_count] = Counter(predicate << 32 | each.detail, 1)
            objects += kind <= BLANK
            pattern_count += kind > BLANK
            outlink_count += each.tag & OUTLINK != 0
            if <int64_t>predicate == self.subclass_predicate and kind <= BLANK:
                append(&self.subclass_edges, &each.subject, sizeof(uint64_t))
                append(&self.subclass_edges, &each.object, sizeof(uint64_t))
        self.object_rows = objects
        add_counts(&self.patterns, patterns, pattern_count)
        return add_counts(&self.outlinks, outlinks, outlink_count)

    cdef inline uint64_t unpack(self, uint32_t tag) noexcept nogil:
        """The tag's signature, as `predicate << 32 | detail`."""
        cdef uint64_t signature = tag & OUTLINK - 1
        if signature >= OVERFLOW:
            return self.overflow[signature - OVERFLOW]
        return signature >> DETAIL_SHIFT << 32 | signature & (1 << DETAIL_SHIFT) - 1


cdef inline void end_subject(Property* property, bint has_ended) noexcept nogil:
    # Less one, a 0 is the largest unsigned number, so it never wins.
    property.least = min(<uint64_t>property.least - 1, <uint64_t>(property.values * has_ended) - 1) + 1
    property.values *= not has_ended


cdef view_of(void* data, Py_ssize_t size, dtype):
    return np.frombuffer(<uint8_t[:size]><uint8_t*>data, dtype) if size else np.empty(0, dtype)
