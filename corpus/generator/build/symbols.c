// Variables, and how their facts are kept true in one pass over the program.
//
// A write joins its fact to the variable's, so after a branch the fact covers both sides. A loop
// brings a later write round to an earlier read; so its first use of an outer variable widens that
// fact and pins it, and writes must fit it until the loop ends. The exception is a sum, whose total
// is known from the trip count; after that the variable is frozen for the rest of the loop.
#include "corpus/generator/build/builder.h"

#include <math.h>

constexpr uint32_t SEARCH_WINDOW =
    24; // how far back a variable is looked for, to keep building linear

static const char *numbered_name(Arena *arena, char letter, uint32_t number) {
    char name[12];
    uint32_t start = sizeof name - 1;
    name[start] = '\0';
    do
        name[--start] = (char)('0' + number % 10);
    while (number /= 10);
    name[--start] = letter;
    return arena_copy(arena, name + start, sizeof name - start);
}

Symbol *symbol_create(Builder *builder, Home home, const Shape *shape, char letter) {
    Program *program = builder->program;
    Symbol *symbol = NEW(builder->arena, Symbol);
    symbol->index = program->symbol_count++;
    symbol->name = numbered_name(builder->arena, letter, symbol->index);
    symbol->shape = shape;
    symbol->home = home;

    symbol->level = LEVEL_VARYING;
    symbol->fact = fact_standard(shape->scalar);
    symbol->fixed = home != HOME_LOCAL;
    symbol->block_depth = builder->frame->at.block_depth;
    symbol->loop_depth = builder->frame->at.loop_depth;
    if (home != HOME_LOCAL && home != HOME_PARAMETER && home != HOME_BUFFER)
        LIST_PUSH(builder->arena, &program->globals, symbol);
    builder->size += home == HOME_LOCAL ? 1 : 3;
    return symbol;
}

Symbol *symbol_declare(Builder *builder, const Shape *shape, const Node *value, bool is_mutable) {
    Symbol *symbol = symbol_create(builder, HOME_LOCAL, shape, is_mutable ? 'v' : 't');
    symbol->is_mutable = is_mutable;
    symbol->unread = true;
    if (value)
        symbol->fact = value->fact;
    if (value && !is_mutable)
        symbol->level = MAX(value->level, LEVEL_UNIFORM);
    add_statement(builder, STATEMENT_DECLARE, value)->symbol = symbol;
    LIST_PUSH(builder->arena, &builder->frame->scope, symbol);
    return symbol;
}

// The serial number of the outermost open loop that the symbol was declared outside; or 0.
static uint32_t enclosing_loop(const Builder *builder, const Symbol *symbol) {
    const Frame *frame = builder->frame;
    if (symbol->fixed || !symbol->is_mutable || frame->at.loop_depth <= symbol->loop_depth)
        return 0;
    return frame->loops[symbol->loop_depth].serial;
}

bool symbol_is_untouched_in_loop(const Builder *builder, const Symbol *symbol) {
    const uint32_t loop = enclosing_loop(builder, symbol);
    return loop && symbol->pinned_by != loop;
}

static Fact widened(const Symbol *symbol) {
    const Scalar scalar = symbol->shape->scalar;
    Fact fact = fact_join(symbol->fact, fact_standard(symbol->relaxed ? SCALAR_F16 : scalar));
    if (!scalar_is_float(scalar))
        return symbol->relaxed ? symbol->fact : fact;
    fact.high = exp2(ceil(log2(fact_magnitude(&fact))));
    fact.low = -fact.high;
    fact.reach = MAX(fact.reach, fact.high);
    fact.error *= 4;
    return fact;
}

static void pin(Builder *builder, Symbol *symbol) {
    if (!symbol_is_untouched_in_loop(builder, symbol))
        return;
    symbol->pinned_by = enclosing_loop(builder, symbol);
    symbol->fact = widened(symbol);
}

const Node *symbol_read(Builder *builder, Symbol *symbol) {
    pin(builder, symbol);
    symbol->unread = false;
    symbol->outlives_loop |= !symbol->is_hot;
    return make_symbol(builder, symbol);
}

bool symbol_is_writable(const Builder *builder, const Symbol *symbol) {
    if (!symbol->is_mutable || symbol->locked)
        return false;
    if (symbol->home != HOME_LOCAL && symbol->home != HOME_PARAMETER)
        return may_have_effects(builder);
    return !symbol->frozen_by || symbol->frozen_by != enclosing_loop(builder, symbol);
}

