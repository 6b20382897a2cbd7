// Turns allowed sets into EXPECT lines. Amber can only bound a value from above and below in the
// order of the buffer's type, so each set becomes the least interval of that order that holds it.
// That never fails a sound target. Where it would let the wrong value through, NE excludes it.
#include "reports/export/amber.h"
#include "reports/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { ROW_VALUES = 4 };

// Bits of the view's type, ends included.
typedef struct {
    uint64_t low, high;
    bool any;
} Interval;

typedef struct {
    uint32_t offset;
    Interval interval;
    const Claim *wrong;
} Check;

static uint64_t sign_bit(Scalar scalar) {
    return UINT64_C(1) << (scalar_width(scalar) - 1);
}

// Compares as the type's values do, with NaNs beyond the infinities.
static uint64_t order_key(Scalar view, uint64_t bits) {
    if (scalar_is_float(view) && (bits & sign_bit(view)))
        return ~bits & scalar_mask(view);
    return scalar_is_float(view) || scalar_is_signed(view) ? bits ^ sign_bit(view) : bits;
}

static void widen(Interval *hull, Scalar view, const Allowed *allowed, uint64_t bits) {
    bits &= scalar_mask(view);
    if (!allowed_contains(allowed, bits))
        return;
    if (!hull->any || order_key(view, bits) < order_key(view, hull->low))
        hull->low = bits;
    if (!hull->any || order_key(view, bits) > order_key(view, hull->high))
        hull->high = bits;
    hull->any = true;
}

// A set is a few runs of bit patterns. Each order is monotonic within a sign, so its extremes are
// among the ends of the set's range, the ends of each sign, and the first NaNs.
static Interval hull_of(Scalar view, const Allowed *allowed) {
    const Scalar scalar = allowed->scalar;
    const bool real = scalar_is_float(scalar);
    const uint64_t sign = sign_bit(scalar);
    const uint64_t infinity = real ? scalar_from_double(scalar, INFINITY) : 0;
    const uint64_t landmarks[] = {
        allowed->nominal,
        real ? scalar_from_double(scalar, allowed->low.real) : allowed->low.integer,
        real ? scalar_from_double(scalar, allowed->high.real) : allowed->high.integer,
        0,
        sign,
        infinity,
        sign | infinity,
    };
    Interval hull = {};
    for (size_t i = 0; i < COUNT_OF(landmarks); i++)
        for (uint64_t step = 0; step < 3; step++)
            widen(&hull, view, allowed, landmarks[i] + step - 1);
    return hull;
}

static Interval everything(Scalar view) {
    if (scalar_is_float(view))
        return (Interval){scalar_from_double(view, -INFINITY), scalar_from_double(view, INFINITY),
                          true};
    const uint64_t least = scalar_is_signed(view) ? sign_bit(view) : 0;
    return (Interval){least, (least - 1) & scalar_mask(view), true};
}

// As Amber decides it: a NaN is neither above nor below anything, and the zeros are equal.
static bool passes(Scalar view, Interval interval, uint64_t bits) {
    if (!scalar_is_float(view))
        return order_key(view, interval.low) <= order_key(view, bits) &&
               order_key(view, bits) <= order_key(view, interval.high);
    const double value = scalar_to_double(view, bits);
    return !(value < scalar_to_double(view, interval.low)) &&
           !(value > scalar_to_double(view, interval.high));
}

static int by_offset(const void *first, const void *second) {
    const uint32_t left = ((const Claim *)first)->offset, right = ((const Claim *)second)->offset;
    return (left > right) - (left < right);
}

// The mismatches come first, as they have the user's tolerance and may lie outside every cell.
Claims amber_claims(Script *script, uint32_t resource) {
    const Mismatches *mismatches = &script->export->found->verdict.mismatches;
    const Cells *cells = &script->export->prediction->cells[resource];
    bool *taken = NEW_ARRAY(script->arena, bool, cells->count);
    Claims claims = {};
    for (uint32_t i = 0; i < mismatches->count; i++) {
        const Mismatch *wrong = &mismatches->items[i];
        if (wrong->resource != resource || wrong->allowed.kind > ALLOWED_RANGE ||
            (uint64_t)wrong->offset + scalar_size(wrong->allowed.scalar) >
                script->test_case->resources.items[resource].data.size)
            continue;
        const Cell *cell = cells_find(cells, wrong->offset);
        if (cell)
            taken[cell - cells->items] = true;
        // A weakened value is right, and only its definedness is lost.
        const bool outside = !allowed_contains(&wrong->allowed, wrong->actual);
        LIST_PUSH(script->arena, &claims,
                  (Claim){wrong->offset, wrong->allowed, outside ? wrong : nullptr, wrong->actual});
    }
    for (uint32_t i = 0; i < cells->count; i++) {
        const Allowed *allowed = &cells->items[i].allowed;
        if (!taken[i] && (allowed->kind == ALLOWED_EXACT ||
                          (allowed->kind == ALLOWED_RANGE && !(allowed->flags & ALLOW_REARRANGED))))
            LIST_PUSH(script->arena, &claims,
                      (Claim){.offset = cells->items[i].offset, .allowed = *allowed});
    }
    return claims;
}

