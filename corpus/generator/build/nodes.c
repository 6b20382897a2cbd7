// Makes nodes and statements, works out their facts and decorations, and counts their cost.
#include "corpus/generator/build/builder.h"

static void count_cost(Builder *builder, uint32_t instructions) {
    builder->size += instructions;
    builder->work += instructions * builder->frame->at.repeats;
}

Node *make_node(Builder *builder, NodeKind kind, const Shape *shape, const Node *const *operands,
                uint32_t count) {
    Node *node = arena_alloc(builder->arena, sizeof(Node) + count * sizeof(const Node *));
    node->kind = kind;
    node->shape = shape;
    node->count = count;
    node->operands = (const Node **)(node + 1);
    node->size = 1;
    node->serial = builder->node_count++;
    node->is_stable = true;
    for (uint32_t i = 0; i < count; i++) {
        const Node *operand = node->operands[i] = operands[i];
        node->level = MAX(node->level, operand->level);
        node->size += operand->size;
        node->is_stable &= operand->is_stable;
        node->has_effects |= operand->has_effects;
        node->has_branches |= operand->has_branches;
        // In GLSL an expression takes its precision from its operands.
        if (builder->options->glsl && shape && shape->scalar == SCALAR_F32)
            node->flags |= operand->flags & ID_RELAXED;
    }
    count_cost(builder, 1);
    return node;
}

const Node *make_bits(Builder *builder, const Shape *shape, uint64_t bits) {
    if (shape->kind != TYPE_SCALAR)
        return make_construct(builder, shape, NODES(make_bits(builder, shape->element, bits)));
    Node *node = make_node(builder, NODE_CONSTANT, shape, nullptr, 0);
    node->bits = bits & scalar_mask(shape->scalar);
    node->fact = fact_of_constant(shape->scalar, node->bits);
    node->is_constant = true;
    return node;
}

const Node *make_number(Builder *builder, const Shape *shape, double value) {
    if (scalar_is_float(shape->scalar))
        return make_bits(builder, shape, scalar_from_double(shape->scalar, value));
    return make_bits(builder, shape, value >= 0x1p63 ? INT64_MAX : (uint64_t)(int64_t)value);
}

Node *make_symbol(Builder *builder, Symbol *symbol) {
    Node *node = make_node(builder, NODE_SYMBOL, symbol->shape, nullptr, 0);
    node->symbol = symbol;
    symbol->main_reads += in_main(builder);
    node->fact = symbol->fact;
    node->level = symbol->level;
    node->is_stable = !symbol->is_mutable;
    node->flags = symbol->relaxed ? ID_RELAXED : 0;
    if (symbol->buffer) {
        count_cost(builder, 1);
        if (buffer_is_per_lane(symbol->buffer) && !in_main(builder)) {
            builder->program->lane->home = HOME_PRIVATE;
            builder->frame->routine->needs_lane = true;
        }
    }
    return node;
}

static bool fits_16_bits(const Node *node) {
    if (node->shape->scalar != SCALAR_I32 && node->shape->scalar != SCALAR_U32)
        return false;
    return node->fact.low >= (scalar_is_signed(node->shape->scalar) ? INT16_MIN : 0) &&
           node->fact.high <= INT16_MAX;
}

// Whether the operands of a float operation are within RelaxedPrecision's range.
static bool may_relax_floats(const Node *node) {
    const Family family = operations[node->op].family;
    bool fits =
        node->shape->scalar == SCALAR_F32 && family >= FAMILY_FLOAT && family != FAMILY_PACK;
    for (uint32_t i = 0; i < node->count; i++)
        fits &= node->operands[i]->fact.reach < 0x1p13;
    return fits;
}

static void decorate_integer(const Builder *builder, Node *node) {
    bool small = fits_16_bits(node), positive = node->fact.low >= 0;
    for (uint32_t i = 0; i < node->count; i++) {
        small &= fits_16_bits(node->operands[i]) &&
                 node->operands[i]->shape->scalar == node->shape->scalar;
        positive &= node->operands[i]->fact.low >= 0;
    }
    if (builder->relaxed && small && operations[node->op].family == FAMILY_INTEGER)
        node->flags |= ID_RELAXED;
    const Op op = node->op;
    const bool may_promise = (op >= OP_SNegate && op <= OP_IMul) || op == OP_ShiftLeftLogical;
    const bool stays_in_range = node->fact.low > fact_any(node->shape->scalar, GRADE_EXACT).low;
    if (may_promise && stays_in_range && has_habit(builder, HABIT_HINTS) &&
        builder->program->version >= SPIRV_VERSION(1, 4))
        node->flags |= ID_NO_SIGNED_WRAP | (positive && op != OP_SNegate ? ID_NO_UNSIGNED_WRAP : 0);
}

