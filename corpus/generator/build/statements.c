// Chooses statements, and makes the straight ones: declarations, assignments and results.
#include "corpus/generator/build/builder.h"

static Grade gen_grade(Builder *builder, const Shape *shape) {
    const bool is_float =
        scalar_is_float(shape->scalar) && shape_innermost(shape)->kind != TYPE_STRUCT;
    return chance(builder, builder->precise ? 55 : 30) && is_float ? GRADE_FINE : GRADE_EXACT;
}

// A variable is relaxed only if that loses nothing that it is known to hold.
static void relax(Symbol *symbol) {
    const Scalar scalar = symbol->shape->scalar;
    Fact small = fact_standard(SCALAR_F16);
    small.grade = symbol->fact.grade;
    if (scalar != SCALAR_F32 || shape_is_aggregate(symbol->shape) ||
        !fact_within(&symbol->fact, &small, scalar))
        return;
    symbol->relaxed = true;
    if (symbol->is_mutable)
        symbol->fact = fact_join(symbol->fact, small);
}

static Symbol *gen_declaration(Builder *builder, const Shape *shape, bool is_mutable,
                               uint32_t depth) {
    const Grade grade = gen_grade(builder, shape);
    Fact want = builder->relaxed && shape->scalar == SCALAR_F32 ? fact_standard(SCALAR_F16)
                                                                : fact_any(shape->scalar, grade);
    want.grade = grade;
    Symbol *symbol =
        symbol_declare(builder, shape, gen_sequenced(builder, shape, &want, depth), is_mutable);
    symbol->precise = builder->precise && builder->options->glsl &&
                      scalar_is_float(shape->scalar) && shape_is_plain(shape);
    if (builder->relaxed)
        relax(symbol);
    return symbol;
}

void gen_variable(Builder *builder) {
    const Shape *shape = gen_shape(builder);
    if (chance(builder, 20)) { // constants flow into phis, and into initialisers
        const Fact standard = fact_standard(shape->scalar);
        symbol_declare(builder, shape, gen_constant(builder, shape, &standard), true);
        return;
    }
    for (uint32_t count = 1 + (chance(builder, 30) && shape_is_plain(shape)); count > 0; count--)
        gen_declaration(builder, shape, true, pick(builder, 3));
}

// Values that are all made first and all used after, so that registers run out.
static void gen_pressure(Builder *builder) {
    const Shape *shape = vector_of(
        builder, chance(builder, 50) ? gen_float_scalar(builder) : gen_integer_scalar(builder),
        2 + pick(builder, 3));
    for (uint32_t count = 4 + pick(builder, 10); count > 0; count--)
        gen_declaration(builder, shape, chance(builder, 30), 1);
}

static const Node *gen_update(Builder *builder, const Node *place, const Fact *want,
                              uint32_t depth) {
    static const Op float_ops[] = {OP_FAdd, OP_FSub, OP_FMul, OP_FAdd,
                                   OP_FMax, OP_FMin, OP_Fma,  OP_FMix};
    static const Op integer_ops[] = {
        OP_IAdd,       OP_ISub,      OP_IMul,       OP_IAdd,
        OP_BitwiseXor, OP_BitwiseOr, OP_BitwiseAnd, OP_ShiftLeftLogical};
    const Shape *shape = place->shape;
    const bool is_float = scalar_is_float(shape->scalar);
    const Op op = (is_float ? float_ops : integer_ops)[pick(builder, COUNT_OF(float_ops))];
    if (builder->options->glsl && chance(builder, 25)) // for the other compound assignments
        return gen_any_application(builder, shape, want, place);
    if (chance(builder, 20))
        return gen_tamed(builder,
                         is_float              ? OP_FAdd
                         : chance(builder, 30) ? OP_ISub
                                               : OP_IAdd,
                         shape, want, NODES(place, make_number(builder, shape, 1)));
    return may_use(builder, op) ? gen_application(builder, op, shape, want, place, depth) : nullptr;
}