Scalar amber_element_for(const Claims *claims) {
    const Claim *chosen = claims->count ? &claims->items[0] : nullptr;
    for (uint32_t i = 0; i < claims->count && !chosen->wrong; i++)
        if (claims->items[i].wrong)
            chosen = &claims->items[i];
    if (!chosen)
        return SCALAR_U32;
    const uint32_t width = scalar_width(chosen->allowed.scalar);
    const Scalar plain = scalar_integer(width, false), with_sign = scalar_integer(width, true);
    const bool needs_sign =
        chosen->wrong && passes(plain, hull_of(plain, &chosen->allowed), chosen->actual) &&
        !passes(with_sign, hull_of(with_sign, &chosen->allowed), chosen->actual);
    return needs_sign ? with_sign : plain;
}

// Amber takes a number for a float only if it has a point, and knows no infinity.
const char *amber_number(Arena *arena, Scalar scalar, uint64_t bits) {
    if (scalar_is_signed(scalar))
        return scalar_format(arena, scalar, bits);
    if (!scalar_is_float(scalar))
        return arena_printf(arena, bits < 1024 ? "%" PRIu64 : "0x%" PRIx64, bits);
    const double value = scalar_to_double(scalar, bits);
    if (!isfinite(value))
        return isnan(value) ? "NaN" : value < 0 ? "-1.0e999" : "1.0e999";
    const char *text = scalar_format(arena, MAX(scalar, SCALAR_F32),
                                     scalar_from_double(MAX(scalar, SCALAR_F32), value));
    const int mantissa = (int)strcspn(text, "e");
    return strchr(text, '.') ? text
                             : arena_printf(arena, "%.*s.0%s", mantissa, text, text + mantissa);
}

// A float image may flush a denormal that is written to it, and change a NaN.
static Interval interval_of(Scalar view, const Allowed *allowed) {
    Interval hull = hull_of(view, allowed);
    if (!scalar_is_float(view))
        return hull;
    const double smallest_normal = view == SCALAR_F16 ? 0x1p-14 : 0x1p-126;
    const double low = scalar_to_double(view, hull.low), high = scalar_to_double(view, hull.high);
    hull.any = hull.any && !isnan(low) && !isnan(high);
    hull.low = low > 0 && low < smallest_normal ? 0 : hull.low;
    hull.high = high < 0 && high > -smallest_normal ? 0 : hull.high;
    return hull;
}

typedef LIST(Check) Checks;

// A claim of another width than the view's says something only where it is exact.
static Checks checks_of(Arena *arena, Scalar view, const Claims *claims) {
    const uint32_t size = scalar_size(view);
    Checks checks = {};
    uint64_t gathered = 0;
    uint32_t next = NONE; // the byte that would continue `gathered`
    for (uint32_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        const uint32_t claim_size = scalar_size(claim->allowed.scalar);
        if (claim_size == size && claim->offset % size == 0) {
            const Interval interval = interval_of(view, &claim->allowed);
            if (interval.any)
                LIST_PUSH(arena, &checks,
                          (Check){claim->offset, interval, claim->wrong ? claim : nullptr});
            continue;
        }
        const bool exact = claim->allowed.kind == ALLOWED_EXACT && !scalar_is_float(view);
        for (uint32_t at = claim->offset; exact && at < claim->offset + claim_size; at++) {
            if (at % size != 0 && at != next)
                continue;
            const uint64_t byte = claim->allowed.nominal >> 8 * (at - claim->offset) & 0xff;
            gathered = (at % size ? gathered : 0) | byte << 8 * (at % size);
            next = at + 1;
            if (next % size == 0)
                LIST_PUSH(arena, &checks,
                          (Check){next - size, {gathered, gathered, true}, nullptr});
        }
    }
    return checks;
}

// Consecutive values that share their EXPECT lines.
typedef struct {
    uint32_t offset, count;
    Interval intervals[ROW_VALUES];
    const Claim *wrong[ROW_VALUES];
} Row;

