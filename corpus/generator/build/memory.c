// Memory beyond a lane's own variables: buffer members that are read back, variable pointers,
// atomics, and workgroup memory with its barriers. Nothing here races.
#include "corpus/generator/build/builder.h"

constexpr uint32_t MAX_WORKGROUP_BYTES = 16384;

// A variable like any other, but in the lane's record of results, so a compiler must mind aliasing.
void gen_buffer_variable(Builder *builder) {
    const Shape *shape = gen_shape(builder);
    if (shape->scalars & ~(builder->stored_scalars & builder->program->computed_scalars))
        return;
    Symbol *symbol = buffer_add_member(builder, BUFFER_RESULTS, shape);
    symbol->is_mutable = true;
    LIST_PUSH(builder->arena, &builder->privates, symbol);
}

static const Node *gen_pointed_place(Builder *builder, const Node *array, uint32_t depth) {
    if (depth == 0)
        return gen_element(builder, array);
    const Node *condition = gen_exact(builder, vector_of(builder, SCALAR_BOOL, 1), 1);
    const Node *first = gen_pointed_place(builder, array, pick(builder, depth));
    Node *choice = make_ternary(builder, condition, first, gen_element(builder, array));
    choice->kind = NODE_PLACE_CHOICE;
    return choice;
}

static const Node *gen_pointer_comparison(Builder *builder, const Node *array) {
    const Op op = OP_PtrEqual + pick(builder, 3);
    const Node *first = gen_pointed_place(builder, array, pick(builder, 2));
    const Node *second = gen_element(builder, array);
    return make_operation(builder, op,
                          vector_of(builder, op == OP_PtrDiff ? SCALAR_I32 : SCALAR_BOOL, 1),
                          NODES(first, second));
}

// An array in a storage buffer, whose elements are read, written and compared by pointer.
void gen_pointer_use(Builder *builder) {
    const Program *program = builder->program;
    const Shape *shape = gen_plain_shape(builder);
    const bool writes = chance(builder, 60) && program->stage == STAGE_COMPUTE;
    const BufferRole role = writes ? BUFFER_RESULTS : BUFFER_LANE_INPUTS;
    if (shape->scalars & ~builder->stored_scalars || program->buffers[role].reach != REACH_DIRECT)
        return;
    Symbol *symbol = buffer_add_member(
        builder, role, shape_array(&builder->program->shapes, shape, 2 + pick(builder, 3)));
    symbol->is_pointed_at = true;
    symbol->is_mutable = writes;
    const Node *array = make_symbol(builder, symbol);
    for (uint32_t count = writes ? 1 + pick(builder, 2) : 0; count > 0; count--) {
        const Node *place = gen_pointed_place(builder, array, pick(builder, 3));
        add_store(builder, place, gen_expression(builder, shape, &symbol->fact, 1));
    }
    const Node *value = chance(builder, 30) && program->version >= SPIRV_VERSION(1, 4)
                            ? gen_pointer_comparison(builder, array)
                            : gen_pointed_place(builder, array, pick(builder, 3));
    symbol_declare(builder, value->shape, value, false);
}

// How many records the buffer of results has.
void gen_array_length(Builder *builder) {
    const Shape *word = vector_of(builder, SCALAR_U32, 1);
    Node *length = make_operation(builder, OP_ArrayLength, word, nullptr, 0);
    length->level = LEVEL_UNIFORM;
    gen_result(builder, length);
}

static const Shape *gen_atomic_shape(Builder *builder) {
    const bool wide = chance(builder, 50) && computes_with(builder, SCALAR_U64) &&
                      has_feature(builder, FEATURE_INT64_ATOMICS);
    return vector_of(builder, scalar_integer(wide ? 64 : 32, chance(builder, 50)), 1);
}

// The first five give the same total in any order.
static Op gen_atomic_op(Builder *builder, Scalar scalar, bool contended) {
    static const Op ops[] = {OP_AtomicIAdd,
                             OP_AtomicUMin,
                             OP_AtomicUMax,
                             OP_AtomicISub,
                             OP_AtomicIIncrement,
                             OP_AtomicIDecrement,
                             OP_AtomicAnd,
                             OP_AtomicOr,
                             OP_AtomicXor,
                             OP_AtomicExchange,
                             OP_AtomicCompareExchange,
                             OP_AtomicLoad,
                             OP_AtomicStore};
    const Op op = ops[pick(builder, contended ? 9 : COUNT_OF(ops))];
    if ((builder->options->glsl && !operations[op].glsl[0]) || !may_use(builder, op))
        return OP_AtomicIAdd;
    const bool reads_sign =
        scalar_is_signed(scalar) !=
        (habit_chance(builder, HABIT_MIXED_SIGNS, 30) && !builder->options->glsl);
    return op == OP_AtomicUMin && reads_sign   ? OP_AtomicSMin
           : op == OP_AtomicUMax && reads_sign ? OP_AtomicSMax
                                               : op;
}

