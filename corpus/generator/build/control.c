// Branches, switches and jumps.
#include "corpus/generator/build/builder.h"

static uint32_t gen_selection_control(Builder *builder) {
    const uint32_t control =
        chance(builder, 50) ? SpvSelectionControlDontFlattenMask : SpvSelectionControlFlattenMask;
    return habit_chance(builder, HABIT_HINTS, 20) ? control : 0;
}

// A construct needs variables to write, or it would have no effect.
void gen_something_to_write(Builder *builder) {
    if (chance(builder, 15) || !gen_writable_symbol(builder, nullptr))
        gen_variable(builder);
}

static bool may_return(const Builder *builder) {
    return !builder->frame->at.keeps_lanes;
}

static bool may_jump(const Builder *builder) {
    const Position *at = &builder->frame->at;
    return !at->is_continuing && (at->can_break || at->can_continue || may_return(builder));
}

// A return from main hides all that follows it from the lanes that take it, so most do not.
static void gen_rare_return(Builder *builder) {
    const Position outer = builder->frame->at;
    builder->frame->at.block = &gen_selection(builder, STATEMENT_IF, gen_lottery(builder, 2))->body;
    builder->frame->at.block_depth++;
    const uint32_t symbol_count = builder->frame->scope.count,
                   recent_count = builder->frame->recent.count;
    gen_return(builder);
    builder->frame->scope.count = symbol_count;
    builder->frame->recent.count = recent_count;
    builder->frame->at = outer;
}

void gen_jump(Builder *builder) {
    const Position *at = &builder->frame->at;
    const uint8_t weights[] = {at->can_break * 12, at->can_continue * 9,
                               may_return(builder) * (in_main(builder) ? 1 : 8)};
    const uint32_t kind = choose_weighted(builder->chooser, weights, COUNT_OF(weights));
    if (kind == 1)
        builder->frame->loops[at->loop_depth - 1].statement->has_continue = true;
    if (kind == 2 && in_main(builder))
        gen_rare_return(builder);
    else if (kind == 2)
        gen_return(builder);
    else
        add_statement(builder, kind == 0 ? STATEMENT_BREAK : STATEMENT_CONTINUE, nullptr)
            ->leaves_loop = chance(builder, 50) && at->can_continue && !builder->options->glsl;
}

bool gen_wish_to_jump(Builder *builder, uint32_t percent) {
    const Position *at = &builder->frame->at;
    const bool leaves_main = in_main(builder) && !at->can_break && !at->can_continue;
    return habit_chance(builder, HABIT_JUMPS, leaves_main ? percent / 2 : percent) &&
           may_jump(builder);
}

Statement *gen_selection(Builder *builder, StatementKind kind, const Node *value) {
    Statement *statement = add_statement(builder, kind, value);
    statement->control = gen_selection_control(builder);
    builder->frame->at.divergent |= value->level == LEVEL_VARYING;
    builder->size += 5;
    return statement;
}

void gen_if(Builder *builder) {
    gen_something_to_write(builder);
    const Position outer = builder->frame->at;
    Statement *statement = gen_selection(builder, STATEMENT_IF, gen_condition(builder));
    const bool jumps = gen_wish_to_jump(builder, 15);
    gen_block(builder, &statement->body, jumps);
    if (chance(builder, 50))
        gen_block(builder, &statement->other, gen_wish_to_jump(builder, jumps ? 30 : 10));
    builder->frame->at = outer;
}

void gen_conditional_jump(Builder *builder) {
    if (!may_jump(builder))
        return;
    const Position outer = builder->frame->at;
    gen_block(builder, &gen_selection(builder, STATEMENT_IF, gen_condition(builder))->body, true);
    builder->frame->at = outer;
}

static bool has_case(const Statement *statement, const Clause *clause, uint64_t value) {
    for (uint32_t i = 0; i <= statement->clauses.count; i++) {
        const Clause *known = i < statement->clauses.count ? &statement->clauses.items[i] : clause;
        for (uint32_t j = 0; j < known->value_count; j++)
            if (known->values[j] == value)
                return true;
    }
    return false;
}

static void gen_case_values(Builder *builder, const Statement *statement, Clause *clause,
                            uint32_t count) {
    const Node *selector = statement->value;
    const Scalar scalar = selector->shape->scalar;
    const Fact near = fact_range(selector->fact.low, MIN(selector->fact.high, 0x1p62));
    while (clause->value_count < count) {
        uint64_t value = gen_constant(builder, selector->shape, &near)->bits;
        while (has_case(statement, clause, value))
            value = (value + 1) & scalar_mask(scalar);
        clause->values[clause->value_count++] = value;
        LIST_PUSH(builder->arena, &builder->program->landmarks,
                  (uint64_t)scalar_sign_extend(scalar, value));
    }
}

void gen_switch(Builder *builder) {
    gen_something_to_write(builder);
    const Position outer = builder->frame->at;
    const Scalar scalar =
        builder->options->glsl ? gen_word_scalar(builder) : gen_integer_scalar(builder);
    const Shape *shape = vector_of(builder, scalar, 1);
    const uint32_t count = chance(builder, 8) ? 0 : 1 + pick(builder, chance(builder, 6) ? 10 : 4);
    const uint32_t depth = pick(builder, 3);
    const Node *selector = chance(builder, 20)
                               ? gen_exact(builder, shape, depth)
                               : gen_in_range(builder, shape, 0, count < 3 ? 3 : 7, depth);
    Statement *statement = gen_selection(builder, STATEMENT_SWITCH, selector);
    builder->frame->at.divergent =
        true; // lanes that fall through need not meet those that start there
    builder->frame->at.can_break = true;
    const uint32_t default_at = chance(builder, 50) ? pick(builder, count + 1) : count - 1;
    for (uint32_t i = 0; i < count; i++) {
        Clause clause = {.is_default = i == default_at};
        gen_case_values(builder, statement, &clause, !clause.is_default + chance(builder, 25));
        if (!chance(builder, 10))
            gen_block(builder, &clause.body,
                      gen_wish_to_jump(builder, outer.can_continue ? 45 : 15));
        const bool falls_through = chance(builder, 25) && i + 1 < count;
        if (!statements_end_in_jump(&clause.body) && !falls_through) {
            builder->frame->at.block = &clause.body;
            add_statement(builder, STATEMENT_BREAK, nullptr);
        }
        LIST_PUSH(builder->arena, &statement->clauses, clause);
        builder->size += 2;
    }
    builder->frame->at = outer;
}
