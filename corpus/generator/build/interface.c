// What a program reads. An input is made when an expression wants one, with the very range that is
// wanted, so it needs no guard. It all stays within the least that Vulkan guarantees.
#include "corpus/generator/build/builder.h"

#include <math.h>

constexpr uint32_t MAX_PUSH_BYTES = 128;
constexpr uint32_t MAX_UNIFORM_BYTES = 16384;
constexpr uint32_t REUSE_WINDOW = 24;

static void gen_packing(Builder *builder, Buffer *buffer) {
    const bool varied = has_habit(builder, HABIT_LAYOUTS);
    const uint32_t rule = pick(builder, 3);
    buffer->is_uniform_block = buffer->role == BUFFER_UNIFORMS && !chance(builder, 20);
    if (buffer->is_uniform_block || (varied && rule == 1 && buffer->role != BUFFER_PUSH_CONSTANTS))
        buffer->packing.rule = RULE_STD140;
    // GLSL's scalar layout does not say whether a struct's size is rounded up.
    const bool is_ambiguous = builder->options->glsl && has_habit(builder, HABIT_STRUCTS);
    if (varied && rule == 2 && has_feature(builder, FEATURE_SCALAR_LAYOUT) && !is_ambiguous)
        buffer->packing.rule = RULE_SCALAR;
    buffer->packing.row_major = chance(builder, 45) && varied;
    buffer->packing.gap = chance(builder, 20) && varied && !builder->options->glsl ? 32 : 0;
    buffer->alignment = buffer->packing.rule == RULE_STD140 ? 16 : 1;
    const uint32_t qualifiers = pick(builder, 16);
    if (buffer->is_uniform_block || buffer->role == BUFFER_PUSH_CONSTANTS)
        return;
    buffer->qualifiers = chance(builder, 30) && varied ? qualifiers & ~MEMORY_READ_ONLY : 0;
    // In GLSL the one implies the other, so people seldom write both.
    if (builder->options->glsl && buffer->qualifiers & MEMORY_VOLATILE && !chance(builder, 10))
        buffer->qualifiers &= ~(uint32_t)MEMORY_COHERENT;
    // Outside compute a writable buffer needs a feature, even if nothing is written to it.
    if (buffer->role != BUFFER_RESULTS && buffer->role != BUFFER_COUNTERS &&
        (builder->program->stage != STAGE_COMPUTE || qualifiers % 4))
        buffer->qualifiers |= MEMORY_READ_ONLY;
}

void gen_buffers(Builder *builder) {
    Program *program = builder->program;
    for (BufferRole role = 0; role < BUFFER_COUNT; role++) {
        program->buffers[role].role = role;
        gen_packing(builder, &program->buffers[role]);
    }
    Buffer *const inputs = &program->buffers[BUFFER_LANE_INPUTS];
    if (habit_chance(builder, HABIT_POINTERS, 35) && has_feature(builder, FEATURE_DEVICE_ADDRESS) &&
        program->version >= SPIRV_VERSION(1, 3) && !program->es &&
        !(builder->stored_scalars & ~program->computed_scalars))
        inputs->reach = REACH_BY_ADDRESS;
    else if (habit_chance(builder, HABIT_LAYOUTS, 8))
        inputs->reach = REACH_IN_ARRAY;
    const Feature stores =
        program->stage == STAGE_VERTEX ? FEATURE_VERTEX_STORES : FEATURE_FRAGMENT_STORES;
    const bool declines = chance(builder, 25) && builder->size_goal < 300;
    builder->has_results_buffer =
        program->stage == STAGE_COMPUTE || (has_feature(builder, stores) && !declines);
}

Symbol *buffer_add_member(Builder *builder, BufferRole role, const Shape *shape) {
    static const char letters[BUFFER_COUNT] = {'r', 'a', 'u', 'k', 'c'};
    Buffer *buffer = &builder->program->buffers[role];
    const uint32_t alignment = shape_alignment(shape, buffer->packing);
    Symbol *symbol = symbol_create(builder, HOME_BUFFER, shape, letters[role]);
    builder->size += buffer->members.count ? 0 : buffer_is_per_lane(buffer) ? 12 : 8;
    symbol->buffer = buffer;
    symbol->position = buffer->members.count;
    const bool skips = buffer->packing.gap && chance(builder, 30);
    symbol->offset = align_up(buffer->size + skips * buffer->packing.gap, alignment);
    buffer->size = symbol->offset + shape_size(shape, buffer->packing);
    buffer->alignment = MAX(buffer->alignment, alignment);
    LIST_PUSH(builder->arena, &buffer->members, symbol);
    return symbol;
}

