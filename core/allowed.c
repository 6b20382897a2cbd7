// Membership and printing of allowed sets. The rules that make them are in backends/reference.
#include "core/allowed.h"

#include <math.h>

static bool range_holds_float(const Allowed *allowed, double value) {
    const double low = allowed->low.real;
    const double high = allowed->high.real;
    if (isnan(value))
        return allowed->flags & ALLOW_NAN;
    if (value == 0 && (allowed->flags & ALLOW_ZERO))
        return true;
    if (!(low <= value && value <= high))
        return false;
    if ((allowed->flags & ALLOW_ENDS_ONLY) && value != low && value != high)
        return false;
    if (value != 0 || (allowed->flags & ALLOW_EITHER_ZERO))
        return true;
    return signbit(value) ? signbit(low) != 0 : !signbit(high);
}

bool allowed_contains(const Allowed *allowed, uint64_t bits) {
    const Scalar scalar = allowed->scalar;
    const uint64_t mask = scalar_mask(scalar);
    if (allowed->kind == ALLOWED_EXACT)
        return ((bits ^ allowed->nominal) & mask) == 0;
    if (allowed->kind != ALLOWED_RANGE)
        return true;
    if (scalar_is_float(scalar))
        return range_holds_float(allowed, scalar_to_double(scalar, bits & mask));
    const uint64_t low = allowed->low.integer;
    return ((bits - low) & mask) <= ((allowed->high.integer - low) & mask);
}

static const char *format_float_range(Arena *arena, const Allowed *allowed) {
    const Scalar scalar = allowed->scalar;
    const double low = allowed->low.real + 0.0; // a range prints no -0
    const double high = allowed->high.real;
    if (!(low <= high))
        return allowed->flags & ALLOW_NAN ? "nan" : "nothing";
    const char *first = scalar_format(arena, scalar, scalar_from_double(scalar, low));
    const char *last = scalar_format(arena, scalar, scalar_from_double(scalar, high));
    Text text = {};
    if (low == 0 && high == 0 && (allowed->flags & ALLOW_EITHER_ZERO))
        text_append(arena, &text, "0 or -0");
    else if (strcmp(first, last) == 0)
        text_append(arena, &text, "%s", first);
    else
        text_append(arena, &text, "%s %s %s", first, allowed->flags & ALLOW_ENDS_ONLY ? "or" : "..",
                    last);
    if ((allowed->flags & ALLOW_ZERO) && (low > 0 || high < 0))
        text_append(arena, &text, " or 0");
    if (allowed->flags & ALLOW_NAN)
        text_append(arena, &text, " or nan");
    return text_string(&text);
}

const char *allowed_format(Arena *arena, const Allowed *allowed) {
    const Scalar scalar = allowed->scalar;
    switch ((AllowedKind)allowed->kind) {
    case ALLOWED_EXACT: return scalar_format(arena, scalar, allowed->nominal);
    case ALLOWED_LOOSE: return "any value";
    case ALLOWED_POISON: return "poison";
    case ALLOWED_RANGE: break;
    }
    if (scalar_is_float(scalar))
        return format_float_range(arena, allowed);
    return arena_printf(arena, "%s .. %s", scalar_format(arena, scalar, allowed->low.integer),
                        scalar_format(arena, scalar, allowed->high.integer));
}

const char *reason_text(Reason reason) {
    static const char *const texts[REASON_COUNT] = {
#define REASON(name, text) text,
#include "core/reasons.def"
    };
    return reason < REASON_COUNT ? texts[reason] : "unknown";
}