static void write_line(Script *script, AmberView view, const Row *row, const char *comparator,
                       const uint64_t *values, uint32_t count) {
    Text *text = &script->expectations;
    text_append(script->arena, text, "EXPECT %s IDX %u %s", view.name, row->offset, comparator);
    for (uint32_t i = 0; i < count; i++)
        text_append(script->arena, text, " %s",
                    amber_number(script->arena, view.element, values[i]));
    text_append(script->arena, text, "\n");
}

static void write_remark(Script *script, const Mismatch *wrong) {
    Arena *arena = script->arena;
    text_append(arena, &script->expectations, "# %s%s: allowed %s, got %s\n",
                text_printable(arena, wrong->place),
                wrong->lane == NONE ? "" : arena_printf(arena, ", lane %u", wrong->lane),
                allowed_format(arena, &wrong->allowed),
                scalar_format(arena, wrong->allowed.scalar, wrong->actual));
}

// NE has to name a value for the texel's earlier channels too, so they get an unlikely one.
static void exclude_wrong_value(Script *script, AmberView view, const Row *row, uint32_t channel) {
    const Claim *wrong = row->wrong[channel];
    const uint64_t sign = sign_bit(view.element);
    if (scalar_is_float(view.element) && (wrong->actual & ~sign) == 0 &&
        allowed_contains(&wrong->allowed, wrong->actual ^ sign))
        return;
    if (channel > 0 && scalar_size(view.element) < 4)
        return;
    uint64_t values[ROW_VALUES] = {0x7badf00d, 0x7badf00d, 0x7badf00d, 0x7badf00d};
    values[channel] = wrong->actual;
    write_line(script, view, row, "NE", values, channel + 1);
    script->script->rejects_actual = true;
}

static void write_row(Script *script, AmberView view, const Row *row) {
    const Interval all = everything(view.element);
    uint64_t lows[ROW_VALUES] = {}, highs[ROW_VALUES] = {};
    bool exact = true, has_floor = false, has_ceiling = false;
    for (uint32_t i = 0; i < row->count; i++) {
        const Interval interval = row->intervals[i].any ? row->intervals[i] : all;
        lows[i] = interval.low;
        highs[i] = interval.high;
        // Amber's float EQ has a relative tolerance, which lets anything equal an infinity.
        exact = exact && lows[i] == highs[i] && isfinite(scalar_to_double(view.element, lows[i]));
        has_floor = has_floor || lows[i] != all.low;
        has_ceiling = has_ceiling || highs[i] != all.high;
        if (row->wrong[i])
            write_remark(script, row->wrong[i]->wrong);
    }
    if (exact || has_floor)
        write_line(script, view, row, exact ? "EQ" : "GE", lows, row->count);
    if (!exact && has_ceiling)
        write_line(script, view, row, "LE", highs, row->count);
    for (uint32_t i = 0; i < row->count; i++) {
        if (!row->wrong[i])
            continue;
        if (passes(view.element, row->intervals[i], row->wrong[i]->actual))
            exclude_wrong_value(script, view, row, i);
        else
            script->script->rejects_actual = true;
    }
}

static bool is_exact(Interval interval) {
    return interval.low == interval.high;
}

// In a buffer, a wrong value has a row to itself, and exact values do not share one with ranges.
static bool continues_row(AmberView view, const Row *row, const Check *check) {
    const uint32_t size = scalar_size(view.element);
    if (view.channels > 1)
        return check->offset < row->offset + view.channels * size;
    return row->count < ROW_VALUES && check->offset == row->offset + row->count * size &&
           !check->wrong && !row->wrong[0] &&
           is_exact(check->interval) == is_exact(row->intervals[0]);
}

void amber_expect(Script *script, AmberView view, Claims *claims) {
    if (claims->count)
        qsort(claims->items, claims->count, sizeof(Claim), by_offset);
    const uint32_t size = scalar_size(view.element);
    const Checks checks = checks_of(script->arena, view.element, claims);
    for (uint32_t i = 0; i < checks.count;) {
        Row row = {.offset =
                       checks.items[i].offset / (view.channels * size) * view.channels * size};
        do {
            const Check *check = &checks.items[i++];
            const uint32_t index = (check->offset - row.offset) / size;
            row.intervals[index] = check->interval;
            row.wrong[index] = check->wrong;
            row.count = index + 1;
        } while (i < checks.count && continues_row(view, &row, &checks.items[i]));
        write_row(script, view, &row);
    }
}
