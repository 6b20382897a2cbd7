// Constants, weighted to those that compilers have rules for: 0, 1, -1, powers of two and their
// neighbours, the ends of a type, and composites that are null or all alike.
#include "corpus/generator/build/builder.h"

#include <math.h>

// Many rules need the same constant twice, as in (x << n) >> n.
constexpr uint32_t ECHO_PERCENT = 10;

static uint64_t gen_integer_bits(Builder *builder, Scalar scalar) {
    static const uint8_t weights[] = {12, 12, 20, 9, 7, 12, 8, 6, 4, 4, 3, 3, 6};
    const uint32_t width = scalar_width(scalar);
    const uint64_t sign = UINT64_C(1) << (width - 1);
    switch (choose_weighted(builder->chooser, weights, COUNT_OF(weights))) {
    case 0: return 0;
    case 1: return 1;
    case 2: return 2 + pick(builder, 8);
    case 3: return UINT64_MAX;
    case 4: return -(uint64_t)(2 + pick(builder, 8));
    case 5: return UINT64_C(1) << pick(builder, width);
    case 6: return (UINT64_C(2) << pick(builder, width)) - 1;
    case 7: return sign;
    case 8: return sign - 1;
    case 9: return UINT64_MAX << 4 * pick(builder, width / 4);
    case 10: return width - 1 + pick(builder, 2);
    case 11: return (UINT64_C(1) << pick(builder, width)) + 1;
    default: return choose_bits(builder->chooser, 1 + pick(builder, width / 8));
    }
}

static const Node *gen_integer(Builder *builder, const Shape *shape, const Fact *want) {
    const uint64_t bits = chance(builder, ECHO_PERCENT)
                              ? scalar_from_double(SCALAR_I64, builder->last_constant)
                              : gen_integer_bits(builder, shape->scalar);
    const double value = (double)scalar_sign_extend(shape->scalar, bits);
    if (value >= want->low && value <= want->high)
        return make_bits(builder, shape, bits);
    const double low = MAX(want->low, MIN(want->high, 0) - 64);
    const double span = MIN(want->high - low, 127);
    const uint32_t offset = pick(builder, (uint32_t)(1.1 * span) + 3); // the upper end is likelier
    return make_number(builder, shape, low + MIN(offset, span));
}

static double gen_float_value(Builder *builder, bool narrow, Grade grade) {
    static const uint8_t weights[] = {12, 14, 9, 18, 22, 6, 10, 7};
    static const double halves[] = {2, 0.5, -2, 4, 0.25, -0.5, 3, 8};
    static const double decimals[] = {0.1,  0.3, 1 / 3.0, 3.14159265358979,
                                      -0.7, 1.1, 0.01,    12.9898};
    switch (choose_weighted(builder->chooser, weights, COUNT_OF(weights))) {
    case 0: return chance(builder, 12) ? -0.0 : 0;
    case 1: return 1;
    case 2: return -1;
    case 3: return CHOOSE_FROM(builder->chooser, halves);
    case 4: return ((double)pick(builder, 33) - 16) / (narrow ? 2 : 4);
    case 5: return (double)pick(builder, narrow ? 16 : 256);
    case 6: {
        const double decimal = CHOOSE_FROM(builder->chooser, decimals);
        return grade == GRADE_EXACT ? round(decimal * 4) / 4 : decimal;
    }
    default: return exp2((double)pick(builder, narrow ? 10 : 34) - (narrow ? 4 : 10));
    }
}

static const Node *gen_float(Builder *builder, const Shape *shape, const Fact *want) {
    const Scalar scalar = shape->scalar;
    const bool narrow = scalar == SCALAR_F16 || builder->relaxed;
    const bool echoes = chance(builder, ECHO_PERCENT) && fabs(builder->last_constant) <= 16;
    double value = echoes ? round(4 * builder->last_constant) / 4
                          : gen_float_value(builder, narrow, want->grade);
    if (scalar == SCALAR_F64) // a double is promised only a float's precision
        value = (float)value;
    const uint64_t bits = scalar_from_double(scalar, value);
    const Fact fact = fact_of_constant(scalar, bits);
    if (fact_within(&fact, want, scalar))
        return make_bits(builder, shape, bits);
    const double unit = exp2(want->grade == GRADE_EXACT ? MAX(want->step, -2) : -2);
    const double first = ceil(MAX(want->low, MIN(want->high, 0) - 8) / unit);
    const double span = MIN(floor(want->high / unit) - first, 63);
    if (span < 0)
        return make_number(builder, shape, want->low);
    return make_number(builder, shape, (first + pick(builder, (uint32_t)span + 1)) * unit);
}

typedef enum { PARTS_ALIKE, PARTS_ZERO, PARTS_APART, PARTS_ZERO_OR_ONE } Parts;

static const Node *gen_parts(Builder *builder, const Shape *shape, const Fact *want, Parts parts) {
    if (shape->kind == TYPE_SCALAR) {
        if (parts == PARTS_ZERO && want->low <= 0 && want->high >= 0)
            return make_bits(builder, shape, 0);
        if (shape->scalar == SCALAR_BOOL)
            return make_bits(builder, shape, chance(builder, 50));
        if (parts == PARTS_ZERO_OR_ONE && want->low <= 0 && want->high >= 1 && want->step <= 0)
            return make_number(builder, shape, chance(builder, 35));
        const Node *number = scalar_is_float(shape->scalar) ? gen_float(builder, shape, want)
                                                            : gen_integer(builder, shape, want);
        builder->last_constant = number->fact.low;
        return number;
    }
    const uint32_t count = shape->kind == TYPE_VECTOR && parts < PARTS_APART ? 1 : shape->count;
    const Node **children = NEW_ARRAY(builder->arena, const Node *, count);
    for (uint32_t i = 0; i < count; i++) {
        const Shape *child = shape_child(shape, i);
        const Fact wanted = shape->kind == TYPE_STRUCT ? fact_standard(child->scalar) : *want;
        children[i] = gen_parts(builder, child, &wanted, parts);
    }
    return make_construct(builder, shape, children, count);
}

const Node *gen_constant(Builder *builder, const Shape *shape, const Fact *want) {
    static const uint8_t weights[] = {
        [PARTS_ALIKE] = 8, [PARTS_ZERO] = 3, [PARTS_APART] = 7, [PARTS_ZERO_OR_ONE] = 2};
    const uint32_t size = builder->size;
    const Parts parts = shape->kind == TYPE_SCALAR
                            ? PARTS_APART
                            : choose_weighted(builder->chooser, weights, COUNT_OF(weights));
    const Node *constant = gen_parts(builder, shape, want, parts);
    builder->size -= (builder->size - size) / 2; // many are declared already
    return constant;
}
