// EXPECT and probe, as allowed sets. The tolerances are those of Amber's own verifier.
#include "corpus/amber/script.h"

#include <math.h>

enum { MAX_EXPECTATIONS = 1 << 20 };
static const double EQUAL_PERCENT = 1e-6, COLOUR_TOLERANCE = 0.002;

Tolerances take_tolerances(Script *script) {
    Tolerances tolerances = {};
    do {
        tolerances.values[tolerances.count] = fabs(take_real(script));
        tolerances.is_percent[tolerances.count] = accept_word(script, "%");
    } while (++tolerances.count < 4 && number_is_next(script));
    return tolerances;
}

static void add(Script *script, Expectation expectation) {
    if (script->test_case->expectations.count == MAX_EXPECTATIONS)
        script_unsupported(script, "more than %d expected values", MAX_EXPECTATIONS);
    expectation.line = script->line;
    expectation.allowed.origin = NONE;
    expectation.allowed.reason = REASON_STATED;
    LIST_PUSH(script->arena, &script->test_case->expectations, expectation);
}

// The scalars from `low` to `high`. If there is none, no value will do.
static Expectation between(Scalar scalar, double low, double high) {
    Expectation expectation = {EXPECT_IN, .count = 1};
    Allowed *allowed = &expectation.allowed;
    *allowed = (Allowed){.scalar = scalar, .kind = ALLOWED_RANGE, .flags = ALLOW_TIGHT};
    if (scalar_is_float(scalar)) {
        allowed->low.real = low;
        allowed->high.real = high;
        allowed->flags |= ALLOW_EITHER_ZERO | (isnan(low) ? ALLOW_NAN : 0);
        allowed->nominal = scalar_from_double(scalar, low / 2 + high / 2);
        return expectation;
    }
    allowed->nominal = allowed->low.integer = scalar_from_double(scalar, ceil(low));
    allowed->high.integer = scalar_from_double(scalar, floor(high));
    const double least = scalar_to_double(scalar, allowed->low.integer);
    if (!(least >= low && least <= high)) {
        expectation.kind = EXPECT_NOT_IN;
        allowed->high.integer = (allowed->low.integer - 1) & scalar_mask(scalar);
    }
    return expectation;
}

static Expectation near(Scalar scalar, double value, double tolerance, bool is_percent) {
    const double margin = isinf(value) ? 0 : is_percent ? fabs(value) * tolerance / 100 : tolerance;
    return between(scalar, value - margin, value + margin);
}

static Expectation compared(Scalar scalar, Comparison comparison, uint64_t bits,
                            const Tolerances *tolerances) {
    // Amber compares a half as a float.
    const double value = scalar_to_double(scalar == SCALAR_F16 ? SCALAR_F32 : scalar, bits);
    if (tolerances && tolerances->count)
        return near(scalar, value, tolerances->values[0], tolerances->is_percent[0]);
    // Each ordering is "at least" or "at most", or the opposite of one.
    const bool upwards = comparison == COMPARE_LESS || comparison == COMPARE_GREATER_OR_EQUAL;
    Expectation expectation = comparison <= COMPARE_NOT_EQUAL
                                  ? near(scalar, value, EQUAL_PERCENT, true)
                              : upwards ? between(scalar, value, INFINITY)
                                        : between(scalar, -INFINITY, value);
    Allowed *allowed = &expectation.allowed;
    if (!scalar_is_float(scalar) && comparison <= COMPARE_NOT_EQUAL)
        *allowed = (Allowed){bits, .scalar = scalar, .kind = ALLOWED_EXACT};
    else if (!scalar_is_float(scalar)) // a double does not hold every 64-bit integer
        (upwards ? &allowed->low : &allowed->high)->integer = bits;
    const bool is_opposite = comparison == COMPARE_NOT_EQUAL || comparison == COMPARE_LESS ||
                             comparison == COMPARE_GREATER;
    expectation.kind = is_opposite ? EXPECT_NOT_IN : EXPECT_IN;
    return expectation;
}

