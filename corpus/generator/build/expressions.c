// Chooses what kind of expression to make.
#include "corpus/generator/build/builder.h"

constexpr uint32_t MAX_REPEATED_SIZE = 12;
constexpr uint32_t REPEAT_WINDOW = 16;

// From the latest exact value that nothing has read, whatever its type.
static const Node *gen_converted_variable(Builder *builder, const Shape *shape) {
    const Symbols *scope = &builder->frame->scope;
    for (uint32_t back = 1; shape->scalar != SCALAR_BOOL && back <= MIN(scope->count, 6); back++) {
        Symbol *symbol = scope->items[scope->count - back];
        if (!symbol->unread || symbol->hidden || !shape_is_plain(symbol->shape) ||
            symbol->shape->count > shape->count || symbol->fact.grade != GRADE_EXACT ||
            symbol->level > builder->level_limit)
            continue;
        const Node *value = gen_resized(builder, symbol_read(builder, symbol), shape->count);
        const bool is_float = scalar_is_float(value->shape->scalar);
        const Fact small =
            fact_grid(is_float && scalar_is_signed(shape->scalar) ? -127 : 0, 127, -4);
        if (is_float || scalar_is_float(shape->scalar))
            value = gen_fitted(builder, value, &small);
        return make_conversion(builder, value, shape->scalar);
    }
    return nullptr;
}

const Node *gen_leaf(Builder *builder, const Shape *shape, const Fact *want) {
    const uint32_t way = pick(builder, 20);
    const Node *leaf = nullptr;
    if (way > 0 && builder->level_limit > LEVEL_LITERAL) {
        leaf = way > 4 && !builder->is_bare ? gen_variable_read(builder, shape, want) : nullptr;
        if (!leaf && way > 11 && shape_is_plain(shape) && !builder->is_bare)
            leaf = gen_converted_variable(builder, shape);
        leaf = leaf ? leaf : gen_input(builder, shape, want);
    }
    return leaf ? leaf : gen_constant(builder, shape, want);
}

static const Node *gen_repeat(Builder *builder, const Shape *shape, const Fact *want) {
    const Frame *frame = builder->frame;
    const uint32_t window = MIN(frame->recent.count, REPEAT_WINDOW);
    const uint32_t turn = pick(builder, REPEAT_WINDOW);
    for (uint32_t i = 0; i < window; i++) {
        const Node *node = frame->recent.items[frame->recent.count - 1 - (i + turn) % window];
        if (node->shape == shape && node->fact.grade <= want->grade &&
            node->level <= builder->level_limit) {
            builder->size += node->size / 2;
            return node;
        }
    }
    return nullptr;
}

// An operand that only some lanes may evaluate.
static const Node *gen_side(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth,
                            bool sequenced) {
    const bool was_divergent = builder->frame->at.divergent;
    builder->frame->at.divergent = true;
    const Node *side = sequenced ? gen_sequenced(builder, shape, want, depth)
                                 : gen_expression(builder, shape, want, depth);
    builder->frame->at.divergent = was_divergent;
    return side;
}

static const Node *gen_ternary(Builder *builder, const Shape *shape, const Fact *want,
                               uint32_t depth, bool sequenced) {
    const Node *condition = gen_exact(builder, vector_of(builder, SCALAR_BOOL, 1), MAX(depth, 1));
    const Node *first = gen_side(builder, shape, want, depth, sequenced);
    const Node *second = gen_side(builder, shape, want, pick(builder, depth + 1), sequenced);
    return make_ternary(builder, condition, first, second);
}

static const Node *gen_short_circuit(Builder *builder, const Shape *shape, const Fact *want,
                                     uint32_t depth, bool sequenced) {
    const NodeKind kind = chance(builder, 50) ? NODE_OR : NODE_AND;
    const Node *first = gen_expression(builder, shape, want, MAX(depth, 1));
    const Node *second = gen_side(builder, shape, want, MAX(depth, 1), sequenced);
    Node *node = make_node(builder, kind, shape, NODES(first, second));
    node->fact = *want;
    node->has_branches = true;
    builder->size += 3;
    return node;
}

static const Node *gen_select(Builder *builder, const Shape *shape, const Fact *want,
                              uint32_t depth) {
    const Shape *mask = vector_of(builder, SCALAR_BOOL, shape->count);
    const Node *condition = gen_exact(builder, mask, MAX(depth, 1));
    const Node *first = gen_expression(builder, shape, want, pick(builder, depth + 1));
    const Node *second = gen_expression(builder, shape, want, pick(builder, depth + 1));
    return make_operation(builder, OP_Select, shape, NODES(condition, first, second));
}

