// Built-in variables, and the inputs and outputs of vertex and fragment shaders. They stay within
// the locations that Vulkan guarantees.
#include "corpus/generator/build/builder.h"

constexpr uint32_t MAX_INPUT_LOCATIONS = 12;
constexpr uint32_t MAX_VERTEX_OUTPUTS = 12;
constexpr uint32_t MAX_FRAGMENT_OUTPUTS = 4;

static Symbol *builtin_symbol(Builder *builder, const Builtin *builtin) {
    const Symbols *globals = &builder->program->globals;
    for (uint32_t i = 0; i < globals->count; i++)
        if (globals->items[i]->builtin == builtin)
            return globals->items[i];
    const Shape *shape = vector_of(builder, builtin->scalar, builtin->count);
    if (builtin->elements)
        shape = shape_array(&builder->program->shapes, shape, builtin->elements);
    Symbol *symbol =
        symbol_create(builder, builtin->is_output ? HOME_OUTPUT : HOME_INPUT, shape, 'b');
    symbol->name = builtin->name;
    symbol->builtin = builtin;
    symbol->level = builtin->level;
    symbol->fact = fact_grid(builtin->low, builtin->high, shape->scalar == SCALAR_F32 ? -1 : 0);
    return symbol;
}

const Node *make_builtin(Builder *builder, SpvBuiltIn builtin) {
    const Builtin *row = builtins;
    while (row->spirv != builtin)
        row++;
    return make_symbol(builder, builtin_symbol(builder, row));
}

const Node *make_lane_index(Builder *builder) {
    const Program *program = builder->program;
    const uint32_t *size = program->local_size;
    if (program->stage == STAGE_VERTEX)
        return make_builtin(builder, SpvBuiltInVertexIndex);
    if (program->stage == STAGE_COMPUTE && size[1] == 1)
        return make_child(builder, make_builtin(builder, SpvBuiltInGlobalInvocationId), 0);
    if (program->stage == STAGE_COMPUTE) {
        const Node *group = make_child(builder, make_builtin(builder, SpvBuiltInWorkgroupId), 0);
        const Node *first = make_with_number(builder, OP_IMul, group, size[0] * size[1] * size[2]);
        return make_operation(builder, OP_IAdd, first->shape,
                              NODES(first, make_builtin(builder, SpvBuiltInLocalInvocationIndex)));
    }
    // The draw is one row of quads, so this is x + (x & 30) + 2y.
    const Node *position = make_builtin(builder, SpvBuiltInFragCoord);
    const Node *column = make_conversion(builder, make_child(builder, position, 0), SCALAR_I32);
    const Node *x = make_symbol(builder, symbol_declare(builder, column->shape, column, false));
    const Node *y = make_conversion(builder, make_child(builder, position, 1), SCALAR_I32);
    const Node *quad = make_operation(builder, OP_IAdd, x->shape,
                                      NODES(x, make_with_number(builder, OP_BitwiseAnd, x, 30)));
    return make_operation(builder, OP_IAdd, x->shape,
                          NODES(quad, make_with_number(builder, OP_IMul, y, 2)));
}

static bool is_available(const Builder *builder, const Builtin *builtin) {
    const Program *program = builder->program;
    if (!(builtin->stages >> program->stage & 1) || (builtin->is_desktop_only && program->es) ||
        builtin->features & ~builder->options->profile.features ||
        (builtin->capability && program->version < SPIRV_VERSION(1, 3)))
        return false;
    if (builtin->capability == SpvCapabilityGroupNonUniform ||
        builtin->capability == SpvCapabilityGroupNonUniformBallot)
        return has_habit(builder, HABIT_SUBGROUPS) &&
               builder->options->profile.subgroup_operations & VK_SUBGROUP_FEATURE_BALLOT_BIT;
    return builtin->spirv != SpvBuiltInHelperInvocation || !has_habit(builder, HABIT_KILLS);
}

const Node *gen_builtin_read(Builder *builder, const Shape *shape) {
    LIST(const Builtin *) suitable = {};
    for (const Builtin *builtin = builtins; builtin < builtins + builtin_count; builtin++)
        if (!builtin->is_output && is_available(builder, builtin) &&
            scalar_is_float(builtin->scalar) == scalar_is_float(shape->scalar) &&
            scalar_is_integer(builtin->scalar) == scalar_is_integer(shape->scalar))
            LIST_PUSH(builder->arena, &suitable, builtin);
    if (!suitable.count)
        return nullptr;
    const Builtin *chosen = suitable.items[pick(builder, suitable.count)];
    const Node *value = make_symbol(builder, builtin_symbol(builder, chosen));
    if (chosen->spirv == SpvBuiltInFragCoord) // the others are interpolated
        value = make_swizzle(builder, value, (const uint8_t[]){0, 1}, 2);
    return make_conversion(builder, gen_resized(builder, value, shape->count), shape->scalar);
}

// `is_between` says that it goes from a vertex shader to a fragment shader, where more is allowed
// than in an attribute or an attachment.
static bool may_pass(const Builder *builder, const Shape *shape, bool is_between) {
    const Scalar scalar = shape->scalar;
    const Shape *vector = shape_is_plain(shape) ? shape : shape->element;
    if (shape->kind == TYPE_STRUCT || !shape_is_plain(vector) || scalar == SCALAR_BOOL ||
        !computes_with(builder, scalar) || (shape->kind == TYPE_ARRAY && builder->program->es))
        return false;
    if (scalar_width(scalar) == 16)
        return has_feature(builder, FEATURE_STAGE_IO16) && !builder->program->es;
    return scalar_width(scalar) == 32 ||
           (scalar_width(scalar) == 64 && is_between && vector->count <= 2);
}

