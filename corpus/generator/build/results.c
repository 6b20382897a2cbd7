// Where computed values go: each to a member of its own in the lane's record of results, and some
// to the stage's outputs. With no buffer to store in, integers are hashed into one output.
#include "corpus/generator/build/builder.h"

static void add_store(Builder *builder, Symbol *symbol, const Node *value) {
    add_statement(builder, STATEMENT_EVALUATE,
                  make_assignment(builder, make_symbol(builder, symbol), value));
}

static void add_to_digest(Builder *builder, const Node *value) {
    const Fact *fact = &value->fact;
    const bool is_float = scalar_is_float(value->shape->scalar);
    if (fact->grade != GRADE_EXACT || (is_float && fact_magnitude(fact) > 1024))
        return;
    if (value->has_effects) // they may include a change to the digest
        value = symbol_read(builder, symbol_declare(builder, value->shape, value, false));
    if (is_float)
        value = make_conversion(builder, make_with_number(builder, OP_FMul, value, 16), SCALAR_I32);
    value = make_conversion(builder, value, SCALAR_U32);
    const Node *scaled =
        make_with_number(builder, OP_IMul, make_symbol(builder, builder->digest), 31);
    add_store(builder, builder->digest,
              make_operation(builder, OP_IAdd, value->shape, NODES(scaled, value)));
}

static const Node *gen_storable(Builder *builder, const Node *value) {
    const Scalar scalar = value->shape->scalar;
    if (!(builder->stored_scalars >> scalar & 1))
        return make_conversion(
            builder, value,
            scalar_is_float(scalar) ? SCALAR_F32 : scalar_integer(32, scalar_is_signed(scalar)));
    const Scalar narrow = gen_storage_only_scalar(builder, scalar);
    const bool fits = value->fact.grade != GRADE_COARSE &&
                      (!scalar_is_float(scalar) || fact_magnitude(&value->fact) < 0x1p15);
    return narrow != SCALAR_BOOL && fits ? make_conversion(builder, value, narrow) : value;
}

static void gen_parts_as_results(Builder *builder, const Node *value) {
    if (!node_root(value))
        value = make_symbol(builder, symbol_declare(builder, value->shape, value, false));
    node_root(value)->unread = false;
    for (uint32_t i = 0; i < value->shape->count; i++)
        gen_result(builder, make_child(builder, value, i));
}

void gen_result(Builder *builder, const Node *value) {
    const Shape *shape = value->shape;
    const bool is_whole =
        builder->has_results_buffer
            ? shape_is_plain(shape) || !(shape->scalars & ~builder->stored_scalars)
            : shape->kind == TYPE_SCALAR;
    if (!is_whole) {
        gen_parts_as_results(builder, value);
    } else if (builder->has_results_buffer) {
        builder->has_sure_result |= in_main(builder) && builder->frame->at.block_depth == 0;
        value = shape_is_plain(shape) ? gen_storable(builder, value) : value;
        add_store(builder, buffer_add_member(builder, BUFFER_RESULTS, value->shape), value);
    } else {
        add_to_digest(builder, value);
    }
}

static Symbol *add_output(Builder *builder, Scalar scalar, uint32_t count) {
    Symbol *symbol = symbol_create(builder, HOME_OUTPUT, vector_of(builder, scalar, count), 'o');
    symbol->position = builder->stage_outputs.count;
    if (builder->program->stage == STAGE_VERTEX && !scalar_is_float(scalar))
        symbol->interpolation = INTERPOLATE_FLAT;
    LIST_PUSH(builder->arena, &builder->stage_outputs, symbol);
    return symbol;
}

void gen_stage_outputs(Builder *builder) {
    const Stage stage = builder->program->stage;
    if (stage == STAGE_COMPUTE)
        return;
    if (!builder->has_results_buffer) {
        const Shape *word = add_output(builder, SCALAR_U32, 1)->shape;
        builder->digest = symbol_create(builder, HOME_PRIVATE, word, 'd');
        builder->digest->is_mutable = true;
        builder->digest->initialiser = make_bits(builder, word, 1);
    }
    for (uint32_t count = 1 + pick(builder, builder->has_results_buffer ? 2 : 3); count > 0;
         count--) {
        const Scalar scalar = chance(builder, 25) ? gen_word_scalar(builder) : SCALAR_F32;
        add_output(builder, scalar, gen_component_count(builder));
    }
    if (stage == STAGE_VERTEX) {
        LIST_PUSH(builder->arena, &builder->stage_outputs,
                  builtin_symbol(builder, SpvBuiltInPosition));
        LIST_PUSH(builder->arena, &builder->stage_outputs,
                  builtin_symbol(builder, SpvBuiltInPointSize));
    } else if (habit_chance(builder, HABIT_BUILTINS, 30)) {
        LIST_PUSH(builder->arena, &builder->stage_outputs,
                  builtin_symbol(builder, SpvBuiltInFragDepth));
    }
    builder->size += 10 * builder->stage_outputs.count; // for the writes, which come last
}

static const Node *gen_output_value(Builder *builder, const Symbol *output) {
    const Fact want = fact_any(output->shape->scalar, GRADE_COARSE);
    switch (output->builtin) {
    case SpvBuiltInPointSize: return make_number(builder, output->shape, 1);
    case SpvBuiltInFragDepth: return gen_in_range(builder, output->shape, 0, 1, 1);
    case SpvBuiltInPosition: return gen_exact(builder, output->shape, 1);
    default: return gen_expression(builder, output->shape, &want, 1 + pick(builder, 3));
    }
}

void gen_stage_output_writes(Builder *builder) {
    for (uint32_t i = builder->stage_outputs.count; i-- > 0;) {
        Symbol *output = builder->stage_outputs.items[i];
        const bool is_digest = i == 0 && builder->digest;
        add_store(builder, output,
                  is_digest ? make_symbol(builder, builder->digest)
                            : gen_output_value(builder, output));
    }
}
