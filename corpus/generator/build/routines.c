// Functions. One is made where it is first called, for the arguments that it has there; later calls
// fit their arguments to it. So there is no recursion, and no function goes uncalled.
#include "corpus/generator/build/builder.h"

constexpr uint32_t MAX_PARAMETERS = 4;
constexpr uint32_t REUSE_WINDOW = 8;

void gen_private(Builder *builder) {
    Symbol *symbol = symbol_create(builder, HOME_PRIVATE, gen_shape(builder), 'g');
    symbol->is_mutable = true;
    symbol->initialiser = gen_constant(builder, symbol->shape, &symbol->fact);
    LIST_PUSH(builder->arena, &builder->privates, symbol);
}

void gen_return(Builder *builder) {
    Frame *frame = builder->frame;
    Routine *routine = frame->routine;
    const Node *value = nullptr;
    if (in_main(builder)) {
        gen_sure_result(builder);
        gen_stage_output_writes(builder);
    }
    if (routine->result) {
        value = gen_expression(builder, routine->result, &frame->result_want, gen_depth(builder));
        routine->fact = frame->has_returned ? fact_join(routine->fact, value->fact) : value->fact;
    }
    frame->has_returned = frame->lanes_lost = true;
    add_statement(builder, STATEMENT_RETURN, value);
}

static bool same_fact(const Symbol *symbol, const Fact *fact) {
    const Scalar scalar = symbol->shape->scalar;
    return fact_within(&symbol->fact, fact, scalar) && fact_within(fact, &symbol->fact, scalar);
}

// Where an out parameter goes. Such a parameter has the standard fact, and its variable is locked
// until the call is made, since the order in which two arguments are copied back is not defined.
static const Node *gen_out_argument(Builder *builder, const Symbol *parameter) {
    const Shape *shape = parameter->shape;
    Symbol *symbol = chance(builder, 70) ? gen_writable_symbol(builder, shape) : nullptr;
    const Node *place = symbol ? symbol_read(builder, symbol) : nullptr;
    const bool is_open = symbol && !symbol->fixed && !symbol->relaxed &&
                         symbol->loop_depth == builder->frame->at.loop_depth;
    if (!symbol || !(is_open ? fact_within(&symbol->fact, &parameter->fact, shape->scalar)
                             : same_fact(symbol, &parameter->fact))) {
        const bool wider =
            shape_is_plain(shape) && shape->count < 4 && habit_chance(builder, HABIT_VECTORS, 30);
        const Shape *whole = wider ? vector_of(builder, shape->scalar, shape->count + 1) : shape;
        const bool is_read =
            wider || parameter->passing == PASS_IN_OUT || builder->frame->at.divergent;
        symbol = symbol_declare(builder, whole,
                                is_read ? gen_constant(builder, whole, &parameter->fact) : nullptr,
                                true);
        symbol->fact = parameter->fact;
        place = make_symbol(builder, symbol);
        if (wider)
            place = make_swizzle(builder, place, (const uint8_t[]){(uint8_t)shape->count, 0, 1},
                                 shape->count);
    }
    place_note_write(builder, place, &parameter->fact);
    symbol->locked = symbol->hidden = true;
    return place;
}

static const Node *gen_argument(Builder *builder, const Symbol *parameter, bool with_effects) {
    if (parameter->passing != PASS_IN)
        return gen_out_argument(builder, parameter);
    const uint32_t depth = pick(builder, 3);
    return with_effects ? gen_sequenced(builder, parameter->shape, &parameter->fact, depth)
                        : gen_expression(builder, parameter->shape, &parameter->fact, depth);
}

static Symbol *gen_parameter(Builder *builder, const Shape *result, bool with_effects) {
    const Shape *shape = result && chance(builder, 50) ? result : gen_shape(builder);
    Symbol *parameter = symbol_create(builder, HOME_PARAMETER, shape, 'p');
    if (chance(builder, 40) && with_effects)
        parameter->passing = chance(builder, 35) ? PASS_OUT : PASS_IN_OUT;
    parameter->is_mutable = chance(builder, 25) || parameter->passing != PASS_IN;
    parameter->block_depth = parameter->loop_depth = 0;
    return parameter;
}

static void gen_body(Builder *builder) {
    Frame *frame = builder->frame;
    const Symbols *parameters = &frame->routine->parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Symbol *parameter = parameters->items[i];
        parameter->unread = true;
        if (parameter->passing == PASS_OUT) {
            const Node *value =
                gen_expression(builder, parameter->shape, &parameter->fact, chance(builder, 60));
            add_store(builder, make_symbol(builder, parameter), value);
        }
        LIST_PUSH(builder->arena, &frame->scope, parameter);
    }
    gen_statements(builder, chooser_whim(builder->chooser, 5));
    gen_results_of_unread(builder, parameters->count);
    if (frame->routine->result)
        gen_return(builder);
}