const Node *gen_atomic_on(Builder *builder, const Node *place, bool contended) {
    const Shape *shape = place->shape;
    const Op op = gen_atomic_op(builder, shape->scalar, contended);
    const Node *operands[3] = {place};
    uint32_t count = 1;
    if (op != OP_AtomicLoad && op != OP_AtomicIIncrement && op != OP_AtomicIDecrement)
        operands[count++] = gen_exact(builder, shape, pick(builder, 3));
    if (op == OP_AtomicCompareExchange)
        operands[count++] = gen_in_range(builder, shape, 0, 1, 0);
    Node *node =
        make_operation(builder, op, op == OP_AtomicStore ? nullptr : shape, operands, count);
    node->level = LEVEL_VARYING;
    node->has_effects = true;
    node->is_stable = false;
    return node;
}

// One kind of update from many lanes, whose total is known; or any kind on a word of the lane's
// own.
void gen_atomic(Builder *builder) {
    const Shape *shape = gen_atomic_shape(builder);
    const bool contended = chance(builder, 40);
    const bool in_bins = contended && chance(builder, 40);
    Symbol *symbol =
        buffer_add_member(builder, contended ? BUFFER_COUNTERS : BUFFER_RESULTS,
                          in_bins ? shape_array(&builder->program->shapes, shape, 4) : shape);
    symbol->is_mutable = true;
    symbol->fact = chance(builder, 50) ? symbol->fact : fact_range(0, 1); // as it starts
    const Node *place = make_symbol(builder, symbol);
    if (in_bins)
        place = make_element(builder, place,
                             gen_in_range(builder, vector_of(builder, SCALAR_U32, 1), 0, 3, 1));
    for (uint32_t count = contended ? 1 : 1 + pick(builder, 2); count > 0; count--) {
        const Node *atomic = gen_atomic_on(builder, place, contended);
        if (contended || !atomic->shape)
            add_statement(builder, STATEMENT_EVALUATE, atomic);
        else
            symbol_declare(builder, shape, atomic, false);
    }
}

static void add_barrier(Builder *builder) {
    if (chance(builder, 30))
        add_statement(builder, STATEMENT_INSTRUCTION, nullptr)->op = OP_MemoryBarrier;
    add_statement(builder, STATEMENT_INSTRUCTION, nullptr)->op = OP_ControlBarrier;
    builder->size += 2;
}

// Each lane writes its own element of a shared array; after a barrier it may read any of them, or
// after one more, what all lanes made of one with atomics.
void gen_exchange(Builder *builder) {
    Program *program = builder->program;
    const uint32_t lanes = program->local_size[0] * program->local_size[1] * program->local_size[2];
    const bool atomically = chance(builder, 25);
    const Shape *shape = atomically            ? vector_of(builder, gen_word_scalar(builder), 1)
                         : chance(builder, 20) ? gen_shape(builder)
                                               : gen_plain_shape(builder);
    const Shape *array = shape_array(&program->shapes, shape, lanes);
    const uint32_t size = shape_size(array, (Packing){.rule = RULE_STD140});
    if (builder->workgroup_bytes + size > MAX_WORKGROUP_BYTES ||
        !may_use(builder, OP_ControlBarrier))
        return;
    builder->workgroup_bytes += size;
    builder->frame->routine->is_collective = true;
    const Node *value = gen_exact(builder, shape, gen_depth(builder));
    Symbol *shared = symbol_create(builder, HOME_WORKGROUP, array, 'w');
    shared->is_mutable = true;
    shared->fact = atomically ? fact_standard(shape->scalar) : value->fact;
    const Node *own = make_builtin(builder, SpvBuiltInLocalInvocationIndex);
    const Node *whole = make_symbol(builder, shared);
    add_store(builder, make_element(builder, whole, own), value);
    add_barrier(builder);
    if (atomically) {
        const Node *bin = make_element(builder, whole, gen_in_range(builder, own->shape, 0, 3, 1));
        add_statement(builder, STATEMENT_EVALUATE, gen_atomic_on(builder, bin, true));
        add_barrier(builder);
    }
    const Node *other =
        chance(builder, 50)
            ? gen_in_range(builder, own->shape, 0, atomically ? 3 : lanes - 1, 1)
            : make_with_number(builder, OP_UMod,
                               make_with_number(builder, OP_IAdd, own, 1 + pick(builder, lanes)),
                               lanes);
    symbol_declare(builder, shape, make_element(builder, whole, other), false);
    if (builder->frame->at.loop_depth || !in_main(builder)) // before it is written again
        add_barrier(builder);
}
