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

/* The bit of each mixed key, for one seed, in a filter of `size` bits. */
FOR_EACH_CPU
static void find_bits(const uint64_t *restrict keys, size_t count, uint64_t seed, uint64_t size, uint64_t *restrict bits) {
    for (size_t i = 0; i < count; i++) bits[i] = murmur(keys[i], seed);
    if ((size & (size - 1)) == 0) {
        for (size_t i = 0; i < count; i++) bits[i] &= size - 1;
        return;
    }
    /* Division is slow. The estimated quotient is at most one too low. */
    uint64_t reciprocal = UINT64_MAX / size;
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = bits[i] - (uint64_t)((unsigned __int128)bits[i] * reciprocal >> 64) * size;
        bits[i] = rest < size ? rest : rest - size;
    }
}