static const Routine *gen_routine(Builder *builder, const Shape *result, const Fact *want,
                                  bool with_effects) {
    static const uint32_t controls[] = {SpvFunctionControlInlineMask,
                                        SpvFunctionControlDontInlineMask};
    Program *program = builder->program;
    Routine *routine = NEW(builder->arena, Routine);
    routine->result = result;
    routine->has_effects = with_effects;
    routine->control =
        habit_chance(builder, HABIT_HINTS, 20) ? CHOOSE_FROM(builder->chooser, controls) : 0;
    for (uint32_t count = pick(builder, MAX_PARAMETERS) + chance(builder, 70); count > 0; count--)
        LIST_PUSH(builder->arena, &routine->parameters,
                  gen_parameter(builder, result, with_effects));
    Frame *caller = builder->frame;
    Frame frame = {.routine = routine,
                   .call_depth = caller->call_depth + 1,
                   .at = {.block = &routine->body,
                          .repeats = caller->at.repeats,
                          .divergent = !lanes_together(builder) || !with_effects,
                          .keeps_lanes = caller->at.keeps_lanes}};
    if (result)
        frame.result_want =
            shape_is_plain(result) ? fact_any(result->scalar, MIN(want->grade, GRADE_FINE)) : *want;
    const uint32_t work = builder->work;
    const bool relaxed = builder->relaxed, precise = builder->precise;
    builder->frame = &frame;
    builder->size += 6;
    gen_body(builder);
    builder->frame = caller;
    builder->relaxed = relaxed;
    builder->precise = precise;
    routine->work = (builder->work - work) / caller->at.repeats;
    builder->work = work;
    routine->index = program->routines.count;
    LIST_PUSH(builder->arena, &program->routines, routine);
    return routine;
}

static const Routine *gen_known_routine(Builder *builder, const Shape *result, const Fact *want,
                                        bool with_effects) {
    const Program *program = builder->program;
    const uint32_t window = MIN(program->routines.count, REUSE_WINDOW);
    const uint32_t turn = pick(builder, REUSE_WINDOW);
    for (uint32_t i = 0; i < window; i++) {
        const Routine *routine =
            program->routines.items[program->routines.count - 1 - (i + turn) % window];
        if (routine->result == result && (!result || routine->fact.grade <= want->grade) &&
            (!routine->has_effects || with_effects) &&
            (!routine->is_collective || lanes_together(builder)) &&
            (!routine->kills || !builder->frame->at.keeps_lanes) &&
            routine->work * builder->frame->at.repeats < MAX_CALL_WORK)
            return routine;
    }
    return nullptr;
}

const Node *gen_call(Builder *builder, const Shape *shape, const Fact *want, bool with_effects) {
    Frame *frame = builder->frame;
    with_effects &= may_have_effects(builder);
    const Routine *routine =
        chance(builder, 35) ? nullptr : gen_known_routine(builder, shape, want, with_effects);
    if (!routine && frame->call_depth < MAX_CALL_DEPTH && (shape || with_effects) &&
        choose_more(builder->chooser, builder->size < builder->size_goal))
        routine = gen_routine(builder, shape, want, with_effects);
    if (!routine)
        return nullptr;
    const Node *arguments[MAX_PARAMETERS];
    const Symbols *parameters = &routine->parameters;
    // A kill in an argument would part the lanes before a collective call.
    for (uint32_t i = 0; i < parameters->count; i++)
        arguments[i] =
            gen_argument(builder, parameters->items[i], with_effects && !routine->is_collective);
    for (uint32_t i = 0; i < parameters->count; i++)
        if (parameters->items[i]->passing != PASS_IN) {
            Symbol *symbol = node_root(arguments[i]);
            symbol->locked = symbol->hidden = false;
            symbol->unread = true;
        }
    Node *node = make_node(builder, NODE_CALL, shape, arguments, parameters->count);
    node->routine = routine;
    node->fact = routine->fact;
    node->flags = builder->options->glsl && has_habit(builder, HABIT_RELAXED) ? node->flags : 0;
    node->level = LEVEL_VARYING;
    node->is_stable = false;
    node->has_effects |= routine->has_effects;
    frame->lanes_lost |= routine->kills;
    frame->routine->kills |= routine->kills;
    frame->routine->is_collective |= routine->is_collective;
    builder->work += routine->work * frame->at.repeats;
    return node;
}