Node *make_operation(Builder *builder, Op op, const Shape *shape, const Node *const *operands,
                     uint32_t count) {
    Node *node = make_node(builder, NODE_OPERATION, shape, operands, count);
    node->op = op;
    op_set_add(&builder->program->ops, op);
    if (!shape)
        return node;
    if (builder->relaxed && may_relax_floats(node))
        node->flags |= ID_RELAXED;
    Application application = {.op = op,
                               .shape = shape,
                               .first_shape = count ? operands[0]->shape : shape,
                               .relaxed = node->flags & ID_RELAXED};
    for (uint32_t i = 0; i < MIN(count, COUNT_OF(application.operands)); i++)
        application.operands[i] = operands[i]->fact;
    node->fact = fact_of_application(&application);
    if (builder->options->glsl)
        return node; // its other decorations come from declarations
    const bool contracts = (op >= OP_FNegate && op <= OP_VectorTimesScalar) || op == OP_Dot ||
                           (op >= OP_MatrixTimesScalar && op <= OP_OuterProduct);
    if (builder->precise && contracts)
        node->flags |= ID_NO_CONTRACTION;
    if (scalar_is_integer(shape->scalar))
        decorate_integer(builder, node);
    count_cost(builder, node->flags != 0);
    return node;
}

const Node *make_with_number(Builder *builder, Op op, const Node *value, double number) {
    return make_operation(builder, op, value->shape,
                          NODES(value, make_number(builder, value->shape, number)));
}

const Node *make_construct(Builder *builder, const Shape *shape, const Node *const *parts,
                           uint32_t count) {
    Node *node = make_node(builder, NODE_CONSTRUCT, shape, parts, count);
    node->fact = parts[0]->fact;
    node->is_constant = true;
    for (uint32_t i = 0; i < count; i++) {
        node->fact = fact_join(node->fact, parts[i]->fact);
        node->is_constant &= parts[i]->is_constant && parts[i]->shape == shape_child(shape, i);
    }
    if (shape->kind == TYPE_STRUCT)
        node->fact = fact_standard(shape->scalar);
    return node;
}

const Node *make_element(Builder *builder, const Node *composite, const Node *index) {
    const bool is_field = composite->shape->kind == TYPE_STRUCT;
    const Shape *shape = shape_child(composite->shape, is_field ? (uint32_t)index->bits : 0);
    Node *node = make_node(builder, NODE_ELEMENT, shape, NODES(composite, index));
    node->fact = is_field ? fact_standard(shape->scalar) : composite->fact;
    Symbol *root = node_root(composite);
    if (root && !index->is_constant && composite->shape->kind != TYPE_VECTOR)
        root->indexed = true;
    return node;
}

const Node *make_child(Builder *builder, const Node *composite, uint32_t index) {
    const Node *constant = make_bits(builder, vector_of(builder, SCALAR_I32, 1), index);
    builder->size--; // small indices are shared
    return make_element(builder, composite, constant);
}

const Node *make_swizzle(Builder *builder, const Node *vector, const uint8_t *components,
                         uint32_t count) {
    if (count == 1)
        return make_child(builder, vector, components[0]);
    Node *node = make_node(builder, NODE_SWIZZLE, vector_of(builder, vector->shape->scalar, count),
                           NODES(vector));
    node->fact = vector->fact;
    memcpy(node->components, components, count);
    return node;
}

const Node *make_conversion(Builder *builder, const Node *value, Scalar to) {
    const Scalar from = value->shape->scalar;
    const Shape *shape = vector_of(builder, to, value->shape->count);
    if (from == to)
        return value;
    if (from == SCALAR_BOOL) {
        const Node *one = make_number(builder, shape, 1);
        return make_operation(builder, OP_Select, shape,
                              NODES(value, one, make_number(builder, shape, 0)));
    }
    Op op;
    if (scalar_is_float(to))
        op = scalar_is_float(from)    ? OP_FConvert
             : scalar_is_signed(from) ? OP_ConvertSToF
                                      : OP_ConvertUToF;
    else if (scalar_is_float(from))
        op = scalar_is_signed(to) ? OP_ConvertFToS : OP_ConvertFToU;
    else if (scalar_width(from) == scalar_width(to))
        op = OP_Bitcast;
    else if (scalar_is_signed(from) ||
             (scalar_is_signed(to) && scalar_size(to) < scalar_size(from)))
        op = OP_SConvert;
    else if (!scalar_is_signed(to))
        op = OP_UConvert;
    else // OpUConvert gives only unsigned types
        return make_conversion(
            builder, make_conversion(builder, value, scalar_integer(scalar_width(to), false)), to);
    return make_operation(builder, op, shape, NODES(value));
}

Node *make_ternary(Builder *builder, const Node *condition, const Node *first, const Node *second) {
    Node *node = make_node(builder, NODE_TERNARY, first->shape, NODES(condition, first, second));
    node->fact = fact_join(first->fact, second->fact);
    node->has_branches = true;
    count_cost(builder, 3);
    return node;
}

Node *make_assignment(Builder *builder, const Node *place, const Node *value) {
    Node *node = make_node(builder, NODE_ASSIGN, place->shape, NODES(place, value));
    node->fact = value->fact;
    node->level = LEVEL_VARYING;
    node->has_effects = true;
    node->is_stable = false;
    return node;
}

Statement *add_statement(Builder *builder, StatementKind kind, const Node *value) {
    Statement *statement = NEW(builder->arena, Statement);
    statement->kind = kind;
    statement->value = value;
    LIST_PUSH(builder->arena, builder->frame->at.block, statement);
    return statement;
}

void add_store(Builder *builder, const Node *place, const Node *value) {
    add_statement(builder, STATEMENT_EVALUATE, make_assignment(builder, place, value));
}
