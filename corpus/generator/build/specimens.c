// Specimens: single operations, or one upon another, on inputs and notable constants. Every
// operation is as likely as any other, and nothing on the way to an output can hide a wrong result.
// A run of them shares one type, so that it shares its inputs and its stores too.
#include "corpus/generator/build/builder.h"

// Chains, and the operations that have no signature in the table.
static const Node *gen_irregular(Builder *builder, const Shape *shape, const Fact *want) {
    const uint32_t way = pick(builder, 8);
    if (way >= 4)
        return gen_chain(builder, shape, want, 0);
    if (way == 0)
        return gen_extraction(builder, shape, want, 0);
    if (way == 1 && scalar_is_float(shape->scalar))
        return gen_matrix_operation(builder, shape, want, chance(builder, 30));
    if (way == 1 && shape->count == 1)
        return gen_integer_dot(builder, shape, 0);
    return gen_reinterpretation(builder, shape, want, 0);
}

static const Node *gen_specimen(Builder *builder, const Shape *shape) {
    const Fact want =
        fact_any(shape->scalar, builder->has_results_buffer ? GRADE_COARSE : GRADE_EXACT);
    if (chance(builder, 14))
        builder->level_limit =
            habit_chance(builder, HABIT_SPECIALISATION, 60) ? LEVEL_SPECIALISED : LEVEL_LITERAL;
    builder->is_bare = chance(builder, 80);
    const Node *value = chance(builder, 28) && shape->scalar != SCALAR_BOOL
                            ? gen_irregular(builder, shape, &want)
                            : gen_any_application(builder, shape, &want, nullptr);
    for (uint32_t i = 0; i < 2 && value && value->fact.grade <= GRADE_FINE && chance(builder, 50);
         i++) {
        const Node *outer = gen_any_application(builder, shape, &want, value);
        value = outer ? outer : value;
    }
    builder->level_limit = LEVEL_VARYING;
    builder->is_bare = false;
    return value;
}

// Null if the sum would not be exact.
static const Node *make_total(Builder *builder, const Node *total, const Node *value) {
    const Scalar scalar = value->shape->scalar;
    if (total->fact.grade != GRADE_EXACT || value->fact.grade != GRADE_EXACT)
        return nullptr;
    const Op op = scalar_is_float(scalar) ? OP_FAdd
                  : scalar == SCALAR_BOOL ? OP_LogicalNotEqual
                                          : OP_IAdd;
    const Node *sum = make_operation(builder, op, value->shape, NODES(total, value));
    return sum->fact.grade == GRADE_EXACT ? sum : nullptr;
}

static void gen_matrix_specimen(Builder *builder) {
    const Shape *shape = gen_matrix_shape(builder);
    const Fact want = fact_any(shape->scalar, GRADE_COARSE);
    const Node *value = gen_matrix_operation(builder, shape, &want, 0);
    if (value)
        gen_result(builder, value);
}

static void gen_run(Builder *builder) {
    const uint32_t kind = pick(builder, 9);
    const Scalar scalar = kind < 4   ? gen_float_scalar(builder)
                          : kind < 8 ? gen_integer_scalar(builder)
                                     : SCALAR_BOOL;
    const Shape *shape = vector_of(builder, scalar, chance(builder, 35) ? 2 + pick(builder, 3) : 1);

    const Node *kept[4];
    uint32_t kept_count = 0;
    for (uint32_t count = 0; kept_count < COUNT_OF(kept); count++) {
        const uint32_t span = chooser_open_span(builder->chooser);
        const bool more = count < 12 && choose_more(builder->chooser,
                                                    count < 3 + chooser_whim(builder->chooser, 12));
        const Node *value = more ? gen_specimen(builder, shape) : nullptr;
        chooser_close_span(builder->chooser, span);
        if (!more)
            break;
        for (uint32_t i = 0; value && i < kept_count; i++) {
            const Node *total = make_total(builder, kept[i], value);
            kept[i] = total ? total : kept[i];
            value = total ? nullptr : value;
        }
        if (value)
            kept[kept_count++] = value;
    }

    if (shape->count == 1 && kept_count > 1 && builder->has_results_buffer) {
        kept[0] = make_construct(builder, vector_of(builder, scalar, kept_count), kept, kept_count);
        kept_count = 1;
    }
    for (uint32_t i = 0; i < kept_count; i++)
        gen_result(builder, kept[i]);
}

void gen_specimens(Builder *builder) {
    const uint64_t habits = builder->habits;
    builder->habits |= UINT64_C(1) << HABIT_CONSTANTS;
    if (habit_chance(builder, HABIT_MATRICES, 35) && builder->has_results_buffer)
        gen_matrix_specimen(builder);
    else
        gen_run(builder);
    builder->habits = habits;
}