const Node *gen_at_level(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth,
                         Level level) {
    const Level outer = builder->level_limit;
    builder->level_limit = level;
    const Node *node = gen_expression(builder, shape, want, depth);
    builder->level_limit = outer;
    return node;
}

typedef enum {
    WAY_LEAF,
    WAY_OPERATION,
    WAY_CHAIN,
    WAY_CONSTRUCT,
    WAY_EXTRACTION,
    WAY_MATRIX,
    WAY_SELECT,
    WAY_RELATED,
    WAY_INEXACT_DECISION,
    WAY_INTEGER_DOT,
    WAY_TERNARY,
    WAY_SHORT_CIRCUIT,
    WAY_GUARDED,
    WAY_IDIOM,
    WAY_CALL,
    WAY_REINTERPRETATION,
    WAY_REPEAT,
    WAY_LITERAL,
    WAY_SPECIALISED,
    WAY_UNIFORM,
    WAY_COUNT
} Way;

static Way gen_way(Builder *builder, const Shape *shape) {
    const bool plain = shape_is_plain(shape);
    const bool number = plain && shape->scalar != SCALAR_BOOL;
    const bool is_float = scalar_is_float(shape->scalar) && !shape_is_aggregate(shape);
    const bool run_time = builder->level_limit == LEVEL_VARYING;
    const bool ternaries = has_habit(builder, HABIT_TERNARIES);
    const uint8_t weights[WAY_COUNT] = {
        [WAY_LEAF] = plain ? 2 : 16,
        [WAY_OPERATION] = plain * 110,
        [WAY_CHAIN] = (number && has_habit(builder, HABIT_CHAINS)) * 26,
        [WAY_CONSTRUCT] = shape->kind == TYPE_SCALAR ? 0
                          : plain                    ? 12
                                                     : 24,
        [WAY_EXTRACTION] = has_habit(builder, HABIT_VECTORS) * (plain ? 7 : 2),
        [WAY_MATRIX] =
            (is_float && has_habit(builder, HABIT_MATRICES)) * (plain ? 5 * shape->count : 40),
        [WAY_SELECT] = (plain && ternaries && may_use(builder, OP_Select)) * 5,
        [WAY_RELATED] = (plain && ternaries && may_use(builder, OP_Select)) * (number ? 4 : 14),
        [WAY_INTEGER_DOT] = (shape->kind == TYPE_SCALAR && scalar_is_integer(shape->scalar) &&
                             has_habit(builder, HABIT_REINTERPRETING)) *
                            3,
        [WAY_INEXACT_DECISION] =
            (plain && !is_float && run_time && has_habit(builder, HABIT_RISKS)) *
            (number ? 16 : 60),
        [WAY_TERNARY] = ternaries * 3,
        [WAY_SHORT_CIRCUIT] = (ternaries && shape->kind == TYPE_SCALAR && !number) * 12,
        [WAY_GUARDED] = (number && ternaries && run_time) * 2,
        [WAY_IDIOM] =
            (!shape_is_aggregate(shape) && has_habit(builder, HABIT_IDIOMS)) * (number ? 5 : 14),
        [WAY_CALL] = (run_time && has_habit(builder, HABIT_CALLS)) * 4,
        [WAY_REINTERPRETATION] = number * (has_habit(builder, HABIT_REINTERPRETING) ? 24 : 3),
        [WAY_REPEAT] = has_habit(builder, HABIT_REPEATS) * 12,
        [WAY_LITERAL] = (run_time && shape->scalar != SCALAR_BOOL) *
                            (has_habit(builder, HABIT_CONSTANTS) ? 16 : 2) +
                        run_time,
        [WAY_SPECIALISED] = (run_time && has_habit(builder, HABIT_SPECIALISATION)) * 14,
        [WAY_UNIFORM] = (run_time && has_habit(builder, HABIT_UNIFORMS)) * 7,
    };
    return choose_weighted(builder->chooser, weights, WAY_COUNT);
}

