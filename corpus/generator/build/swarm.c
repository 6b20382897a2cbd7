// Draws what one program is like: its stage, size, habits and types.
#include "corpus/generator/build/builder.h"

static const uint8_t habit_percent[HABIT_COUNT] = {
    [HABIT_VECTORS] = 70,        [HABIT_MATRICES] = 25,
    [HABIT_ARRAYS] = 35,         [HABIT_STRUCTS] = 30,
    [HABIT_BRANCHES] = 65,       [HABIT_SWITCHES] = 38,
    [HABIT_LOOPS] = 62,          [HABIT_JUMPS] = 60,
    [HABIT_CALLS] = 40,          [HABIT_PRIVATES] = 30,
    [HABIT_TERNARIES] = 55,      [HABIT_SIDE_EFFECTS] = 30,
    [HABIT_CONSTANTS] = 40,      [HABIT_CHAINS] = 55,
    [HABIT_REPEATS] = 45,        [HABIT_IDIOMS] = 40,
    [HABIT_SPECIALISATION] = 22, [HABIT_UNIFORMS] = 50,
    [HABIT_MIXED_SIGNS] = 35,    [HABIT_RELAXED] = 18,
    [HABIT_PRECISE] = 40,        [HABIT_HINTS] = 55,
    [HABIT_FLOAT_MODES] = 18,    [HABIT_EXTREME_FLOATS] = 10,
    [HABIT_LAYOUTS] = 40,        [HABIT_REINTERPRETING] = 35,
    [HABIT_PRESSURE] = 12,       [HABIT_BUILTINS] = 30,
    [HABIT_KILLS] = 45,          [HABIT_DERIVATIVES] = 60,
    [HABIT_ATOMICS] = 18,        [HABIT_BUFFER_VARIABLES] = 30,
    [HABIT_WORKGROUP] = 20,      [HABIT_SUBGROUPS] = 18,
    [HABIT_IMAGES] = 9,          [HABIT_SPECIMENS] = 62,
    [HABIT_TANGLES] = 22,        [HABIT_RISKS] = 8,
    [HABIT_POINTERS] = 10,
};

// The mean is a little over 300.
static uint32_t gen_size(Builder *builder) {
    static const uint8_t weights[] = {44, 134, 70, 7, 1};
    static const uint32_t bounds[] = {20, 120, 350, 700, 2000, 5000};
    const uint32_t band = choose_weighted(builder->chooser, weights, COUNT_OF(weights));
    const uint32_t drawn = bounds[band] + pick(builder, bounds[band + 1] - bounds[band]);
    return builder->options->instructions ? builder->options->instructions : drawn;
}

static Stage gen_stage(Builder *builder) {
    uint8_t weights[] = {[STAGE_COMPUTE] = 5, [STAGE_VERTEX] = 2, [STAGE_FRAGMENT] = 3};
    for (uint32_t stage = 0; stage < COUNT_OF(weights); stage++)
        if (builder->options->stages && !(builder->options->stages >> stage & 1))
            weights[stage] = 0;
    return choose_weighted(builder->chooser, weights, COUNT_OF(weights));
}

static uint32_t gen_version(Builder *builder) {
    static const uint8_t minors[] = {3, 3, 3, 3, 0, 0, 1, 4, 5, 5, 6, 6};
    const uint32_t minor = CHOOSE_FROM(builder->chooser, minors);
    const uint32_t version = SPIRV_VERSION(1, builder->options->glsl ? MAX(minor, 3) : minor);
    return MIN(version, builder->options->profile.spirv_version);
}

