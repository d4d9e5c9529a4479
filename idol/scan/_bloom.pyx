"""Fills and probes the bit arrays of pybloomfiltermmap3 filters, many keys to a call.

The library sets bit (h1 XOR h2) mod m for each seed, where h1 and h2 are the halves of
MurmurHash3_x64_128. Here that hash is cut down to keys of eight bytes.
"""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from idol.scan._native cimport multiply_high

import numpy as np

cdef enum:
    # Any numbers do, but for 8: a seed equal to the key's length makes the two halves alike.
    _FIRST_SEED = 1001

FIRST_SEED = _FIRST_SEED


def fill(uint8_t[::1] bits, const uint64_t[::1] keys, const int64_t[:] counts, const int64_t[:] sizes,
         const int64_t[:] hashes):
    """Fills filters that lie one after another in `bits`, each with the next `counts[i]` keys."""
    cdef Py_ssize_t i, j, first = 0, offset = 0
    cdef uint64_t seed, bit, mixed, size, reciprocal, last_seed
    cdef uint8_t* filter
    with nogil:
        for i in range(counts.shape[0]):
            filter, size, last_seed = &bits[offset], 8 * sizes[i], _FIRST_SEED + hashes[i]
            reciprocal = <uint64_t>-1 // size
            for j in range(first, first + counts[i]):
                mixed = mix_key(keys[j])
                for seed in range(_FIRST_SEED, last_seed):
                    bit = remainder(murmur(mixed, seed), size, reciprocal)
                    filter[bit >> 3] |= 1 << (bit & 7)
            first += counts[i]
            offset += sizes[i]


def probe(const uint8_t[::1] bits, uint64_t hashes, const uint64_t[::1] keys):
    """For each key, whether the filter may hold it."""
    result = np.ones(keys.shape[0], bool)
    cdef uint8_t[::1] found = result.view(np.uint8)
    cdef uint64_t seed, bit, mixed, size = 8 * bits.shape[0], reciprocal = <uint64_t>-1 // size
    cdef Py_ssize_t i
    with nogil:
        for i in range(keys.shape[0]):
            mixed = mix_key(keys[i])
            for seed in range(_FIRST_SEED, _FIRST_SEED + hashes):
                bit = remainder(murmur(mixed, seed), size, reciprocal)
                if not bits[bit >> 3] >> (bit & 7) & 1:
                    found[i] = False
                    break
    return result


cdef inline uint64_t mix_key(uint64_t key) noexcept nogil:
    key *= 0x87C37B91114253D5ULL
    return (key << 31 | key >> 33) * 0x4CF5AD432745937FULL


cdef inline uint64_t murmur(uint64_t mixed_key, uint64_t seed) noexcept nogil:
    cdef uint64_t h2 = seed ^ 8, h1 = (h2 ^ mixed_key) + h2
    h2 = avalanche(h2 + h1)
    h1 = avalanche(h1) + h2
    return h1 ^ (h2 + h1)


cdef inline uint64_t avalanche(uint64_t h) noexcept nogil:
    h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDULL
    h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ULL
    return h ^ h >> 33


cdef inline uint64_t remainder(uint64_t value, uint64_t divisor, uint64_t reciprocal) noexcept nogil:
    """Division is slow. The estimated quotient is at most one too low."""
    value -= multiply_high(value, reciprocal) * divisor
    return min(value, value - divisor)
