# A hash table from 64-bit keys to numbers other than 0. It does not need the GIL.
# All zeros is an empty one; its owner frees `slots`.

from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport calloc, free

from idol.scan._native cimport bit_length, prefetch

cdef enum:
    # How many keys ahead a slot is fetched into the cache.
    AHEAD = 16


cdef struct Counter:
    uint64_t key
    # 0 while the slot is free.
    int64_t value


cdef struct Counters:
    Counter* slots
    Py_ssize_t size
    Py_ssize_t used
    int shift


cdef inline uint64_t mix(uint64_t key) noexcept nogil:
    key *= 0x9E3779B97F4A7C15ULL
    return (key ^ key >> 32) * 0xBF58476D1CE4E5B9ULL


cdef inline Counter* find_counter(const Counters* table, uint64_t key) noexcept nogil:
    """The key's slot, or the free one where it would go. Call `reserve` first."""
    cdef uint64_t i = mix(key) >> table.shift
    while (table.slots[i].value != 0) & (table.slots[i].key != key):
        i = i + 1 & table.size - 1
    return &table.slots[i]


cdef inline void prefetch_counter(const Counters* table, uint64_t key) noexcept nogil:
    prefetch(table.slots + (mix(key) >> table.shift))


cdef inline Py_ssize_t number_of(Counters* table, uint64_t key) noexcept nogil:
    """Numbers keys from 0, in order of arrival."""
    cdef Counter* counter = find_counter(table, key)
    table.used += counter.value == 0
    counter.key, counter.value = key, counter.value or table.used
    return counter.value - 1


cdef inline int add_counts(Counters* table, const Counter* counts, Py_ssize_t length) except -1 nogil:
    """Adding many at once lets their cache misses overlap."""
    cdef Counter* counter
    cdef Py_ssize_t i
    reserve(table, length)
    for i in range(length):
        prefetch_counter(table, counts[min(i + AHEAD, length - 1)].key)
        counter = find_counter(table, counts[i].key)
        table.used += counter.value == 0
        counter.key = counts[i].key
        counter.value += counts[i].value
    return 0


cdef inline int reserve(Counters* table, Py_ssize_t more) except -1 nogil:
    """Make room for `more` keys. At most two slots in three are ever used."""
    if 3 * (table.used + more) < 2 * table.size:
        return 0
    cdef Counters old = table[0]
    cdef int bits = bit_length(3 * (table.used + more) // 2 + 8)
    cdef Counter* slots = <Counter*>calloc(1LL << bits, sizeof(Counter))
    if slots == NULL:
        with gil:
            raise MemoryError()
    table.slots, table.size, table.shift = slots, 1LL << bits, 64 - bits
    cdef Py_ssize_t i
    for i in range(compact(&old)):
        find_counter(table, old.slots[i].key)[0] = old.slots[i]
    free(old.slots)
    return 0


cdef inline Py_ssize_t compact(Counters* table) noexcept nogil:
    """Move the used slots to the front, and return their number. No key can be found after that."""
    cdef Py_ssize_t i, used = 0
    for i in range(table.size):
        table.slots[used] = table.slots[i]
        used += table.slots[i].value != 0
    table.size = used
    return used