const Node *gen_assignment(Builder *builder, Symbol *symbol, bool is_operand, uint32_t depth) {
    const Node *place = is_operand ? symbol_read(builder, symbol) : gen_place(builder, symbol);
    const Shape *shape = place->shape;
    Fact want = place_want(builder, place);
    if (is_operand) // whoever asked saw the variable's grade
        want.grade = MIN(want.grade, symbol->fact.grade);
    const bool is_number = shape_is_plain(shape) && shape->scalar != SCALAR_BOOL;
    symbol->locked = true;
    const Node *value = nullptr;
    if (is_number && chance(builder, symbol->unread ? 80 : 45) && place->fact.grade <= want.grade)
        value = gen_update(builder, place, &want, depth - (depth > 0));
    if (value)
        value = gen_fitted(builder, value, &want);
    else if (chance(builder, 15))
        value = gen_constant(builder, shape, &want);
    else if (place->kind == NODE_SYMBOL)
        value = gen_sequenced(builder, shape, &want, depth);
    else
        value = gen_expression(builder, shape, &want, depth);
    symbol->locked = false;
    place_note_write(builder, place, &value->fact);
    Node *assignment = make_assignment(builder, place, value);
    if (is_operand && node_is_step(assignment) && chance(builder, 60)) {
        assignment->yields_old = true;
        assignment->fact = place->fact;
    }
    return assignment;
}

// x += term in a loop, with no guard: the trip counts bound the total.
static bool gen_accumulation(Builder *builder, Symbol *symbol) {
    const Frame *frame = builder->frame;
    const Shape *shape = symbol->shape;
    if (!scalar_is_float(shape->scalar) || !shape_is_plain(shape) || symbol->relaxed ||
        !symbol_is_untouched_in_loop(builder, symbol))
        return false;
    uint32_t times = 1;
    for (uint32_t depth = symbol->loop_depth; depth < frame->at.loop_depth; depth++)
        times *= frame->loops[depth].trips;
    Fact want = fact_standard(shape->scalar);
    want.grade = builder->precise ? GRADE_FINE : gen_grade(builder, shape);
    symbol->locked = symbol->hidden = true;
    const Node *term = gen_expression(builder, shape, &want, pick(builder, 3));
    symbol->locked = symbol->hidden = false;
    const bool subtracts = chance(builder, 25);
    const Fact both_ways =
        fact_join(term->fact, fact_grid(-term->fact.high, -term->fact.low, term->fact.step));
    const Fact total =
        fact_accumulated(symbol->fact, subtracts ? both_ways : term->fact, times, shape->scalar,
                         builder->relaxed || term->flags & ID_RELAXED);
    const Fact any = fact_any(shape->scalar, GRADE_FINE);
    if (!fact_within(&total, &any, shape->scalar))
        return false;
    symbol_note_accumulation(builder, symbol, &total);
    const Node *place = make_symbol(builder, symbol);
    const Node *sum =
        make_operation(builder, subtracts ? OP_FSub : OP_FAdd, shape, NODES(place, term));
    add_store(builder, place, sum);
    return true;
}

void gen_fitted_store(Builder *builder, const Node *place, const Node *value) {
    const Fact want = place_want(builder, place);
    value = gen_fitted(builder, value, &want);
    place_note_write(builder, place, &value->fact);
    add_store(builder, place, value);
}

static void add_copy(Builder *builder, Symbol *to, const Node *value) {
    gen_fitted_store(builder, symbol_read(builder, to), value);
}

// Two variables trade values, or one takes the other's, so that phis feed each other.
static void gen_exchange_of_values(Builder *builder) {
    Symbol *first = gen_writable_symbol(builder, nullptr);
    if (!first)
        return;
    first->locked = true;
    Symbol *second = gen_writable_symbol(builder, first->shape);
    first->locked = false;
    if (!second || first->fact.grade != second->fact.grade)
        return;
    Symbol *held = symbol_declare(builder, first->shape, symbol_read(builder, first), false);
    add_copy(builder, first, symbol_read(builder, second));
    if (!chance(builder, 25))
        add_copy(builder, second, symbol_read(builder, held));
}

static void gen_assignment_statement(Builder *builder) {
    Symbol *symbol = gen_writable_symbol(builder, nullptr);
    if (!symbol)
        gen_variable(builder);
    else if (!chance(builder, 65) || !gen_accumulation(builder, symbol))
        add_statement(
            builder, STATEMENT_EVALUATE,
            gen_assignment(builder, symbol, false, gen_depth(builder) - chance(builder, 30)));
}