static bool holds_structs(const Symbol *symbol) {
    return shape_innermost(symbol->shape)->kind == TYPE_STRUCT;
}

Fact place_want(Builder *builder, const Node *place) {
    Symbol *symbol = node_root(place);
    if (holds_structs(symbol))
        return fact_standard(place->shape->scalar);
    pin(builder, symbol);
    if (symbol->fixed || symbol->relaxed || enclosing_loop(builder, symbol))
        return symbol->fact;
    const bool may_lose_exactness = chance(builder, 25) && scalar_is_float(place->shape->scalar);
    return fact_any(place->shape->scalar, may_lose_exactness ? GRADE_FINE : symbol->fact.grade);
}

// A loop's statement lists what it writes, so that a printer knows where phis go.
static void note_in_loops(Builder *builder, Symbol *symbol) {
    const Frame *frame = builder->frame;
    symbol->unread = true;
    if (symbol->home != HOME_LOCAL)
        return;
    for (uint32_t depth = symbol->loop_depth; depth < frame->at.loop_depth; depth++) {
        const OpenLoop *loop = &frame->loops[depth];
        if (loop->serial > symbol->noted_by) {
            LIST_PUSH(builder->arena, &loop->statement->written, symbol);
            symbol->noted_by = loop->serial;
        }
    }
}

void place_note_write(Builder *builder, const Node *place, const Fact *fact) {
    Symbol *symbol = node_root(place);
    if (!symbol->fixed && !holds_structs(symbol) && !enclosing_loop(builder, symbol))
        symbol->fact = fact_join(symbol->fact, *fact);
    note_in_loops(builder, symbol);
}

void symbol_note_accumulation(Builder *builder, Symbol *symbol, const Fact *fact) {
    symbol->pinned_by = symbol->frozen_by = enclosing_loop(builder, symbol);
    symbol->fact = *fact;
    note_in_loops(builder, symbol);
}

typedef struct {
    Symbol *symbols[2 * SEARCH_WINDOW];
    uint32_t count;
} Candidates;

static uint32_t window_start(const Symbols *symbols) {
    return symbols->count - MIN(symbols->count, SEARCH_WINDOW);
}

Symbol *gen_writable_symbol(Builder *builder, const Shape *shape) {
    const Symbols *lists[] = {&builder->frame->scope, &builder->privates};
    Candidates all = {.count = 0}, outer = {.count = 0};
    for (uint32_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t i = window_start(lists[list]); i < lists[list]->count; i++) {
            Symbol *symbol = lists[list]->items[i];
            if ((shape && symbol->shape != shape) || !symbol_is_writable(builder, symbol))
                continue;
            all.symbols[all.count++] = symbol;
            if (symbol->fixed || symbol->block_depth < builder->frame->at.block_depth)
                outer.symbols[outer.count++] = symbol;
        }
    // Writes from inside a construct are what make phis.
    const Candidates *candidates = chance(builder, 80) && outer.count ? &outer : &all;
    const uint32_t index = pick(builder, MAX(candidates->count, 1));
    return candidates->count ? candidates->symbols[index] : nullptr;
}

// Whether a value of one shape has a part from which the other can be had.
static bool offers(const Shape *whole, const Shape *part) {
    if (shape_is_plain(part))
        return whole->scalars & part->scalars;
    if (whole == part)
        return true;
    for (uint32_t i = 0; shape_is_aggregate(whole) && i < whole->count; i++)
        if (offers(shape_child(whole, i), part))
            return true;
    return false;
}

static const Node *gen_index(Builder *builder, const Node *composite) {
    const uint32_t count = composite->shape->count;
    const Symbol *root = node_root(composite);
    const bool dynamic = chance(builder, composite->shape->kind == TYPE_ARRAY ? 45 : 12) &&
                         count > 1 && !(root && root->home == HOME_INPUT);
    if (!dynamic)
        return make_child(builder, composite, pick(builder, count));
    const bool any_width = chance(builder, 25) && !builder->options->glsl;
    const Scalar scalar = any_width ? gen_integer_scalar(builder) : gen_word_scalar(builder);
    const Node *index =
        gen_in_range(builder, vector_of(builder, scalar, 1), 0, count - 1, chance(builder, 25));
    return make_element(builder, composite, index);
}

