// Unions of allowed sets, for values that may be one thing or another.
#include "backends/reference/values/word.h"

#include <math.h>

static uint64_t span(Value value, uint64_t mask) {
    return (value.high.integer - value.low.integer) & mask;
}

static bool encloses(Value outer, Value inner, uint64_t mask) {
    const uint64_t start = (inner.low.integer - outer.low.integer) & mask;
    return start <= span(outer, mask) && span(inner, mask) <= span(outer, mask) - start;
}

// Integer ranges wrap, so there are two ways round from one to the other. This takes the shorter.
static Value either_integer(Value first, Value second, uint64_t mask) {
    Value best = {first.nominal, {.integer = 0}, {.integer = mask}, 0};
    const Bound lows[] = {first.low, second.low};
    const Bound highs[] = {first.high, second.high};
    for (uint32_t i = 0; i < 4; i++) {
        const Value candidate = {first.nominal, lows[i / 2], highs[i % 2], 0};
        if (span(candidate, mask) < span(best, mask) && encloses(candidate, first, mask) &&
            encloses(candidate, second, mask))
            best = candidate;
    }
    return best;
}

static Value either_real(Value first, Value second, Cause range, Cause loose) {
    if (isnan(first.low.real) || isnan(second.low.real))
        return value_of_real(first.nominal.real, loose);
    const double low = MIN(first.low.real, second.low.real);
    const double high = MAX(first.high.real, second.high.real);
    const Cause cause = low < high ? range : low == 0 ? CAUSE_EITHER_ZERO : 0;
    return (Value){first.nominal, {.real = low}, {.real = high}, cause};
}

Value value_either(Scalar scalar, Value first, Value second, Reason reason, Cause here) {
    const Cause joined = cause_join(first.cause, second.cause);
    const Cause loose = CAUSE(ALLOWED_LOOSE, reason) | here | (joined & CAUSE_STICKY);
    const Cause range = CAUSE(ALLOWED_RANGE, reason) | here | (joined & CAUSE_STICKY);
    if (!cause_is_bounded(joined)) {
        const bool only_maybe = cause_is_undefined(first.cause) != cause_is_undefined(second.cause);
        return value_of_bits(first.nominal.integer, only_maybe ? loose : joined);
    }
    if (first.low.integer == second.low.integer && first.high.integer == second.high.integer &&
        cause_field(first.cause) == cause_field(second.cause)) {
        first.cause = joined | (first.cause & second.cause & (CAUSE_PASSING | CAUSE_FIELD));
        return first;
    }
    if (scalar_is_float(scalar))
        return either_real(first, second, range, loose);

    const Scalar field = MAX(cause_field(first.cause), cause_field(second.cause));
    if (scalar_is_float(field) && scalar_size(field) == scalar_size(scalar)) {
        const Value real = value_either(field, word_to_real(field, first, here),
                                        word_to_real(field, second, here), reason, here);
        return word_from_real(field, real);
    }
    Value result = either_integer(value_as_range(scalar, first), value_as_range(scalar, second),
                                  value_mask(scalar));
    result.cause = range;
    return result;
}

Value value_as_range(Scalar scalar, Value value) {
    const Scalar field = cause_field(value.cause);
    const uint64_t low = value.low.integer;
    const uint64_t high = value.high.integer;
    bool known = cause_is_bounded(value.cause);
    if (known && field != SCALAR_BOOL) {
        // The bits of floats of one sign are in the order of their magnitudes.
        known = scalar_is_float(field) && scalar_size(field) == scalar_size(scalar) &&
                (low ^ high) <= scalar_mask(field) >> 1 && !isnan(scalar_to_double(field, low));
        value.low.integer = MIN(low, high);
        value.high.integer = MAX(low, high);
        value.cause &= ~(Cause)(CAUSE_FIELD | CAUSE_PASSING);
    }
    if (!known) {
        value.low.integer = 0;
        value.high.integer = value_mask(scalar);
    }
    return value;
}

Cause value_scrambled(Value value, Cause here) {
    return value.cause ? cause_worsen(value.cause, LOOSE(INEXACT_BITS) | here) : 0;
}