static void gen_extent(Builder *builder) {
    static const uint32_t workgroups[][3] = {{64, 1, 1}, {128, 1, 1}, {32, 1, 1}, {16, 1, 1},
                                             {8, 8, 1},  {4, 4, 4},   {8, 2, 2},  {22, 1, 1}};
    Program *program = builder->program;
    uint32_t row = pick(builder, has_habit(builder, HABIT_SUBGROUPS)
                                     ? 2
                                     : COUNT_OF(workgroups)); // the first two have full subgroups
    if (row == 1 && !habit_chance(builder, HABIT_WORKGROUP, 50)) // it costs twice as much
        row = 0;
    const uint32_t *size = workgroups[row];
    const uint32_t lanes = size[0] * size[1] * size[2];
    // Now and then a dispatch is large, which a backend may compile or schedule in another way.
    const bool is_large = pick(builder, 300) == 299 && lanes == 64 && builder->size_goal < 400;
    const uint32_t groups = is_large ? 64 : (64 + lanes - 1) / lanes;
    const uint32_t extents[][3] = {[STAGE_COMPUTE] = {groups, 1, 1},
                                   [STAGE_VERTEX] = {64, 1, 1},
                                   [STAGE_FRAGMENT] = {32, 2, 1}};
    memcpy(program->local_size, size, sizeof program->local_size);
    memcpy(program->extent, extents[program->stage], sizeof program->extent);
    program->lane_count = program->stage == STAGE_COMPUTE ? groups * lanes : 64;
}

// A narrow type may be computed with, stored, both or neither.
static void gen_scalars(Builder *builder) {
    static const struct {
        uint32_t scalars;
        Feature arithmetic, storage;
        uint8_t percent;
    } optional[] = {
        {1 << SCALAR_I8 | 1 << SCALAR_U8, FEATURE_INT8, FEATURE_STORAGE8, 25},
        {1 << SCALAR_I16 | 1 << SCALAR_U16, FEATURE_INT16, FEATURE_STORAGE16, 33},
        {1 << SCALAR_F16, FEATURE_FLOAT16, FEATURE_STORAGE16, 30},
        {1 << SCALAR_I64 | 1 << SCALAR_U64, FEATURE_INT64, FEATURE_INT64, 25},
        {1 << SCALAR_F64, FEATURE_FLOAT64, FEATURE_FLOAT64, 22},
    };
    const uint32_t words = 1 << SCALAR_I32 | 1 << SCALAR_U32 | 1 << SCALAR_F32;
    builder->program->computed_scalars = words | 1 << SCALAR_BOOL;
    builder->stored_scalars = words;
    if (builder->options->glsl && chance(builder, 40)) // a front end keeps it as a word
        builder->stored_scalars |= 1 << SCALAR_BOOL;
    for (uint32_t i = 0; i < COUNT_OF(optional); i++) {
        const bool is_wide = optional[i].arithmetic == optional[i].storage;
        const bool computed = chance(builder, optional[i].percent) &&
                              has_feature(builder, optional[i].arithmetic) &&
                              !(is_wide && builder->program->es);
        const bool stored = chance(builder, computed ? 85 : 8);
        if (computed)
            builder->program->computed_scalars |= optional[i].scalars;
        if (is_wide ? computed : stored && has_feature(builder, optional[i].storage))
            builder->stored_scalars |= optional[i].scalars;
    }
}

// Half of a palette is 32-bit, unless a program dwells on the other widths.
static void fill_palette(Builder *builder, Scalar palette[8], Scalar first, Scalar last) {
    Scalar others[SCALAR_COUNT];
    uint32_t other_count = 0;
    for (Scalar scalar = first; scalar <= last; scalar++)
        if (computes_with(builder, scalar) && scalar_width(scalar) != 32)
            others[other_count++] = scalar;
    const uint32_t word_count = chance(builder, 30) ? 2 : 4;
    const uint32_t turn = pick(builder, 6);
    for (uint32_t i = 0; i < 8; i++) {
        const Scalar word = scalar_is_float(first) ? SCALAR_F32 : i % 2 ? SCALAR_U32 : SCALAR_I32;
        palette[i] = i < word_count || !other_count ? word : others[(i + turn) % other_count];
    }
}

