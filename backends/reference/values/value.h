// One scalar of one lane: the nominal value, the range that is allowed, and the cause of the range.
// A float of any width is held as a double. Everything else is held as bits.
#pragma once

#include "backends/reference/values/lanes.h"
#include "core/allowed.h"

// The AllowedKind, the Reason, the instruction and some flags in one number, 0 for an exact value.
// They are packed in that order, so the greater of two causes is the worse.
typedef int64_t Cause;

enum {
    CAUSE_REARRANGED = 1 << 0, // becomes ALLOW_REARRANGED
    // Arithmetic made it inexact, not just flushing or interpolation; more may combine with that.
    CAUSE_COMPUTED = 1 << 1,
    CAUSE_COARSE = 1 << 2,      // some of it was computed in 16 bits
    CAUSE_EITHER_ZERO = 1 << 3, // of a float that is otherwise exact
    CAUSE_STICKY = (1 << 4) - 1,
    CAUSE_OWN = 1 << 4, // the range is one instruction's own bound, so it counts as checked
    // A float is one end of its range or the other, as the rounding of one NoContraction operation
    // went. So (1 + 2^30) - 2^30 is 0 or 128, and never 1.
    CAUSE_ENDS = 1 << 5,
    CAUSE_PASSING = CAUSE_OWN | CAUSE_ENDS, // what is computed from a value has neither
    // An integer may be the bits of inexact floats, or several inexact fields. Then the Scalar of
    // its fields is kept here, and `low` and `high` hold the bounds of each field in its place.
    CAUSE_FIELD_SHIFT = 8,
    CAUSE_FIELD = 0xf << CAUSE_FIELD_SHIFT,
    CAUSE_FLAGS = 0xffff,
    CAUSE_ORIGIN_SHIFT = 16,
    CAUSE_REASON_SHIFT = 48,
    CAUSE_KIND_SHIFT = 56,
};

#define CAUSE(kind, reason)                                                                        \
    ((Cause)(kind) << CAUSE_KIND_SHIFT | (Cause)(reason) << CAUSE_REASON_SHIFT)
#define RANGE(reason) CAUSE(ALLOWED_RANGE, REASON_##reason)
#define LOOSE(reason) CAUSE(ALLOWED_LOOSE, REASON_##reason)
#define POISON(reason) CAUSE(ALLOWED_POISON, REASON_##reason)

INLINE Cause cause_at(uint32_t instruction) {
    return (Cause)instruction << CAUSE_ORIGIN_SHIFT;
}

INLINE AllowedKind cause_kind(Cause cause) {
    return (AllowedKind)(cause >> CAUSE_KIND_SHIFT);
}

INLINE Reason cause_reason(Cause cause) {
    return (Reason)((cause >> CAUSE_REASON_SHIFT) & 0xff);
}

INLINE bool cause_is_point(Cause cause) {
    return cause < RANGE(NONE);
}

INLINE bool cause_is_bounded(Cause cause) {
    return cause < LOOSE(NONE);
}

INLINE bool cause_is_poison(Cause cause) {
    return cause >= POISON(NONE);
}

// Poison, or made from an OpUndef: to branch on either is undefined behaviour.
INLINE bool cause_is_undefined(Cause cause) {
    return cause_is_poison(cause) || cause_reason(cause) == REASON_UNDEF;
}

// SCALAR_BOOL for a plain integer.
INLINE Scalar cause_field(Cause cause) {
    return (Scalar)((cause & CAUSE_FIELD) >> CAUSE_FIELD_SHIFT);
}

// The cause of a result of two operands.
INLINE Cause cause_join(Cause a, Cause b) {
    return (MAX(a, b) & ~(Cause)CAUSE_FLAGS) | ((a | b) & CAUSE_STICKY);
}

// A new cause counts only if its kind is worse, so a value remembers where it first went wrong.
INLINE Cause cause_worsen(Cause cause, Cause own) {
    const Cause least_of_its_kind = own & -RANGE(NONE);
    return cause < least_of_its_kind ? own | (cause & CAUSE_STICKY) : cause;
}

typedef struct {
    Bound nominal, low, high; // a loose or poison value has no bounds
    Cause cause;
} Value;

INLINE Value value_of_bits(uint64_t bits, Cause cause) {
    return (Value){{.integer = bits}, {.integer = bits}, {.integer = bits}, cause};
}

INLINE Value value_of_real(double real, Cause cause) {
    return (Value){{.real = real}, {.real = real}, {.real = real}, cause};
}

// Unlike in memory, a bool is one bit wide.
INLINE uint64_t value_mask(Scalar scalar) {
    return scalar == SCALAR_BOOL ? 1 : scalar_mask(scalar);
}

// The least set that holds both, with the first one's nominal value. `here` is from cause_at, and
// `reason` says why it may be either.
Value value_either(Scalar scalar, Value first, Value second, Reason reason, Cause here);
// An integer with bounds that are plain integers: the whole range if it is loose.
Value value_as_range(Scalar scalar, Value value);
// The cause of an integer that was made from the bits of this one in some way that has no bounds.
Cause value_scrambled(Value value, Cause here);
