// Seeded random numbers (SplitMix64). The sequence is the same on every machine.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

// Each purpose of one seed gets a sequence unrelated to the others.
static inline Random random_seeded(uint64_t seed, uint64_t purpose) {
    Random first = {seed};
    Random second = {random_next(&first) ^ purpose};
    return (Random){random_next(&second)};
}

static inline uint32_t random_below(Random *random, uint32_t bound) {
    return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

static inline bool random_chance(Random *random, uint32_t in, uint32_t of) {
    return random_below(random, of) < in;
}

// In [0, 1).
static inline double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}