// Mostly that of a value that nothing has read yet, which the new expression will then use.
static const Shape *gen_next_shape(Builder *builder, uint32_t composite_percent) {
    const Symbols *scope = &builder->frame->scope;
    const bool follows = chance(builder, 60);
    for (uint32_t back = 1; follows && back <= MIN(scope->count, 4); back++)
        if (scope->items[scope->count - back]->unread &&
            shape_is_plain(scope->items[scope->count - back]->shape))
            return scope->items[scope->count - back]->shape;
    return chance(builder, composite_percent) ? gen_shape(builder) : gen_plain_shape(builder);
}

static void gen_result_statement(Builder *builder) {
    const Shape *shape = gen_next_shape(builder, 15);
    const Fact want = fact_any(
        shape->scalar,
        shape_is_aggregate(shape) || !builder->has_results_buffer ? GRADE_EXACT : GRADE_COARSE);
    gen_result(builder, gen_sequenced(builder, shape, &want, gen_depth(builder)));
}

static void gen_call_statement(Builder *builder) {
    const Shape *shape = chance(builder, 55) ? gen_shape(builder) : nullptr;
    const Fact want = shape ? fact_standard(shape->scalar) : (Fact){};
    const Node *call = gen_call(builder, shape, &want, true);
    if (call && shape)
        symbol_declare(builder, shape, call, false);
    else if (call)
        add_statement(builder, STATEMENT_EVALUATE, call);
}

static void gen_value(Builder *builder) {
    const Shape *shape = gen_next_shape(builder, 100);
    gen_declaration(builder, shape, false, gen_depth(builder));
}

static void gen_statement(Builder *builder) {
    const Position *at = &builder->frame->at;
    const bool nested = at->block_depth > 0, effects = may_have_effects(builder);
    // A construct with no room left would stay empty.
    const bool nests =
        at->block_depth < MAX_BLOCK_DEPTH &&
        (!nested || builder->size + 4 * builder->frame->scope.count < builder->size_goal);
    const bool loops = nests && at->loop_depth < MAX_LOOP_DEPTH && at->repeats <= MAX_REPEATS / 2;
    const uint32_t tangle = has_habit(builder, HABIT_TANGLES) ? 3 : 1;
    const bool together = effects && lanes_together(builder);
    const bool stores = effects && builder->has_results_buffer;
    const struct {
        void (*generate)(Builder *builder);
        uint8_t weight;
    } kinds[] = {
        {gen_result_statement, effects * (at->loop_depth ? 4
                                          : nested       ? 8
                                                         : 18)},
        {gen_specimens, (effects && has_habit(builder, HABIT_SPECIMENS)) * (nested ? 2 : 110)},
        {gen_value, nested ? 6 : 20},
        {gen_variable, nested ? 2 : 6},
        {gen_assignment_statement, nested ? 44 : 12},
        {gen_exchange_of_values, at->loop_depth ? 16
                                 : nested       ? 5
                                                : 1},
        {gen_if, (nests && has_habit(builder, HABIT_BRANCHES)) * 14 * tangle},
        {gen_switch, (nests && has_habit(builder, HABIT_SWITCHES)) * 8 * tangle},
        {gen_loop, (loops && has_habit(builder, HABIT_LOOPS)) * 18 * tangle},
        {gen_conditional_jump,
         (nests && has_habit(builder, HABIT_JUMPS)) * (at->can_continue   ? 20
                                                       : in_main(builder) ? 0
                                                                          : 10)},
        {gen_call_statement, has_habit(builder, HABIT_CALLS) * 9},
        {gen_split, has_habit(builder, HABIT_REINTERPRETING) * 6},
        {gen_extreme_result, (stores && has_habit(builder, HABIT_EXTREME_FLOATS)) * 24},
        {gen_pressure, (!nested && in_main(builder) && builder->size_goal > 250 &&
                        has_habit(builder, HABIT_PRESSURE)) *
                           12},
        {gen_derivative, (together && has_habit(builder, HABIT_DERIVATIVES)) * 14},
        {gen_interpolation, (stores && has_habit(builder, HABIT_DERIVATIVES)) * 3},
        {gen_kill, (effects && nests && has_habit(builder, HABIT_KILLS)) * 5},
        {gen_pointer_use, (effects && builder->program->has_variable_pointers) * 24},
        {gen_array_length, (stores && has_habit(builder, HABIT_ARRAYS)) * 2},
        {gen_atomic, (effects && has_habit(builder, HABIT_ATOMICS)) * 14},
        {gen_exchange, (together && has_habit(builder, HABIT_WORKGROUP)) * 18},
        {gen_subgroup_operation, (together && has_habit(builder, HABIT_SUBGROUPS)) *
                                     (builder->program->stage == STAGE_COMPUTE ? 90 : 15)},
        {gen_image_use, (effects && has_habit(builder, HABIT_IMAGES)) * 24},
    };
    uint8_t weights[COUNT_OF(kinds)];
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++)
        weights[i] = kinds[i].weight;
    const uint32_t kind = choose_weighted(builder->chooser, weights, COUNT_OF(weights));
    builder->relaxed = habit_chance(builder, HABIT_RELAXED, 50);
    builder->precise = habit_chance(builder, HABIT_PRECISE, 55);
    kinds[kind].generate(builder);
}

