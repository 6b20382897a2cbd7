// Guards: what is put around a value whose fact is not what its use needs. There are several of
// each kind, so that no one pattern hides the value from an optimiser.
#include "corpus/generator/build/builder.h"

#include <math.h>

static const Node *clamped(Builder *builder, Op op, const Node *value, double low, double high) {
    const Node *floor_node = make_number(builder, value->shape, low);
    return make_operation(builder, op, value->shape,
                          NODES(value, floor_node, make_number(builder, value->shape, high)));
}

// Into the range from 0 to `high`.
static const Node *integer_below(Builder *builder, const Node *value, double high) {
    const Scalar scalar = value->shape->scalar;
    const int bits = high >= 0x1p63 ? 63 : ilogb(high + 1);
    const uint32_t way = pick(builder, 6);
    if (way == 5 && bits > 0 && may_use(builder, OP_ShiftRightLogical))
        return make_with_number(builder, OP_ShiftRightLogical, value, scalar_width(scalar) - bits);
    if (way >= 3 && high < 100 && !scalar_is_signed(scalar) && may_use(builder, OP_UMod))
        return make_with_number(builder, OP_UMod, value, high + 1);
    if (way == 2 && high < 0x1p31 && may_use(builder, OP_UMin))
        return make_with_number(builder, OP_UMin, value, high);
    const Node *mask = make_bits(builder, value->shape, (UINT64_C(1) << bits) - 1);
    return make_operation(builder, OP_BitwiseAnd, value->shape, NODES(value, mask));
}

static const Node *fitted_integer(Builder *builder, const Node *value, const Fact *want) {
    const double low = MAX(want->low, -0x1p40), high = MIN(want->high, 0x1p40);
    if (chance(builder, 15) && may_use(builder, OP_SClamp))
        return clamped(builder, OP_SClamp, value, low, high);
    if (low <= 0 && high > 0)
        return integer_below(builder, value, want->high);
    const double span = MIN(high - low, fact_any(value->shape->scalar, GRADE_EXACT).high);
    if (value->fact.low < 0 || value->fact.high > span)
        value = integer_below(builder, value, span);
    return make_with_number(builder, OP_IAdd, value, low);
}

// Scaling by a power of two keeps a value's variety, where a clamp would flatten it.
static const Node *scaled_into(Builder *builder, const Node *value, double limit) {
    const double magnitude = fact_magnitude(&value->fact);
    if (magnitude <= limit)
        return value;
    const int shift = ilogb(magnitude / limit) + 1;
    return shift > 6 ? value : make_with_number(builder, OP_FMul, value, exp2(-shift));
}

static const Node *moved_into_range(Builder *builder, const Node *value, const Fact *want) {
    const Shape *shape = value->shape;
    if (want->low < 0 && want->high > 0)
        return scaled_into(builder, value, MIN(-want->low, want->high));
    if (want->low < 0)
        return value;
    if (value->fact.low < 0)
        value = make_operation(builder, OP_FAbs, shape, NODES(value));
    if (want->high > want->low)
        value = scaled_into(builder, value, want->high - want->low);
    return value->fact.low < want->low ? make_with_number(builder, OP_FAdd, value, want->low)
                                       : value;
}

static const Node *moved_onto_grid(Builder *builder, const Node *value, int step) {
    static const Op roundings[] = {OP_Floor, OP_Trunc, OP_Ceil, OP_RoundEven};
    const Op rounding = CHOOSE_FROM(builder->chooser, roundings);
    if (value->fact.step >= step)
        return value;
    return make_operation(builder, may_use(builder, rounding) ? rounding : OP_Floor, value->shape,
                          NODES(value));
}

static const Node *fitted_float(Builder *builder, const Node *value, const Fact *want) {
    const bool exact = want->grade == GRADE_EXACT;
    const Node *guarded = value;
    if (chance(builder, 70) && (value->fact.low < want->low || value->fact.high > want->high)) {
        const Node *moved = moved_into_range(builder, value, want);
        if (moved->fact.grade <= want->grade && (!exact || moved->fact.step >= want->step))
            guarded = moved;
    }
    if (exact)
        guarded = moved_onto_grid(builder, guarded, want->step);
    const bool too_low = guarded->fact.low<want->low, too_high = guarded->fact.high> want->high;
    if (too_low && too_high)
        return clamped(builder, OP_FClamp, guarded, want->low, want->high);
    if (too_low)
        return make_with_number(builder, OP_FMax, guarded, want->low);
    return too_high ? make_with_number(builder, OP_FMin, guarded, want->high) : guarded;
}

const Node *gen_fitted(Builder *builder, const Node *value, const Fact *want) {
    const Shape *shape = value->shape;
    if (shape_innermost(shape)->kind == TYPE_STRUCT || shape->scalar == SCALAR_BOOL ||
        fact_within(&value->fact, want, shape->scalar))
        return value;
    if (shape_is_plain(shape) && value->fact.grade <= MIN(want->grade, GRADE_FINE)) {
        const bool was_relaxed = builder->relaxed;
        builder->relaxed = false;
        value = scalar_is_float(shape->scalar) ? fitted_float(builder, value, want)
                                               : fitted_integer(builder, value, want);
        builder->relaxed = was_relaxed;
        if (fact_within(&value->fact, want, shape->scalar))
            return value;
    }
    return gen_constant(builder, shape, want);
}
