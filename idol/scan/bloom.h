/* Which bits a pybloomfiltermmap3 filter sets: for each seed, (h1 XOR h2) mod size, where h1 and h2 are
   the halves of MurmurHash3_x64_128. That hash is cut down here to keys of eight bytes. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* The loops below are written for the compiler to vectorise; the best version is chosen at load time. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !defined(IDOL_PORTABLE)
#define FOR_EACH_CPU __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOR_EACH_CPU
#endif

static inline uint64_t avalanche(uint64_t h) {
    h = (h ^ h >> 33) * 0xFF51AFD7ED558CCDULL;
    h = (h ^ h >> 33) * 0xC4CEB9FE1A85EC53ULL;
    return h ^ h >> 33;
}

/* The first part of the hash, which is the same for every seed. */
static inline uint64_t mix_key(uint64_t key) {
    key *= 0x87C37B91114253D5ULL;
    return (key << 31 | key >> 33) * 0x4CF5AD432745937FULL;
}

static inline uint64_t murmur(uint64_t mixed, uint64_t seed) {
    uint64_t h2 = seed ^ 8, h1 = (h2 ^ mixed) + h2;
    h2 = avalanche(h2 + h1);
    h1 = avalanche(h1) + h2;
    return h1 ^ (h2 + h1);
}

/* `hash % size`, since division is slow. The estimated quotient is at most one too low. */
static inline uint64_t bit_of(uint64_t hash, uint64_t size, uint64_t reciprocal) {
    if ((size & (size - 1)) == 0) return hash & (size - 1);
    uint64_t rest = hash - (uint64_t)((unsigned __int128)hash * reciprocal >> 64) * size;
    return rest < size ? rest : rest - size;
}

/* The bit of each mixed key, for one seed, in a filter of `size` bits. */
FOR_EACH_CPU
static void find_bits(const uint64_t *restrict keys, size_t count, uint64_t seed, uint64_t size, uint64_t *restrict bits) {
    for (size_t i = 0; i < count; i++) bits[i] = murmur(keys[i], seed);
    for (size_t i = 0; i < count; i++) bits[i] = bit_of(bits[i], size, UINT64_MAX / size);
}

enum { LANES = 8 };

/* Set the bit of each of `hashes`, and replace it by its mixed key's hash for `seed`. `count` is a multiple of
   LANES. Doing a few of each by turns keeps the scalar and the vector units busy at once. */
FOR_EACH_CPU
static void set_bits_and_rehash(uint8_t *restrict filter, uint64_t size, uint64_t *restrict hashes,
                                const uint64_t *restrict keys, size_t count, uint64_t seed) {
    uint64_t reciprocal = UINT64_MAX / size;
    for (size_t first = 0; first < count; first += LANES) {
        for (int i = 0; i < LANES; i++) {
            uint64_t bit = bit_of(hashes[first + i], size, reciprocal);
            ((uint32_t *)filter)[bit / 32] |= 1u << bit % 32;
        }
        /* Unrolled, the loop would not be vectorised. */
#pragma GCC unroll 1
        for (int i = 0; i < LANES; i++) hashes[first + i] = murmur(keys[first + i], seed);
    }
}
