"""Operations on arrays of hashes that numpy lacks, or would need many passes for."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from idol.scan._native cimport bit_length, prefetch

import numpy as np

cdef enum:
    # How many hashes ahead a slot is fetched into the cache.
    AHEAD = 16


def scramble(const uint64_t[:] values):
    """Apply SplitMix64's mixer, so that different sets of values are unlikely to have equal sums."""
    cdef uint64_t[::1] mixed = np.empty(values.shape[0], np.uint64)
    cdef uint64_t value
    cdef Py_ssize_t i
    with nogil:
        for i in range(values.shape[0]):
            value = values[i] * 0x9E3779B97F4A7C15ULL
            value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9ULL
            value = (value ^ value >> 27) * 0x94D049BB133111EBULL
            mixed[i] = value ^ value >> 31
    return mixed.base


def number_distinct(const uint64_t[::1] hashes):
    """Number the distinct hashes. Return each hash's number, and each number's first index."""
    cdef int64_t[::1] numbers = np.empty(hashes.shape[0], np.int64), firsts = np.empty(hashes.shape[0], np.int64)
    cdef uint64_t slot, mask = (2ULL << bit_length(hashes.shape[0])) - 1
    # Each slot holds a number plus one, or 0 if free. With few distinct hashes, few cache lines are touched.
    cdef uint32_t[::1] slots = np.zeros(mask + 1, np.uint32)
    cdef uint64_t[::1] distinct = np.empty(hashes.shape[0], np.uint64)
    cdef Py_ssize_t i, count = 0, last = hashes.shape[0] - 1
    with nogil:
        for i in range(hashes.shape[0]):
            prefetch(&slots[hashes[min(i + AHEAD, last)] & mask])
            slot = slot_of(&slots[0], mask, &distinct[0], hashes[i])
            if not slots[slot]:
                distinct[count], firsts[count] = hashes[i], i
                count += 1
                slots[slot] = count
            numbers[i] = slots[slot] - 1
    return numbers.base, firsts.base[:count]


def places_among(const uint64_t[::1] known, const uint64_t[::1] asked):
    """Of each asked hash among the distinct known ones, or their number if it is not one of them."""
    cdef int64_t[::1] places = np.empty(asked.shape[0], np.int64)
    cdef uint64_t mask = (4ULL << bit_length(known.shape[0])) - 1
    cdef uint32_t[::1] slots = np.zeros(mask + 1, np.uint32)
    cdef Py_ssize_t i, last = asked.shape[0] - 1
    cdef uint32_t found
    with nogil:
        for i in range(known.shape[0]):
            prefetch(&slots[known[min(i + AHEAD, known.shape[0] - 1)] & mask])
            slots[slot_of(&slots[0], mask, &known[0], known[i])] = i + 1
        for i in range(asked.shape[0]):
            prefetch(&slots[asked[min(i + 2 * AHEAD, last)] & mask])
            prefetch(&known[0] + slots[asked[min(i + AHEAD, last)] & mask] - 1)
            found = slots[slot_of(&slots[0], mask, &known[0], asked[i])]
            places[i] = found - 1 if found else known.shape[0]
    return places.base


def interleave(const uint8_t[::1] is_first, const uint64_t[::1] first, const uint64_t[::1] second):
    """Take the next hash of `first` where `is_first` is set, and that of `second` elsewhere."""
    cdef Py_ssize_t i, taken = 0
    if np.count_nonzero(is_first) != first.shape[0] or is_first.shape[0] != first.shape[0] + second.shape[0]:
        raise ValueError("the flags do not match the numbers of hashes")
    cdef uint64_t[::1] both = np.empty(is_first.shape[0], np.uint64)
    with nogil:
        for i in range(is_first.shape[0]):
            both[i] = (&first[taken] if is_first[i] else &second[i - taken])[0]
            taken += is_first[i] != 0
    return both.base


cdef inline uint64_t slot_of(const uint32_t* slots, uint64_t mask, const uint64_t* known, uint64_t hash) noexcept nogil:
    """The slot that leads to `hash`, or else the free one where it would go."""
    cdef uint64_t slot = hash & mask
    while slots[slot] and known[slots[slot] - 1] != hash:
        slot = slot + 1 & mask
    return slot
