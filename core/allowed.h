// The results that the specifications allow for one scalar of one lane. See docs/oracle.md.
#pragma once

#include "core/scalar.h"

typedef enum {
    ALLOWED_EXACT,  // these bits
    ALLOWED_RANGE,  // from low to high, and what the flags add
    ALLOWED_LOOSE,  // some stable value
    ALLOWED_POISON, // undefined
} AllowedKind;

typedef enum {
    ALLOW_NAN = 1 << 0,
    ALLOW_ZERO = 1 << 1,        // zero too, though the range does not reach it: a flushed denormal
    ALLOW_EITHER_ZERO = 1 << 2, // a zero may have either sign; otherwise -0 orders below +0
    // It rests on inexact arithmetic that a compiler may rearrange, so a value outside it is a
    // finding only once confirmed.
    ALLOW_REARRANGED = 1 << 3,
    ALLOW_TIGHT = 1 << 4,     // a range narrow enough to count as checked
    ALLOW_ENDS_ONLY = 1 << 5, // a float is `low` or `high`, and nothing between
} AllowedFlag;

// The rule that makes a set more than one value.
typedef enum {
#define REASON(name, text) REASON_##name,
#include "core/reasons.def"
    REASON_COUNT
} Reason;

typedef union {
    double real;      // for a float
    uint64_t integer; // the scalar's bits; the range runs upwards from low, and may wrap
} Bound;

typedef struct {
    uint64_t nominal; // the bits that execution followed
    Bound low, high;  // of a range
    uint32_t origin;  // the instruction that `reason` is about, or NONE
    uint8_t scalar;   // Scalar: how to compare, so F32 for a float that was cast to a uint
    uint8_t kind;     // AllowedKind
    uint8_t flags;    // AllowedFlag
    uint8_t reason;   // Reason
} Allowed;

// A float's range is of reals, so it holds a result that is either neighbour of a real in it only
// if whoever made the range rounded it outwards.
bool allowed_contains(const Allowed *allowed, uint64_t bits);

static inline bool allowed_is_checked(const Allowed *allowed) {
    return allowed->kind == ALLOWED_EXACT ||
           (allowed->kind == ALLOWED_RANGE && (allowed->flags & ALLOW_TIGHT));
}

const char *allowed_format(Arena *arena, const Allowed *allowed); // "0.5493058 .. 0.5493065"
const char *reason_text(Reason reason);

// Stored with findings: add at the end.
typedef enum {
    TOLERANCE_VULKAN,
    TOLERANCE_HIGHP, // as Vulkan, but RelaxedPrecision is ignored
    TOLERANCE_EXACT, // defined results must be the nominal ones
    TOLERANCE_ULP,   // or within `ulp` of them
} ToleranceKind;

typedef struct {
    ToleranceKind kind;
    uint32_t ulp;
} Tolerance;
