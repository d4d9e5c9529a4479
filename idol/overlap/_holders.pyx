"""Finds the set of holders of each hash, without sorting.

One radix pass cuts the rows into partitions that fit the processor's cache, and a hash table groups each.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from idol.scan._buffer cimport Buffer, extend, take
from idol.scan._counters cimport Counters, mix, number_of, reserve
from idol.scan._native cimport bit_length, prefetch

import numpy as np

cdef enum:
    PARTITION_ROW_BITS = 11
    MOST_PARTITION_BITS = 11


cdef struct Held:
    uint64_t hash
    uint32_t holder
    uint32_t place


@cython.final
cdef class HolderSets:
    """Each set has `sizes[i]` of `members`, in no order, and is the set of `counts[i]` hashes.

    With `only_shared`, rows whose hash is in no other row are passed over. Otherwise `numbers` has, for one
    row of each hash, the number of its set, and -1 for the other rows.
    """

    cdef readonly object sizes, members, counts, numbers
    cdef Counters set_numbers
    cdef Buffer found_sizes, found_members, found_counts, scratch
    # By holder: the place of the last row of the latest hash that it held, plus one.
    cdef uint32_t[::1] latest
    cdef int32_t* row_numbers

    def __init__(self, const uint32_t[::1] holders, const uint64_t[::1] hashes, bint only_shared):
        cdef Py_ssize_t i, place, start = 0, count = hashes.shape[0]
        cdef int bits = min(max(bit_length(count) - PARTITION_ROW_BITS, 1), <int>MOST_PARTITION_BITS)
        # A bucket may cover only a narrow range of hashes.
        cdef uint64_t most = np.max(hashes, initial=0), least = np.min(hashes, initial=most)
        cdef int shift = max(bit_length(most - least) - bits, 0)
        cdef int64_t[::1] stops = np.zeros((1 << bits) + 1, np.int64)
        cdef uint64_t[:, ::1] memory = np.empty((count + 1, 2), np.uint64)
        cdef Held* rows = <Held*>&memory[0, 0]
        cdef int32_t[::1] numbers = np.full(0 if only_shared else count, -1, np.int32)
        self.row_numbers = NULL if only_shared else &numbers[0]
        self.latest = np.zeros(np.max(holders, initial=0) + 1, np.uint32)
        with nogil:
            for i in range(count):
                stops[(hashes[i] - least >> shift) + 1] += 1
            for i in range(stops.shape[0] - 1):
                stops[i + 1] += stops[i]
            for i in range(count):
                place = stops[hashes[i] - least >> shift]
                stops[hashes[i] - least >> shift] = place + 1
                rows[place] = Held(hashes[i], holders[i], i)
                prefetch(rows + place + 8)
            for i in range(stops.shape[0] - 1):
                self.add_partition(rows + start, stops[i] - start)
                start = stops[i]
        self.sizes, self.counts = np.frombuffer(take(&self.found_sizes), np.int64), np.frombuffer(take(&self.found_counts), np.int64)
        self.members, self.numbers = np.frombuffer(take(&self.found_members), np.uint32), numbers.base

    def __dealloc__(self):
        free(self.set_numbers.slots)
        free(self.found_sizes.data)
        free(self.found_members.data)
        free(self.found_counts.data)
        free(self.scratch.data)

    cdef int add_partition(self, const Held* rows, Py_ssize_t count) except -1 nogil:
        cdef uint64_t slot, mask = (4ULL << bit_length(count)) - 1
        self.scratch.used = 0
        # Rows are counted from 1 here, so that 0 can mean none. A slot has the last row of a hash.
        cdef uint32_t* slots = <uint32_t*>extend(&self.scratch, (mask + 1 + 4 * (count + 1)) * sizeof(uint32_t))
        cdef uint32_t* has_later = slots + mask + 1
        cdef uint32_t* earlier = has_later + count + 1
        cdef uint32_t* lasts = earlier + count + 1
        cdef Py_ssize_t i, found = 0
        cdef bint takes_singles = self.row_numbers != NULL
        memset(slots, 0, (mask + 1 + count + 1) * sizeof(uint32_t))
        rows -= 1
        for i in range(1, count + 1):
            slot = rows[i].hash & mask
            while (slots[slot] != 0) & (rows[max(slots[slot], 1)].hash != rows[i].hash):
                slot = slot + 1 & mask
            earlier[i] = slots[slot]
            has_later[earlier[i]] = True
            slots[slot] = i
        for i in range(1, count + 1):
            lasts[found] = i
            found += (has_later[i] == 0) & (takes_singles | (earlier[i] != 0))
        reserve(&self.set_numbers, found)
        for i in range(found):
            self.add_set(rows, earlier, lasts[i], lasts + count + 1)
        return 0

    cdef inline int add_set(self, const Held* rows, const uint32_t* earlier, uint32_t row, uint32_t* holders) except -1 nogil:
        """Of the rows that `earlier` links to `row`. `holders` has room for them."""
        cdef uint32_t holder, place = rows[row].place
        cdef uint64_t key = 0
        cdef Py_ssize_t i, size = 0, known = self.set_numbers.used
        while row:
            holder = holders[size] = rows[row].holder
            if self.latest[holder] != place + 1:
                self.latest[holder] = place + 1
                key += mix(mix(holder + 1ULL))
                size += 1
            row = earlier[row]
        cdef Py_ssize_t number = number_of(&self.set_numbers, key)
        if number == known:
            (<int64_t*>extend(&self.found_sizes, sizeof(int64_t)))[0] = size
            (<int64_t*>extend(&self.found_counts, sizeof(int64_t)))[0] = 0
            for i in range(size):
                (<uint32_t*>extend(&self.found_members, sizeof(uint32_t)))[0] = holders[size - 1 - i]
        (<int64_t*>self.found_counts.data)[number] += 1
        if self.row_numbers != NULL:
            self.row_numbers[place] = number
        return 0
