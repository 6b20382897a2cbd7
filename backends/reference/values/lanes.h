// The reference runs a wave of up to 64 lanes at a time. These are sets of its lanes, and loops
// over them.
#pragma once

#include "core/arena.h"

enum { WAVE_LANES = 64, VECTOR_LANES = 8 };

typedef uint64_t Lanes;
#define ALL_LANES UINT64_MAX

#define INLINE static inline __attribute__((always_inline))

// A function made of FOR_EXTENT loops is compiled for each width of vector, and the loader picks.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_ADDRESS__)
#define HAS_VECTOR_CLONES 1
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define HAS_VECTOR_CLONES 0
#define VECTORISED
#define INDEPENDENT
#endif

// Every lane below `extent`, a multiple of VECTOR_LANES, whether it is active or not. So the body
// must be safe on any bits, and should choose with ?: & | so that it has no branches.
#define FOR_EXTENT(lane, extent)                                                                   \
    INDEPENDENT for (uint64_t lane = 0, lane##_end = (extent) / VECTOR_LANES * VECTOR_LANES;       \
                     lane < lane##_end; lane++)

// The members of a set, upwards.
#define FOR_LANES(lane, set)                                                                       \
    for (uint64_t lane##_rest = (set), lane = 0;                                                   \
         lane##_rest && ((lane = lanes_first(lane##_rest)), true); lane##_rest &= lane##_rest - 1)

INLINE uint32_t lanes_first(Lanes set) {
    return (uint32_t)__builtin_ctzll(set);
}

INLINE Lanes lanes_only(uint64_t lane) {
    return (Lanes)1 << lane;
}

INLINE Lanes lanes_if(bool condition, uint64_t lane) {
    return (Lanes)condition << lane;
}

INLINE bool lanes_have(Lanes set, uint64_t lane) {
    return ((set >> lane) & 1) != 0;
}

// The same two, in the forms that vectorise: for the body of a FOR_EXTENT.
extern const Lanes lanes_each[WAVE_LANES];

INLINE bool lanes_have_each(Lanes set, uint64_t lane) {
    return (set & lanes_each[lane]) != 0;
}

INLINE Lanes lanes_if_each(bool condition, uint64_t lane) {
    const Lanes only = lanes_each[lane];
    return condition ? only : 0;
}

INLINE Lanes lanes_below(uint64_t count) {
    return count >= WAVE_LANES ? ALL_LANES : lanes_only(count) - 1;
}

// The aligned run of `size` lanes, a power of two, that holds `lane`: its quad or subgroup.
INLINE Lanes lanes_around(uint64_t lane, uint64_t size) {
    return lanes_below(size) << (lane & ~(size - 1));
}

// Every lane of each quad that has a member in the set.
INLINE Lanes lanes_whole_quads(Lanes set) {
    set |= set >> 1;
    set |= set >> 2;
    return (set & 0x1111111111111111U) * 15;
}