// Small dyadic numbers for the most part, since every order of adding and multiplying those is
// exact.
static Fact gen_input_fact(Builder *builder, Scalar scalar, const Fact *want) {
    static const struct {
        double limit;
        int step;
    } floats[] = {{4, -2}, {4, -2}, {2, -3}, {8, -1},      {16, 0},
                  {4, -2}, {1, -4}, {8, -2}, {0x1p33, 22}, {2, -22}},
      halves[] = {{4, -1}, {2, -2}, {4, 0}, {4, -2}, {2, -9}};
    Fact fact = fact_any(scalar, GRADE_EXACT);
    if (scalar_is_float(scalar)) {
        const bool narrow = scalar == SCALAR_F16 || builder->relaxed;
        // NoContraction matters only where arithmetic rounds, so it gets the last row, of many
        // bits.
        const uint32_t rows = narrow ? COUNT_OF(halves) : COUNT_OF(floats);
        const uint32_t row = builder->precise && want->grade != GRADE_EXACT && chance(builder, 50)
                                 ? rows - 1
                                 : pick(builder, rows);
        const double limit = narrow ? halves[row].limit : floats[row].limit;
        const int step = narrow ? halves[row].step : floats[row].step;
        const bool suits =
            want->grade != GRADE_EXACT ? step < 1 : step > -9 && (step < 1 || want->high < 0x1p40);
        fact = suits ? fact_grid(-limit, limit, step) : fact_grid(-4, 4, -2);
        if (MIN(fact.high, want->high) - MAX(fact.low, want->low) < exp2(fact.step + 2))
            fact = fact_grid(want->low, want->high, narrow ? -2 : -4);
        if (want->grade == GRADE_EXACT)
            fact.step = (int16_t)MAX(fact.step, want->step);
    } else if (chance(builder, builder->relaxed ? 90 : builder->is_bare ? 5 : 20)) {
        const double limit = chance(builder, 50) ? 7 : 100;
        if (want->low < limit && want->high > 0)
            fact = fact_range(scalar_is_signed(scalar) ? -limit : 0, limit);
    }
    return fact_grid(MAX(fact.low, want->low), MIN(fact.high, want->high), fact.step);
}

const Node *gen_lane_input(Builder *builder, const Shape *shape, Fact fact) {
    Symbol *symbol = buffer_add_member(builder, BUFFER_LANE_INPUTS, shape);
    symbol->fact = fact;
    return make_symbol(builder, symbol);
}

static const Node *gen_uniform(Builder *builder, const Shape *shape, Fact fact) {
    const Buffer *buffers = builder->program->buffers;
    const bool pushed =
        chance(builder, 30) && shape_is_plain(shape) && scalar_size(shape->scalar) >= 4 &&
        buffers[BUFFER_PUSH_CONSTANTS].size + 64 + buffers[BUFFER_PUSH_CONSTANTS].packing.gap <=
            MAX_PUSH_BYTES;
    if (buffers[BUFFER_UNIFORMS].size > MAX_UNIFORM_BYTES / 2)
        return nullptr;
    Symbol *symbol =
        buffer_add_member(builder, pushed ? BUFFER_PUSH_CONSTANTS : BUFFER_UNIFORMS, shape);
    symbol->level = LEVEL_UNIFORM;
    symbol->fact = fact;
    return make_symbol(builder, symbol);
}

static const Node *gen_specialisation_constant(Builder *builder, const Shape *shape, Fact fact) {
    Symbol *symbol = symbol_create(builder, HOME_SPECIALISATION, shape, 'S');
    symbol->position = builder->specialisation_count++;
    symbol->level = LEVEL_SPECIALISED;
    symbol->initialiser = gen_constant(builder, shape, &fact);
    symbol->fact = fact_join(fact, symbol->initialiser->fact);
    return make_symbol(builder, symbol);
}

static const Node *gen_new_input(Builder *builder, const Shape *shape, const Fact *want) {
    const Stage stage = builder->program->stage;
    const Fact fact = shape_innermost(shape)->kind == TYPE_STRUCT
                          ? *want
                          : gen_input_fact(builder, shape->scalar, want);
    if (builder->level_limit == LEVEL_SPECIALISED)
        return gen_specialisation_constant(builder, vector_of(builder, shape->scalar, 1), fact);
    if (habit_chance(builder, HABIT_UNIFORMS, builder->is_bare ? 6 : 25) ||
        builder->level_limit == LEVEL_UNIFORM)
        return gen_uniform(builder, shape, fact);
    const Node *input = nullptr;
    if (chance(builder, stage == STAGE_VERTEX ? 50 : 25) && stage != STAGE_COMPUTE)
        input = gen_stage_input(builder, shape, fact,
                                stage == STAGE_FRAGMENT ? INTERPOLATE_FLAT : INTERPOLATE_NONE);
    return input ? input : gen_lane_input(builder, shape, fact);
}