static void gen_float_modes(Builder *builder) {
    static const uint8_t denormals[] = {0, FLOAT_DENORM_PRESERVE, FLOAT_DENORM_FLUSH};
    static const uint8_t roundings[] = {0, FLOAT_ROUND_EVEN, FLOAT_ROUND_ZERO};
    const Profile *profile = &builder->options->profile;
    uint32_t offered_by_all = UINT32_MAX;
    for (uint32_t i = 0; i < 3; i++)
        if (computes_with(builder, SCALAR_F16 + i))
            offered_by_all &= profile->float_modes[i];
    uint32_t modes = 0;
    for (uint32_t i = 0; i < 3; i++) {
        if (i == 0 || profile->independent_float_modes) {
            modes = CHOOSE_FROM(builder->chooser, denormals);
            modes |= CHOOSE_FROM(builder->chooser, roundings);
            modes |= chance(builder, 75) ? FLOAT_PRESERVE_SPECIALS : 0;
        }
        if (computes_with(builder, SCALAR_F16 + i))
            builder->program->float_modes[i] =
                modes &
                (profile->independent_float_modes ? profile->float_modes[i] : offered_by_all);
    }
}

static void keep_habit_if(Builder *builder, Habit habit, bool is_possible) {
    builder->habits &= ~((uint64_t)!is_possible << habit);
}

static void gen_habits(Builder *builder) {
    const Program *program = builder->program;
    const Profile *profile = &builder->options->profile;
    const bool compute = program->stage == STAGE_COMPUTE;
    for (Habit habit = 0; habit < HABIT_COUNT; habit++)
        builder->habits |= (uint64_t)chance(builder, habit_percent[habit]) << habit;
    if (has_habit(builder, HABIT_TANGLES))
        builder->habits |= 1 << HABIT_BRANCHES | 1 << HABIT_LOOPS | 1 << HABIT_JUMPS;
    keep_habit_if(builder, HABIT_SPECIMENS, !has_habit(builder, HABIT_TANGLES));
    if (has_habit(builder, HABIT_FLOAT_MODES)) // they matter only there
        builder->habits |= UINT64_C(1) << HABIT_EXTREME_FLOATS;
    keep_habit_if(builder, HABIT_RELAXED, !program->is_glsl || program->es);
    keep_habit_if(builder, HABIT_FLOAT_MODES, !program->is_glsl);
    keep_habit_if(builder, HABIT_KILLS, program->stage == STAGE_FRAGMENT);
    keep_habit_if(builder, HABIT_DERIVATIVES, program->stage == STAGE_FRAGMENT);
    // Other stages may run an invocation twice, so they only ever write to buffers.
    keep_habit_if(builder, HABIT_BUFFER_VARIABLES, compute);
    keep_habit_if(builder, HABIT_ATOMICS,
                  compute && has_feature(builder, FEATURE_WORKGROUP_MEMORY));
    keep_habit_if(builder, HABIT_WORKGROUP,
                  compute && has_feature(builder, FEATURE_WORKGROUP_MEMORY));
    keep_habit_if(builder, HABIT_IMAGES, has_feature(builder, FEATURE_IMAGES));
    keep_habit_if(builder, HABIT_SUBGROUPS,
                  program->stage != STAGE_VERTEX &&
                      profile->subgroup_stages >> program->stage & 1 &&
                      profile->subgroup_size >= 4 && profile->subgroup_size <= 64 &&
                      program->version >= SPIRV_VERSION(1, 3));
}

void gen_swarm(Builder *builder) {
    static const uint8_t float_percents[] = {50, 50, 65, 85, 25, 10};
    Program *program = builder->program;
    const bool glsl = builder->options->glsl;
    builder->size_goal = gen_size(builder);
    program->stage = gen_stage(builder);
    program->version = gen_version(builder);
    program->is_glsl = glsl;
    program->es = chance(builder, 35) && glsl;
    gen_habits(builder);
    program->has_variable_pointers = has_habit(builder, HABIT_POINTERS) && !glsl &&
                                     has_feature(builder, FEATURE_VARIABLE_POINTERS) &&
                                     program->version >= SPIRV_VERSION(1, 3);
    gen_extent(builder);
    gen_scalars(builder);
    fill_palette(builder, builder->floats, SCALAR_F16, SCALAR_F64);
    fill_palette(builder, builder->integers, SCALAR_I8, SCALAR_U64);
    builder->float_percent = CHOOSE_FROM(builder->chooser, float_percents);
    builder->depth_limit = 2 + pick(builder, 4);
    if (has_habit(builder, HABIT_FLOAT_MODES))
        gen_float_modes(builder);
    gen_menus(builder);
}

