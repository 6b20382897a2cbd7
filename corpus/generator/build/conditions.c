// Comparisons that go both ways, and operations that are defined only behind one.
#include "corpus/generator/build/builder.h"

static void note_landmark(Builder *builder, const Node *node) {
    const Scalar scalar = node->shape->scalar;
    if (node->kind == NODE_CONSTANT && scalar_is_integer(scalar))
        LIST_PUSH(builder->arena, &builder->program->landmarks,
                  (uint64_t)scalar_sign_extend(scalar, node->bits));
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
    if (!second || second->fact.grade != GRADE_EXACT)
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