void gen_statements(Builder *builder, uint32_t wished_count) {
    const uint32_t size_limit = MAX(2 * builder->size_goal, builder->size_goal + 400);
    for (uint32_t count = 0; builder->size < size_limit; count++) {
        // Unread values are still to be stored, which takes room too.
        const uint32_t size = builder->size + 4 * builder->frame->scope.count;
        const bool has_room =
            size < builder->size_goal || (count == 0 && size < builder->size_goal + 100);
        const uint32_t span = chooser_open_span(builder->chooser);
        const bool more = choose_more(builder->chooser, count < wished_count && has_room);
        if (more)
            gen_statement(builder);
        chooser_close_span(builder->chooser, more ? span : builder->chooser->position);
        if (!more)
            break;
    }
}

// In a loop a store would keep only the last value, so integers are mixed into an outer variable.
static bool gen_mixing(Builder *builder, Symbol *symbol) {
    if (!scalar_is_integer(symbol->shape->scalar) || !shape_is_plain(symbol->shape))
        return false;
    Symbol *outer = gen_writable_symbol(builder, symbol->shape);
    if (!outer || outer->block_depth >= builder->frame->at.block_depth)
        return false;
    const Node *old = symbol_read(builder, outer);
    const Op op = chance(builder, 50) ? OP_BitwiseXor : OP_IAdd;
    add_copy(builder, outer,
             make_operation(builder, op, symbol->shape, NODES(old, symbol_read(builder, symbol))));
    return true;
}

// One store serves all exact values of a shape, as long as their sum is exact too.
static const Node *gen_gathered(Builder *builder, uint32_t index) {
    constexpr uint32_t WINDOW = 16;
    const Symbols *scope = &builder->frame->scope;
    const Node *total = symbol_read(builder, scope->items[index]);
    const Shape *shape = total->shape;
    const Op op = scalar_is_float(shape->scalar) ? OP_FAdd
                  : shape->scalar == SCALAR_BOOL ? OP_LogicalNotEqual
                  : chance(builder, 50)          ? OP_BitwiseXor
                                                 : OP_IAdd;
    for (uint32_t i = index + 1; shape_is_plain(shape) && i < MIN(scope->count, index + WINDOW);
         i++) {
        Symbol *other = scope->items[i];
        if (!other->unread || other->shape != shape || other->relaxed)
            continue;
        const Node *sum =
            make_operation(builder, op, shape, NODES(total, symbol_read(builder, other)));
        other->unread = sum->fact.grade != GRADE_EXACT;
        total = other->unread ? total : sum;
    }
    return total;
}

void gen_results_of_unread(Builder *builder, uint32_t first) {
    const Frame *frame = builder->frame;
    builder->relaxed = false;
    for (uint32_t i = first, count = frame->scope.count; i < count; i++) {
        Symbol *symbol = frame->scope.items[i];
        if (!symbol->unread || (frame->at.block_depth > 0 && gen_mixing(builder, symbol)))
            continue;
        if (may_have_effects(builder))
            gen_result(builder, gen_gathered(builder, i));
    }
}

void gen_block(Builder *builder, Statements *block, bool jumps) {
    Frame *frame = builder->frame;
    const Position outer = frame->at;
    const uint32_t symbol_count = frame->scope.count, recent_count = frame->recent.count;
    frame->at.block = block;
    frame->at.block_depth++;
    const uint32_t most = outer.block_depth > 1 ? 2 : 3 + builder->size_goal / 400;
    gen_statements(builder, chooser_whim(builder->chooser, most) +
                                (!jumps && chooser_whim(builder->chooser, 16)));
    gen_results_of_unread(builder, symbol_count);
    if (jumps)
        gen_jump(builder);
    frame->scope.count = symbol_count;
    frame->recent.count = recent_count;
    frame->at = outer;
}
