// Where computed values go: each to a member of its own in the lane's record of results. With no
// buffer to store in, exact ones are hashed into one of the stage's outputs.
#include "corpus/generator/build/builder.h"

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
    add_store(builder, make_symbol(builder, builder->digest),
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

// A conversion to 16 bits that goes straight to memory may say how it rounds.
static const Node *gen_rounding(Builder *builder, const Node *value) {
    if (value->op != OP_FConvert || value->shape->scalar != SCALAR_F16 || builder->options->glsl ||
        !chance(builder, 40))
        return value;
    Node *rounded = arena_copy(builder->arena, value, sizeof(Node));
    rounded->flags |= ID_ROUNDING_MODE;
    rounded->literal = chance(builder, 50) ? SpvFPRoundingModeRTZ : SpvFPRoundingModeRTE;
    return rounded;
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
        builder->has_sure_result |= in_main(builder) && builder->frame->at.block_depth == 0 &&
                                    value->fact.grade == GRADE_EXACT;
        value = shape_is_plain(shape) ? gen_rounding(builder, gen_storable(builder, value)) : value;
        add_store(builder,
                  make_symbol(builder, buffer_add_member(builder, BUFFER_RESULTS, value->shape)),
                  value);
    } else {
        add_to_digest(builder, value);
    }
}

void gen_sure_result(Builder *builder) {
    if (builder->program->stage == STAGE_COMPUTE && !builder->has_sure_result)
        gen_result(builder, make_symbol(builder, builder->program->lane));
}