// Some begin at a later component than the first.
static Symbol *gen_located(Builder *builder, Home home, const Shape *shape, uint32_t *locations) {
    Symbol *symbol = symbol_create(builder, home, shape, home == HOME_INPUT ? 'i' : 'o');
    symbol->position = *locations;
    *locations += shape_location_count(shape);
    if (habit_chance(builder, HABIT_LAYOUTS, 30) && shape_is_plain(shape) &&
        scalar_width(shape->scalar) == 32 && !builder->program->es)
        symbol->offset = 4 * pick(builder, 5 - shape->count);
    return symbol;
}

const Node *gen_stage_input(Builder *builder, const Shape *shape, Fact fact,
                            Interpolation interpolation) {
    if (!may_pass(builder, shape, builder->program->stage == STAGE_FRAGMENT) ||
        builder->input_locations + shape_location_count(shape) > MAX_INPUT_LOCATIONS)
        return nullptr;
    Symbol *symbol = gen_located(builder, HOME_INPUT, shape, &builder->input_locations);
    symbol->interpolation = interpolation;
    symbol->fact = fact;
    return make_symbol(builder, symbol);
}

static void add_output(Builder *builder, const Shape *shape) {
    const bool of_vertex = builder->program->stage == STAGE_VERTEX;
    if (builder->output_locations + shape_location_count(shape) >
        (of_vertex ? MAX_VERTEX_OUTPUTS : MAX_FRAGMENT_OUTPUTS))
        return;
    Symbol *symbol = gen_located(builder, HOME_OUTPUT, shape, &builder->output_locations);
    if (of_vertex && shape->scalar != SCALAR_F32)
        symbol->interpolation = INTERPOLATE_FLAT;
    LIST_PUSH(builder->arena, &builder->stage_outputs, symbol);
}

static const Shape *gen_output_shape(Builder *builder) {
    const bool of_vertex = builder->program->stage == STAGE_VERTEX;
    const Shape *shape = chance(builder, 40) ? gen_shape(builder) : nullptr;
    if (shape && may_pass(builder, shape, of_vertex) && shape_location_count(shape) <= 4 &&
        (of_vertex || shape->kind != TYPE_MATRIX))
        return shape;
    return vector_of(builder, SCALAR_F32, gen_component_count(builder));
}

void gen_stage_outputs(Builder *builder) {
    if (builder->program->stage == STAGE_COMPUTE)
        return;
    if (!builder->has_results_buffer) {
        const Shape *word = vector_of(builder, SCALAR_U32, 1);
        add_output(builder, word);
        builder->digest = symbol_create(builder, HOME_PRIVATE, word, 'd');
        builder->digest->is_mutable = true;
        builder->digest->initialiser = make_bits(builder, word, 1);
    }
    for (uint32_t count = 1 + pick(builder, builder->has_results_buffer ? 2 : 3); count > 0;
         count--)
        add_output(builder, gen_output_shape(builder));
    for (const Builtin *builtin = builtins; builtin < builtins + builtin_count; builtin++)
        if (builtin->is_output && is_available(builder, builtin) &&
            (builtin->spirv <= SpvBuiltInPointSize || habit_chance(builder, HABIT_BUILTINS, 25)))
            LIST_PUSH(builder->arena, &builder->stage_outputs, builtin_symbol(builder, builtin));
    builder->size += 10 * builder->stage_outputs.count; // for the writes, which come last
}

static const Node *gen_output_value(Builder *builder, const Symbol *output, const Shape *shape) {
    const Fact want =
        fact_any(shape->scalar, shape_is_aggregate(shape) ? GRADE_EXACT : GRADE_COARSE);
    if (!output->builtin)
        return gen_expression(builder, shape, &want, 1 + pick(builder, 3));
    switch (output->builtin->spirv) {
    case SpvBuiltInPointSize: return make_number(builder, shape, 1);
    case SpvBuiltInFragDepth: return gen_in_range(builder, shape, 0, 1, 1);
    case SpvBuiltInSampleMask: // one lane in eight is dropped
        return make_with_number(builder, OP_SMin, gen_lane_input(builder, shape, fact_range(0, 7)),
                                1);
    default: return gen_exact(builder, shape, 1);
    }
}

void gen_stage_output_writes(Builder *builder) {
    for (uint32_t i = builder->stage_outputs.count; i-- > 0;) {
        Symbol *output = builder->stage_outputs.items[i];
        const Node *whole = make_symbol(builder, output);
        // GLSL sizes a built-in array by the elements that are written.
        const uint32_t elements = output->builtin ? output->builtin->elements : 0;
        for (uint32_t j = 0; j < MAX(elements, 1); j++) {
            const Node *place = elements ? make_child(builder, whole, j) : whole;
            add_store(builder, place,
                      i == 0 && builder->digest ? make_symbol(builder, builder->digest)
                                                : gen_output_value(builder, output, place->shape));
        }
    }
}