static const Node *gen_compound(Builder *builder, const Shape *shape, const Fact *want,
                                uint32_t depth) {
    switch (gen_way(builder, shape)) {
    case WAY_OPERATION: return gen_operation(builder, shape, want, depth);
    case WAY_CHAIN: return gen_chain(builder, shape, want, depth);
    case WAY_CONSTRUCT: return gen_construct(builder, shape, want, depth);
    case WAY_EXTRACTION: return gen_extraction(builder, shape, want, depth);
    case WAY_MATRIX: return gen_matrix_operation(builder, shape, want, depth);
    case WAY_SELECT: return gen_select(builder, shape, want, depth);
    case WAY_RELATED:
        return shape->scalar == SCALAR_BOOL ? gen_related_comparisons(builder, shape, depth)
                                            : gen_related_select(builder, shape, want, depth);
    case WAY_INEXACT_DECISION: return gen_inexact_decision(builder, shape, depth);
    case WAY_INTEGER_DOT: return gen_integer_dot(builder, shape, depth);
    case WAY_TERNARY: return gen_ternary(builder, shape, want, depth, false);
    case WAY_SHORT_CIRCUIT: return gen_short_circuit(builder, shape, want, depth, false);
    case WAY_GUARDED: return gen_guarded(builder, shape, want, depth);
    case WAY_IDIOM: return gen_idiom(builder, shape, want);
    case WAY_CALL: return gen_call(builder, shape, want, false);
    case WAY_REINTERPRETATION: return gen_reinterpretation(builder, shape, want, depth);
    case WAY_REPEAT: return gen_repeat(builder, shape, want);
    case WAY_LITERAL: return gen_at_level(builder, shape, want, MIN(depth + 1, 2), LEVEL_LITERAL);
    case WAY_SPECIALISED: return gen_at_level(builder, shape, want, depth + 1, LEVEL_SPECIALISED);
    case WAY_UNIFORM: return gen_at_level(builder, shape, want, depth + 1, LEVEL_UNIFORM);
    default: return nullptr;
    }
}

const Node *gen_expression(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    constexpr uint32_t MAX_NESTING = 24; // indices and conditions add depth of their own
    const uint32_t span = chooser_open_span(builder->chooser);
    const bool may_nest = depth > 0 && builder->nesting < MAX_NESTING;
    builder->nesting++;
    const Node *node = may_nest ? gen_compound(builder, shape, want, depth - 1) : nullptr;
    if (node && node->is_stable && !node->is_constant && node->size <= MAX_REPEATED_SIZE)
        LIST_PUSH(builder->arena, &builder->frame->recent, node);
    if (!node)
        node = builder->nesting > MAX_NESTING ? gen_constant(builder, shape, want)
                                              : gen_leaf(builder, shape, want);
    node = gen_fitted(builder, node, want);
    builder->nesting--;
    chooser_close_span(builder->chooser, span);
    return node;
}

const Node *gen_exact(Builder *builder, const Shape *shape, uint32_t depth) {
    const Fact want = fact_any(shape->scalar, GRADE_EXACT);
    return gen_expression(builder, shape, &want, depth);
}

const Node *gen_in_range(Builder *builder, const Shape *shape, double low, double high,
                         uint32_t depth) {
    const Fact want = fact_grid(low, high, scalar_is_float(shape->scalar) ? -2 : 0);
    return gen_expression(builder, shape, &want, depth);
}

static const Node *gen_effect(Builder *builder, const Shape *shape, const Fact *want,
                              uint32_t depth) {
    const uint32_t way = pick(builder, 4);
    if (way == 0 && shape->kind == TYPE_SCALAR && shape->scalar == SCALAR_BOOL)
        return gen_short_circuit(builder, shape, want, depth, true);
    if (way == 0)
        return gen_ternary(builder, shape, want, depth, true);
    if (way == 1 && has_habit(builder, HABIT_CALLS))
        return gen_call(builder, shape, want, true);
    Symbol *symbol = shape_is_plain(shape) ? gen_writable_symbol(builder, shape) : nullptr;
    if (!symbol || symbol->fact.grade > want->grade)
        return nullptr;
    return gen_assignment(builder, symbol, true, depth);
}

const Node *gen_sequenced(Builder *builder, const Shape *shape, const Fact *want, uint32_t depth) {
    const bool has_effect = habit_chance(builder, HABIT_SIDE_EFFECTS, 22) && depth > 0 &&
                            builder->level_limit == LEVEL_VARYING;
    const Node *node = has_effect ? gen_effect(builder, shape, want, depth - 1) : nullptr;
    return node ? gen_fitted(builder, node, want) : gen_expression(builder, shape, want, depth);
}

uint32_t gen_depth(Builder *builder) {
    if (has_habit(builder, HABIT_TANGLES))
        return 1;
    return (builder->size_goal > 80 ? 2 : 1) + pick(builder, builder->depth_limit);
}