void expect_values(Script *script, Buffer *buffer, const DataType *type, uint32_t offset,
                   Comparison comparison, const Tolerances *tolerances) {
    const uint32_t resource = buffer_watch(script, buffer);
    uint32_t index = 0;
    do {
        const Scalar scalar = type_field_scalar(type, index);
        const uint64_t bits = take_bits(script, scalar == SCALAR_F16 ? SCALAR_F32 : scalar);
        const uint64_t at = offset + type_field_offset(type, index++);
        if (at + scalar_size(scalar) > buffer->bytes.count)
            script_error(script, "byte %llu is past the end of %s", (unsigned long long)at,
                         buffer->name);
        Expectation expectation = compared(scalar, comparison, bits, tolerances);
        expectation.resource = resource;
        expectation.offset = (uint32_t)at;
        add(script, expectation);
    } while (line_has_more(script));
}

// A percentage is of the texel's value here, not of the expected one.
static Expectation channel_near(const Format *format, uint32_t channel, double value,
                                double tolerance, bool is_percent) {
    const uint32_t width = format->bits[channel];
    const bool is_signed = format->numeric == NUMERIC_SNORM || format->numeric == NUMERIC_SINT;
    double ends[] = {value - tolerance, value + tolerance};
    if (is_percent) {
        ends[value < 0] = value / (1 + tolerance / 100);
        ends[value >= 0] = value / fmax(1 - tolerance / 100, 1e-9);
    }
    if (format->numeric == NUMERIC_SFLOAT)
        return between(scalar_float(width), ends[0], ends[1]);
    for (uint32_t i = 0; i < 2; i++) {
        if (format->numeric == NUMERIC_SRGB && channel < 3)
            ends[i] = linear_to_srgb(ends[i]);
        if (!format_is_integer(format))
            ends[i] *= ldexp(1, (int)width - is_signed) - 1;
    }
    // The expected colour is a float, so a value that is on the boundary is not lost to rounding.
    return between(scalar_integer(width, is_signed), ends[0] - 1e-4, ends[1] + 1e-4);
}

void expect_colour(Script *script, Buffer *buffer, const uint32_t rectangle[4],
                   const double *colour, uint32_t channels, const Tolerances *tolerances) {
    const Format *format = buffer->type.format;
    const Image *image = &buffer->image;
    if (!format || format->bits[0] % 8)
        script_unsupported(script, "expecting a colour of %s", buffer->type.name);
    if ((uint64_t)rectangle[0] + rectangle[2] > image->width ||
        (uint64_t)rectangle[1] + rectangle[3] > image->height)
        script_error(script, "the rectangle is not within the %ux%u pixels of %s", image->width,
                     image->height, buffer->name);
    const uint32_t resource = buffer_watch(script, buffer), size = buffer->type.size;
    const uint32_t rows = rectangle[2] == image->width ? MIN(rectangle[3], 1) : rectangle[3];
    for (uint32_t channel = 0; channel < MIN(channels, format->channel_count); channel++) {
        const uint32_t which = channel < tolerances->count && tolerances->count == 4 ? channel : 0;
        Expectation expectation =
            channel_near(format, channel, colour[channel],
                         tolerances->count ? tolerances->values[which] : COLOUR_TOLERANCE,
                         tolerances->is_percent[which]);
        expectation.resource = resource;
        expectation.stride = size;
        for (uint32_t row = 0; row < rows && rectangle[2]; row++) {
            expectation.count = rectangle[2] * (rectangle[3] / rows);
            expectation.offset = ((rectangle[1] + row) * image->width + rectangle[0]) * size +
                                 format->shift[channel] / 8;
            add(script, expectation);
        }
    }
}

void expect_same(Script *script, Buffer *first, Buffer *second) {
    if (first->bytes.count != second->bytes.count || first->bytes.count == 0)
        script_error(script, "EQ_BUFFER takes two buffers of one size");
    Scalar scalar = type_field_scalar(&first->type, 0);
    if (first->bytes.count % scalar_size(scalar))
        scalar = SCALAR_U8;
    const uint32_t resource = buffer_watch(script, first), other = buffer_watch(script, second);
    add(script,
        (Expectation){EXPECT_SAME, resource, .count = first->bytes.count / scalar_size(scalar),
                      .stride = scalar_size(scalar), .other = other,
                      .allowed = {.scalar = scalar, .kind = ALLOWED_EXACT}});
}
