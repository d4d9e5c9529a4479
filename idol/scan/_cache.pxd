# A hash table from the hash of a term to what the vocabulary said of it, usable without the GIL.

from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free


cdef struct Entry:
    # 0 while the slot is free.
    uint64_t key
    uint32_t number
    uint32_t group


cdef struct Cache:
    Entry* slots
    size_t size
    size_t used


cdef inline Entry* find(Cache* cache, uint64_t key) noexcept nogil:
    """The key's slot, or the free one where it belongs."""
    cdef size_t i = key & cache.size - 1
    while cache.slots[i].key != key and cache.slots[i].key != 0:
        i = i + 1 & cache.size - 1
    return &cache.slots[i]


cdef inline Entry* insert(Cache* cache, uint64_t key, uint32_t number, uint32_t group) except NULL:
    if 3 * (cache.used + 1) > cache.size:
        resize(cache, 2 * cache.size)
    cdef Entry* entry = find(cache, key)
    entry.key, entry.number, entry.group = key, number, group
    cache.used += 1
    return entry


cdef inline int resize(Cache* cache, size_t size) except -1:
    cdef Cache old = cache[0]
    cdef size_t i
    cdef Entry* slots = <Entry*>calloc(size, sizeof(Entry))
    if slots == NULL:
        raise MemoryError()
    cache.slots, cache.size = slots, size
    for i in range(old.size):
        if old.slots[i].key:
            find(cache, old.slots[i].key)[0] = old.slots[i]
    free(old.slots)
    return 0
