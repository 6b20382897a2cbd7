// Comparisons that go both ways, the conditions of branches, and what rests on a comparison.
#include "corpus/generator/build/builder.h"

static void note_landmark(Builder *builder, const Node *node) {
    const Scalar scalar = node->shape->scalar;
    if (node->kind == NODE_CONSTANT && scalar_is_integer(scalar))
        LIST_PUSH(builder->arena, &builder->program->landmarks,
                  (uint64_t)scalar_sign_extend(scalar, node->bits));
}

// Which is too often what a leaf of the same range comes to.
static bool is_same_variable(const Node *first, const Node *second) {
    return first->kind == NODE_SYMBOL && second->kind == NODE_SYMBOL &&
           first->symbol == second->symbol;
}

const Node *gen_comparison(Builder *builder, Op op, const Shape *shape, const Shape *left,
                           const Shape *right, uint32_t depth) {
    const char *sign = operations[op].glsl;
    const bool is_equality =
        sign[0] == '=' || sign[0] == '!' || op == OP_FOrdNotEqual || op == OP_FUnordEqual;
    const bool is_float = scalar_is_float(left->scalar);
    const Node *first = is_equality && chance(builder, 45)
                            ? gen_expression(builder, left, &(Fact){.high = 3, .reach = 3}, depth)
                            : gen_exact(builder, left, depth);
    // The other side is drawn from the same range, or else one outcome would be all that is seen.
    Fact near = first->fact.low < first->fact.high && !chance(builder, 12)
                    ? first->fact
                    : fact_any(left->scalar, GRADE_EXACT);
    near.step = (int16_t)(is_float ? MIN(near.step, 0) : 0);
    const uint32_t way = pick(builder, 20);
    const Node *second = way < 9    ? gen_constant(builder, right, &near)
                         : way < 15 ? gen_leaf(builder, right, &near)
                         : way < 19 ? gen_exact(builder, right, depth)
                                    : gen_relative(builder, first, right);
    if (!second || (way < 19 && is_same_variable(first, second)) ||
        second->fact.grade != GRADE_EXACT)
        second = gen_constant(builder, right, &near);
    note_landmark(builder, second);
    return chance(builder, 25) ? make_operation(builder, op, shape, NODES(second, first))
                               : make_operation(builder, op, shape, NODES(first, second));
}

// Such as `d != 0 ? x / d : y` and `i < 4 ? a[i] : y`: a compiler must not run the first side
// early.
const Node *gen_guarded(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    const Shape *truth = vector_of(builder, SCALAR_BOOL, 1);
    const bool divides = scalar_is_integer(shape->scalar) && shape->count == 1 &&
                         builder->stored_scalars >> shape->scalar & 1 && chance(builder, 60);
    const Node *key, *condition, *taken;
    if (divides && chance(builder, 50)) { // a shift too far does no harm unless it is used
        const uint32_t width = scalar_width(shape->scalar);
        key = gen_lane_input(builder, shape, fact_range(0, 1.25 * width));
        condition = make_operation(builder, OP_ULessThan, truth,
                                   NODES(key, make_bits(builder, shape, width)));
        Node *shifted = make_operation(
            builder, chance(builder, 50) ? OP_ShiftRightLogical : OP_ShiftLeftLogical, shape,
            NODES(gen_exact(builder, shape, depth), key));
        shifted->fact = fact_standard(shape->scalar);
        shifted->flags = 0;
        return make_ternary(builder, condition, shifted, gen_expression(builder, shape, want, 0));
    }
    if (divides) {
        const bool is_signed = scalar_is_signed(shape->scalar);
        key = gen_lane_input(builder, shape, fact_range(0, 5));
        condition =
            make_operation(builder, OP_INotEqual, truth, NODES(key, make_bits(builder, shape, 0)));
        const Op op = is_signed ? OP_SDiv : chance(builder, 50) ? OP_UMod : OP_UDiv;
        taken = make_operation(builder, op, shape, NODES(gen_exact(builder, shape, depth), key));
    } else {
        const Shape *word = vector_of(builder, SCALAR_U32, 1);
        const uint32_t count = 2 + pick(builder, 3);
        key = gen_lane_input(builder, word, fact_range(-1, count + 1));
        condition = make_operation(builder, OP_ULessThan, truth,
                                   NODES(key, make_bits(builder, word, count)));
        taken = make_element(
            builder,
            gen_expression(builder, shape_array(&builder->program->shapes, shape, count), want, 0),
            key);
    }
    Node *node = make_ternary(builder, condition, taken, gen_expression(builder, shape, want, 0));
    node->is_guard = true;
    return node;
}

static const Node *gen_compared(Builder *builder, const Node *first, const Node *second) {
    static const Op comparisons[][6] = {
        {OP_ULessThan, OP_UGreaterThan, OP_ULessThanEqual, OP_UGreaterThanEqual, OP_IEqual,
         OP_INotEqual},
        {OP_SLessThan, OP_SGreaterThan, OP_SLessThanEqual, OP_SGreaterThanEqual, OP_IEqual,
         OP_INotEqual},
        {OP_FOrdLessThan, OP_FOrdGreaterThan, OP_FOrdLessThanEqual, OP_FOrdGreaterThanEqual,
         OP_FOrdEqual, OP_FUnordNotEqual},
    };
    const Scalar scalar = first->shape->scalar;
    const Op *row = comparisons[scalar_is_float(scalar) ? 2 : scalar_is_signed(scalar)];
    note_landmark(builder, second);
    return make_operation(builder, row[pick(builder, 6)],
                          vector_of(builder, SCALAR_BOOL, first->shape->count),
                          NODES(first, second));
}

