"""Fills and probes the bit arrays of pybloomfiltermmap3 filters, many keys to a call."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

import numpy as np

cdef extern from "bloom.h" nogil:
    enum: LANES
    uint64_t mix_key(uint64_t key)
    uint64_t murmur(uint64_t mixed, uint64_t seed)
    void set_bits_and_rehash(uint8_t* filter, uint64_t size, uint64_t* hashes, const uint64_t* keys, size_t count, uint64_t seed)
    void find_bits(const uint64_t* keys, size_t count, uint64_t seed, uint64_t size, uint64_t* bits)

cdef enum:
    # Any seed works except 8: a seed equal to the key's length makes the hash's two halves correlated.
    _FIRST_SEED = 1001
    BATCH = 512

FIRST_SEED = _FIRST_SEED


def fill(uint8_t[::1] bits, const uint64_t[::1] keys, const int64_t[:] counts, const int64_t[:] sizes,
         const int64_t[:] hashes):
    """Fill the filters that are concatenated in `bits`, each with the next `counts[i]` keys."""
    cdef Py_ssize_t i, count, first = 0, stop = 0, offset = 0
    with nogil:
        for i in range(counts.shape[0]):
            stop += counts[i]
            while first < stop:
                count = min(<Py_ssize_t>BATCH, stop - first)
                fill_batch(&bits[offset], 8 * sizes[i], hashes[i], &keys[first], count)
                first += count
            offset += sizes[i]


def probe(const uint8_t[::1] bits, uint64_t hashes, const uint64_t[::1] keys):
    """For each key, whether the filter may hold it."""
    result = np.zeros(keys.shape[0], bool)
    cdef uint8_t[::1] found = result.view(np.uint8)
    cdef Py_ssize_t count, first = 0
    with nogil:
        while first < keys.shape[0]:
            count = min(<Py_ssize_t>BATCH, keys.shape[0] - first)
            probe_batch(&bits[0], 8 * bits.shape[0], hashes, &keys[first], count, &found[first])
            first += count
    return result


cdef void fill_batch(uint8_t* filter, uint64_t size, uint64_t seeds, const uint64_t* keys, size_t count) noexcept nogil:
    cdef uint64_t hashes[BATCH]
    cdef uint64_t mixed[BATCH]
    cdef uint64_t seed
    # The last key is repeated to fill the lanes.
    cdef size_t i, padded = (count + LANES - 1) // LANES * LANES
    for i in range(padded):
        mixed[i] = mix_key(keys[min(i, count - 1)])
        hashes[i] = murmur(mixed[i], _FIRST_SEED)
    for seed in range(_FIRST_SEED + 1, _FIRST_SEED + 1 + seeds):
        set_bits_and_rehash(filter, size, hashes, mixed, padded, seed)


cdef void probe_batch(
    const uint8_t* filter, uint64_t size, uint64_t hashes, const uint64_t* keys, size_t count, uint8_t* found
) noexcept nogil:
    cdef uint64_t bits[BATCH]
    cdef uint64_t left[BATCH]
    cdef size_t positions[BATCH]
    cdef uint64_t seed
    cdef size_t i, kept
    for i in range(count):
        left[i], positions[i] = mix_key(keys[i]), i
    # Each round drops the keys whose bit is clear: about half of the remaining non-members.
    for seed in range(_FIRST_SEED, _FIRST_SEED + hashes):
        find_bits(left, count, seed, size, bits)
        kept = 0
        for i in range(count):
            left[kept], positions[kept] = left[i], positions[i]
            kept += filter[bits[i] >> 3] >> (bits[i] & 7) & 1
        count = kept
    for i in range(count):
        found[positions[i]] = True