// With no `want`, one of any range will do.
static const Node *gen_known_input(Builder *builder, const Shape *shape, const Fact *want) {
    const Symbols *inputs = &builder->inputs;
    const uint32_t window = MIN(inputs->count, REUSE_WINDOW);
    const uint32_t turn = pick(builder, MAX(window, 1));
    for (uint32_t i = 0; i < window; i++) {
        Symbol *symbol = inputs->items[inputs->count - 1 - (i + turn) % window];
        const bool suits = shape_is_plain(shape)
                               ? shape_is_plain(symbol->shape) &&
                                     symbol->shape->scalar == shape->scalar &&
                                     (symbol->shape->count > 1 || shape->count == 1 || !want)
                               : symbol->shape == shape;
        if (suits && symbol->level <= builder->level_limit &&
            (want ? fact_within(&symbol->fact, want, shape->scalar)
                  : symbol->fact.grade == GRADE_EXACT))
            return make_symbol(builder, symbol);
    }
    return nullptr;
}

// A type that buffers may hold, but that nothing may compute with; or SCALAR_BOOL.
Scalar gen_storage_only_scalar(Builder *builder, Scalar like) {
    const uint32_t only_stored = builder->stored_scalars & ~builder->program->computed_scalars;
    if (!only_stored || scalar_width(like) != 32 || like == SCALAR_BOOL || !chance(builder, 45))
        return SCALAR_BOOL;
    const Scalar scalar = scalar_is_float(like) ? SCALAR_F16
                                                : scalar_integer(chance(builder, 50) ? 8 : 16,
                                                                 scalar_is_signed(like));
    return only_stored >> scalar & 1 ? scalar : SCALAR_BOOL;
}

static const Node *gen_converted_input(Builder *builder, const Shape *shape, const Fact *want) {
    if (shape->scalar == SCALAR_BOOL) {
        const Fact any = fact_any(SCALAR_BOOL, GRADE_EXACT);
        return gen_application(builder, chance(builder, 50) ? OP_FOrdLessThan : OP_SLessThan, shape,
                               &any, nullptr, 0);
    }
    const Scalar word = scalar_is_float(shape->scalar)
                            ? SCALAR_F32
                            : scalar_integer(32, scalar_is_signed(shape->scalar));
    const Fact fact = gen_input_fact(builder, shape->scalar, want);
    return make_conversion(
        builder, gen_expression(builder, vector_of(builder, word, shape->count), &fact, 0),
        shape->scalar);
}

static const Node *gen_stored_input(Builder *builder, const Shape *shape, const Fact *want) {
    const Scalar narrow = shape_is_plain(shape) && builder->level_limit == LEVEL_VARYING
                              ? gen_storage_only_scalar(builder, shape->scalar)
                              : SCALAR_BOOL;
    if (narrow != SCALAR_BOOL) {
        const Fact fact =
            scalar_is_float(narrow) ? fact_standard(narrow) : fact_any(narrow, GRADE_EXACT);
        return make_conversion(
            builder, gen_lane_input(builder, vector_of(builder, narrow, shape->count), fact),
            shape->scalar);
    }
    // A vector serves for several scalars.
    const bool widens = shape->kind == TYPE_SCALAR && habit_chance(builder, HABIT_VECTORS, 35);
    const Node *input = gen_new_input(
        builder, widens ? vector_of(builder, shape->scalar, 2 + pick(builder, 3)) : shape, want);
    if (input)
        LIST_PUSH(builder->arena, &builder->inputs, input->symbol);
    return input;
}

const Node *gen_input(Builder *builder, const Shape *shape, const Fact *want) {
    const bool plain = shape_is_plain(shape);
    const bool specialised = builder->level_limit == LEVEL_SPECIALISED;
    const Node *input = nullptr;
    if (habit_chance(builder, HABIT_BUILTINS, 12) && plain && builder->level_limit == LEVEL_VARYING)
        input = gen_builtin_read(builder, shape);
    // An input costs seven instructions that test little, so once there are enough a guard is
    // better.
    const bool has_enough = builder->inputs.count > 1 + builder->size / 128;
    if (!input && !chance(builder, has_enough ? 3 : 30))
        input = gen_known_input(builder, shape, want);
    if (!input && !chance(builder, 20) && has_enough && plain && !builder->is_bare)
        input = gen_known_input(builder, shape, nullptr);
    if (!input && (specialised ? plain : !(shape->scalars & ~builder->stored_scalars)))
        input = gen_stored_input(builder, shape, want);
    if (!input && !specialised)
        input = plain ? gen_converted_input(builder, shape, want)
                      : gen_construct(builder, shape, want, 0);
    return input && plain ? gen_resized(builder, input, shape->count) : input;
}