// A value that is worth comparing with another.
static const Node *gen_rival(Builder *builder, const Node *value) {
    Fact near = value->fact;
    near.step = (int16_t)MIN(near.step, 0);
    if (near.low == near.high)
        near = fact_standard(value->shape->scalar);
    const Node *rival =
        chance(builder, 50) ? gen_expression(builder, value->shape, &near, 0) : nullptr;
    return rival && !is_same_variable(rival, value) ? rival
                                                    : gen_constant(builder, value->shape, &near);
}

// Such as a < b ? a : b, and a < 0 ? -a : a, which compilers turn into one operation.
const Node *gen_related_select(Builder *builder, const Shape *shape, const Fact *want,
                               uint32_t depth) {
    const Node *first = gen_exact(builder, shape, MIN(depth, 1));
    const Node *second = gen_rival(builder, first);
    const Node *condition = gen_compared(builder, first, second);
    const uint32_t way = pick(builder, 5);
    if (way == 3)
        second = make_operation(builder, scalar_is_float(shape->scalar) ? OP_FNegate : OP_SNegate,
                                shape, NODES(first));
    if (way == 4)
        second = gen_constant(builder, shape, want);
    return chance(builder, 50)
               ? make_operation(builder, OP_Select, shape, NODES(condition, second, first))
               : make_operation(builder, OP_Select, shape, NODES(condition, first, second));
}

// A comparison or a whole part of a quotient. Where that is a tie, the lane's results are ranges or
// go unchecked; if more is at stake, the lane is drawn again.
const Node *gen_inexact_decision(Builder *builder, const Shape *shape, uint32_t depth) {
    const Shape *real = vector_of(builder, SCALAR_F32, shape->count);
    const Node *dividend = gen_in_range(builder, real, 0, 16, MIN(depth, 1));
    const Node *quotient = make_with_number(builder, OP_FDiv, dividend, 3 + 2 * pick(builder, 3));
    if (shape->scalar == SCALAR_BOOL)
        return gen_compared(builder, quotient,
                            make_number(builder, real, (1 + pick(builder, 4)) / 4.0));
    return make_conversion(builder, quotient, shape->scalar);
}

// Such as !(a < b), and 0 <= a && a < b.
const Node *gen_related_comparisons(Builder *builder, const Shape *shape, uint32_t depth) {
    const Scalar scalar =
        chance(builder, 40) ? gen_float_scalar(builder) : gen_integer_scalar(builder);
    const Node *value = gen_exact(builder, vector_of(builder, scalar, shape->count), MIN(depth, 1));
    const Node *rival = gen_rival(builder, value);
    const Node *first = gen_compared(builder, value, rival);
    if (!chance(builder, 60) || (builder->options->glsl && shape->count > 1))
        return make_operation(builder, OP_LogicalNot, shape, NODES(first));
    const Node *second =
        gen_compared(builder, value, chance(builder, 25) ? rival : gen_rival(builder, value));
    return make_operation(builder, chance(builder, 50) ? OP_LogicalOr : OP_LogicalAnd, shape,
                          NODES(first, second));
}

const Node *gen_lottery(Builder *builder, uint32_t bits) {
    const Shape *word = vector_of(builder, SCALAR_U32, 1);
    if (!builder->coins)
        builder->coins = gen_lane_input(builder, word, fact_range(0, UINT16_MAX))->symbol;
    const uint32_t mask = ((1U << bits) - 1) << pick(builder, 17 - bits);
    const Node *coins =
        make_with_number(builder, OP_BitwiseAnd, make_symbol(builder, builder->coins), mask);
    const bool is_set = chance(builder, 50);
    return make_operation(builder, is_set && bits == 1 ? OP_INotEqual : OP_IEqual,
                          vector_of(builder, SCALAR_BOOL, 1),
                          NODES(coins, make_bits(builder, word, bits == 1 ? 0 : mask)));
}

// Some are such that a compiler can remove the branch, move it out of a loop, or peel the loop.
const Node *gen_condition(Builder *builder) {
    const Frame *frame = builder->frame;
    const Shape *truth = vector_of(builder, SCALAR_BOOL, 1);
    const Fact want = fact_any(SCALAR_BOOL, GRADE_EXACT);
    Symbol *counter =
        frame->at.loop_depth ? frame->loops[frame->at.loop_depth - 1].statement->symbol : nullptr;

    if (counter && chance(builder, 25)) {
        const Node *count = make_symbol(builder, counter);
        return gen_compared(builder, count, gen_rival(builder, count));
    }
    if (habit_chance(builder, HABIT_CONSTANTS, 8))
        return gen_at_level(builder, truth, &want, pick(builder, 2), LEVEL_LITERAL);
    if (habit_chance(builder, HABIT_SPECIALISATION, 15))
        return gen_at_level(builder, truth, &want, pick(builder, 3), LEVEL_SPECIALISED);
    if (habit_chance(builder, HABIT_UNIFORMS, counter ? 18 : 8))
        return gen_at_level(builder, truth, &want, 1, LEVEL_UNIFORM);
    if (chance(builder, has_habit(builder, HABIT_TANGLES) ? 75 : 35))
        return gen_lottery(builder, 1);
    return gen_sequenced(builder, truth, &want, 1 + pick(builder, 3));
}