const Node *gen_element(Builder *builder, const Node *composite) {
    if (composite->shape->kind == TYPE_STRUCT)
        return make_child(builder, composite, pick(builder, composite->shape->count));
    return gen_index(builder, composite);
}

const Node *gen_resized(Builder *builder, const Node *value, uint32_t count) {
    const Shape *shape = value->shape;
    if (shape->count == count && (count == 1 || !chance(builder, 20)))
        return value;
    if (shape->kind == TYPE_SCALAR)
        return make_construct(builder, vector_of(builder, shape->scalar, count), NODES(value));
    if (count == 1)
        return gen_element(builder, value);
    uint8_t components[4];
    for (uint32_t i = 0; i < count; i++)
        components[i] = (uint8_t)pick(builder, shape->count);
    return make_swizzle(builder, value, components, count);
}

static const Node *gen_part(Builder *builder, const Node *value, const Shape *part) {
    while (value->shape != part && !shape_is_plain(value->shape)) {
        const Shape *whole = value->shape;
        if (whole->kind != TYPE_STRUCT) {
            value = gen_index(builder, value);
            continue;
        }
        uint32_t field = pick(builder, whole->count);
        while (!offers(whole->fields[field], part))
            field = (field + 1) % whole->count;
        value = make_child(builder, value, field);
    }
    return shape_is_plain(part) ? gen_resized(builder, value, part->count) : value;
}

static bool suits(const Builder *builder, const Symbol *symbol, const Shape *shape,
                  const Fact *want) {
    if (!offers(symbol->shape, shape) || symbol->hidden || symbol->level > builder->level_limit ||
        symbol->fact.grade > MIN(want->grade, GRADE_FINE))
        return false;
    if (shape_is_plain(shape) || shape_innermost(shape)->kind == TYPE_STRUCT)
        return true;
    // No guard could mend a matrix or an array.
    const Fact fact = holds_structs(symbol)                          ? fact_standard(shape->scalar)
                      : symbol_is_untouched_in_loop(builder, symbol) ? widened(symbol)
                                                                     : symbol->fact;
    return fact_within(&fact, want, shape->scalar);
}

const Node *gen_variable_read(Builder *builder, const Shape *shape, const Fact *want) {
    const Symbols *lists[] = {&builder->frame->scope, &builder->privates};
    Candidates all = {.count = 0}, preferred = {.count = 0};
    for (uint32_t list = 0; list < COUNT_OF(lists); list++)
        for (uint32_t i = window_start(lists[list]); i < lists[list]->count; i++) {
            Symbol *symbol = lists[list]->items[i];
            if (!suits(builder, symbol, shape, want))
                continue;
            all.symbols[all.count++] = symbol;
            if ((symbol->unread || symbol->is_hot) &&
                fact_within(&symbol->fact, want, shape->scalar))
                preferred.symbols[preferred.count++] = symbol;
        }
    const Candidates *candidates = chance(builder, 65) && preferred.count ? &preferred : &all;
    const uint32_t index = pick(builder, MAX(candidates->count, 1));
    if (!candidates->count)
        return nullptr;
    Symbol *symbol = candidates->symbols[index];
    const bool was_unread = symbol->unread;
    const Node *part = gen_part(builder, symbol_read(builder, symbol), shape);
    // What is read only in part, or only on one path, still goes to the results; and so does some
    // of the rest, since a use may hide most of a value.
    if (chance(builder, 35) || part->shape->leaf_count < symbol->shape->leaf_count ||
        symbol->block_depth < builder->frame->at.block_depth)
        symbol->unread |= was_unread;
    return part;
}

static const Node *gen_swizzled_place(Builder *builder, const Node *vector) {
    uint8_t components[4] = {0, 1, 2, 3};
    const uint32_t available = vector->shape->count;
    const uint32_t count = 2 + pick(builder, available - 1);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t other = i + pick(builder, available - i);
        const uint8_t component = components[other];
        components[other] = components[i];
        components[i] = component;
    }
    return make_swizzle(builder, vector, components, count);
}

const Node *gen_place(Builder *builder, Symbol *symbol) {
    pin(builder, symbol);
    const Node *place = make_symbol(builder, symbol);
    while (place->shape->kind != TYPE_SCALAR &&
           chance(builder, shape_is_plain(place->shape) ? 40 : 80))
        place = place->shape->kind == TYPE_VECTOR && chance(builder, 45)
                    ? gen_swizzled_place(builder, place)
                    : gen_element(builder, place);
    return place;
}