Scalar gen_float_scalar(Builder *builder) {
    return CHOOSE_FROM(builder->chooser, builder->floats);
}

Scalar gen_integer_scalar(Builder *builder) {
    return CHOOSE_FROM(builder->chooser, builder->integers);
}

Scalar gen_word_scalar(Builder *builder) {
    return chance(builder, 50) ? SCALAR_U32 : SCALAR_I32;
}

uint32_t gen_component_count(Builder *builder) {
    static const uint8_t counts[] = {1, 1, 1, 1, 2, 2, 3, 4};
    const uint32_t count = CHOOSE_FROM(builder->chooser, counts);
    return has_habit(builder, HABIT_VECTORS) ? count : 1;
}

const Shape *gen_plain_shape(Builder *builder) {
    const bool is_float = chance(builder, builder->float_percent);
    const Scalar number = is_float ? gen_float_scalar(builder) : gen_integer_scalar(builder);
    const Scalar scalar = chance(builder, 7) ? SCALAR_BOOL : number;
    return vector_of(builder, scalar, gen_component_count(builder));
}

const Shape *gen_matrix_shape(Builder *builder) {
    static const uint8_t sides[] = {2, 2, 2, 3, 3, 4};
    const Scalar scalar = gen_float_scalar(builder);
    const uint32_t columns = CHOOSE_FROM(builder->chooser, sides);
    const uint32_t rows = CHOOSE_FROM(builder->chooser, sides);
    return shape_matrix(&builder->program->shapes, scalar, columns, rows);
}

static const Shape *gen_part_shape(Builder *builder) {
    constexpr uint32_t MAX_NESTED_LEAVES = 8;
    if (chance(builder, 30) && builder->aggregates.count) {
        const Shape *known = builder->aggregates.items[pick(builder, builder->aggregates.count)];
        if (known->leaf_count <= MAX_NESTED_LEAVES)
            return known;
    }
    return habit_chance(builder, HABIT_MATRICES, 15) ? gen_matrix_shape(builder)
                                                     : gen_plain_shape(builder);
}

static const Shape *gen_new_aggregate(Builder *builder) {
    Shapes *shapes = &builder->program->shapes;
    if (!has_habit(builder, HABIT_STRUCTS) || habit_chance(builder, HABIT_ARRAYS, 50)) {
        const Shape *element = gen_part_shape(builder);
        const bool is_long = chance(builder, 8) && element->leaf_count == 1;
        return shape_array(shapes, element,
                           1 + pick(builder, is_long                   ? 33
                                             : element->leaf_count > 2 ? 3
                                                                       : 6));
    }
    const Shape *fields[MAX_FIELDS];
    const uint32_t count = 1 + pick(builder, MAX_FIELDS - 1);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = gen_part_shape(builder);
    return shape_struct(shapes, fields, count);
}

const Shape *gen_aggregate_shape(Builder *builder) {
    if (!has_habit(builder, HABIT_ARRAYS) && !has_habit(builder, HABIT_STRUCTS))
        return nullptr;
    const uint32_t count = builder->aggregates.count;
    if (!chance(builder, count < 3 ? 55 : 15) && count)
        return builder->aggregates.items[pick(builder, count)];
    const Shape *shape = gen_new_aggregate(builder);
    LIST_PUSH(builder->arena, &builder->aggregates, shape);
    builder->size += 3 + shape->count;
    return shape;
}

const Shape *gen_shape(Builder *builder) {
    const Shape *aggregate = chance(builder, 28) ? gen_aggregate_shape(builder) : nullptr;
    if (aggregate)
        return aggregate;
    return habit_chance(builder, HABIT_MATRICES, 18) ? gen_matrix_shape(builder)
                                                     : gen_plain_shape(builder);
}
