// Gives a shader its specialisation, its extent, and a resource for everything that it uses.
#include "core/limits.h"
#include "corpus/inputs/drawing.h"

#include <xxhash.h>

enum {
    DEFAULT_VERTICES = 64,
    DEFAULT_SIDE = 8,
    RUNTIME_DESCRIPTORS = 8,
    DISTINCT_DESCRIPTORS = 16, // later elements of an array repeat these
    MAX_DESCRIPTORS = 1 << 12,
    MAX_RESOURCES = 1 << 12,
    MAX_TOTAL_BYTES = 2 * LIMIT_RESOURCE_BYTES,
};

Dice drawing_dice(const Drawing *drawing, const char *name) {
    const DrawOptions *options = drawing->options;
    const uint32_t *extent = drawing->step.extent, *local = drawing->entry->local_size;
    const uint8_t *modes = drawing->entry->float_modes;
    Dice dice = {
        .random = random_seeded(options->seed, XXH64(name, strlen(name), options->attempt)),
        .uses = &drawing->uses,
        .tameness = options->tameness,
        .ignores_bounds = options->ignores_bounds,
        .attempt = options->attempt,
        .across = extent[0] * local[0],
        .down = extent[1] * local[1],
        .keeps_specials = (modes[0] | modes[1] | modes[2]) & FLOAT_PRESERVE_SPECIALS,
    };
    dice_start_shared(&dice);
    return dice;
}

uint8_t *drawing_memory(Drawing *drawing, const char *name, uint64_t size) {
    if (size > LIMIT_RESOURCE_BYTES)
        bail(&drawing->bailout, ERROR_UNSUPPORTED, "%s needs %llu bytes, past the limit of %d",
             name, (unsigned long long)size, LIMIT_RESOURCE_BYTES);
    drawing->bytes += size;
    if (drawing->bytes > MAX_TOTAL_BYTES || drawing->test_case->resources.count >= MAX_RESOURCES)
        bail(&drawing->bailout, ERROR_UNSUPPORTED,
             "the inputs are past the limit of %d bytes in %d buffers and images", MAX_TOTAL_BYTES,
             MAX_RESOURCES);
    return arena_alloc(drawing->arena, size);
}

uint32_t drawing_find_resource(const Drawing *drawing, const char *name) {
    for (uint32_t i = 0; i < drawing->test_case->resources.count; i++)
        if (strcmp(drawing->test_case->resources.items[i].name, name) == 0)
            return i;
    return NONE;
}

uint64_t drawing_given_bits(Drawing *drawing, const Given *given, uint32_t index, Scalar scalar) {
    if (index >= given->numbers.count)
        refuse_given(drawing, given, "it must be %s", index ? "a longer list" : "a number");
    uint64_t bits;
    if (!number_to_bits(given->numbers.items[index], scalar, &bits))
        refuse_given(drawing, given, "value %u is not one that %s can hold", index + 1,
                     scalar_name(scalar));
    return bits;
}

// --- Specialisation

static void specialise(Drawing *drawing, uint32_t spec_id, uint64_t bits) {
    Specialisations *list = &drawing->test_case->shaders.items[0].specialisations;
    uint32_t at = 0;
    while (at < list->count && list->items[at].spec_id != spec_id)
        at++;
    if (at == list->count)
        LIST_PUSH(drawing->arena, list, (Specialisation){.spec_id = spec_id});
    list->items[at].bits = bits;
}

static void parse_again(Drawing *drawing) {
    Shader *shader = &drawing->test_case->shaders.items[0];
    if (!shader_parse(drawing->arena, shader, drawing->bailout.error))
        longjmp(drawing->bailout.jump, 1);
    drawing->module = shader->module;
    drawing->entry = shader->entry_point;
}

static bool draw_specialisation(Drawing *drawing, Id id, const char *key, uint64_t *bits) {
    const Use *use = drawing->uses.by_id[id];
    if (!use || (use->hints.flags & USE_FIXED))
        return false;
    drawing->drew = true;
    Dice dice = drawing_dice(drawing, key);
    if (dice.attempt == 0 || dice.tameness > TAME_SOME || random_chance(&dice.random, 1, 4))
        return false;
    *bits = dice_scalar(&dice, use->type->scalar, &use->hints);
    return true;
}

// Given values come first, since the hints for the others depend on the sizes that they set.
static void set_specialisations(Drawing *drawing, bool draws) {
    const Module *module = drawing->module;
    bool changed = false;
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Id id = module->instructions[i].result;
        const uint32_t spec_id = specialisation_id(module, &module->instructions[i]);
        if (spec_id == NONE)
            continue;
        const Strings keys = specialisation_keys(drawing->arena, module, id);
        const Given *given = given_specialisation(drawing->given, &keys);
        uint64_t bits = module->ids[id].bits;
        if (given && !draws)
            bits = drawing_given_bits(drawing, given, 0, module->ids[id].type->scalar);
        else if (given || !draws || !draw_specialisation(drawing, id, keys.items[0], &bits))
            continue;
        if (bits != module->ids[id].bits) {
            specialise(drawing, spec_id, bits);
            changed = true;
        }
    }
    if (changed)
        parse_again(drawing);
}

// --- The step

bool entry_point_stores(const EntryPoint *entry) {
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind == VARIABLE_STORAGE_BUFFER ||
            (variable->kind == VARIABLE_HANDLE && variable->type->image.storage))
            return true;
    }
    return false;
}

static uint32_t builtin_limit(const Drawing *drawing, SpvBuiltIn builtin, uint32_t most) {
    const Variable *variable = entry_point_builtin(drawing->entry, builtin);
    const uint32_t limit =
        variable ? hints_within(use_of_variable(&drawing->uses, variable)).limit : 0;
    return limit ? MIN(limit, most) : most;
}

bool drawing_is_lone(const Drawing *drawing) {
    return drawing->options->tameness == TAME_FULLY &&
           (entry_point_stores(drawing->entry) || op_set_has(&drawing->entry->ops, OP_ImageFetch));
}

static void set_extent(Drawing *drawing) {
    const DrawOptions *options = drawing->options;
    const Given *given = given_find(drawing->given, KEY_EXTENT);
    uint32_t *extent = drawing->step.extent;
    const Stage stage = drawing->entry->stage;
    // A shader that looks its corners up by VertexIndex is drawn with only so many vertices.
    if (stage == STAGE_VERTEX)
        extent[0] = builtin_limit(drawing, SpvBuiltInVertexIndex, DEFAULT_VERTICES);
    if (stage == STAGE_FRAGMENT)
        extent[0] = extent[1] = DEFAULT_SIDE;
    if (stage == STAGE_VERTEX && drawing_is_lone(drawing))
        extent[0] = 1;
    const uint32_t axes = stage == STAGE_COMPUTE ? 3 : stage == STAGE_FRAGMENT ? 2 : 1;
    for (uint32_t axis = 0; given && axis < MIN(axes, MAX(given->numbers.count, 1)); axis++)
        extent[axis] = (uint32_t)drawing_given_bits(drawing, given, axis, SCALAR_U32);

    for (uint32_t axis = 0; stage == STAGE_COMPUTE && options->groups[0] && axis < 3; axis++)
        extent[axis] = MAX(options->groups[axis], 1);
    if (stage == STAGE_VERTEX && options->size[0])
        extent[0] = (uint32_t)MIN((uint64_t)options->size[0] * MAX(options->size[1], 1), INT32_MAX);
    for (uint32_t axis = 0; stage == STAGE_FRAGMENT && axis < 2; axis++) {
        const uint32_t pixels = options->size[0] ? MAX(options->size[axis], 1) : extent[axis];
        extent[axis] = (MIN(pixels, INT32_MAX) + 1) & ~1U;
    }

    drawing->lanes = step_lane_count(drawing->test_case, &drawing->step);
    if (drawing->lanes == 0)
        bail(&drawing->bailout, ERROR_INPUT, "the extent has no invocations");
    if (drawing->lanes > LIMIT_LANES)
        bail(&drawing->bailout, ERROR_UNSUPPORTED, "more invocations than the limit of %d",
             LIMIT_LANES);
}

// One of `count` values, and the first of them in a first draw.
static uint32_t draw_state(Drawing *drawing, const char *key, SpvBuiltIn builtin, uint32_t count) {
    if (!entry_point_builtin(drawing->entry, builtin) || drawing->options->tameness == TAME_FULLY)
        return 0;
    Dice dice = drawing_dice(drawing, key);
    drawing->drew = true;
    return dice.attempt ? random_below(&dice.random, count) : 0;
}

static uint32_t draw_index(Drawing *drawing, const char *key, SpvBuiltIn builtin, uint32_t count) {
    const Given *given = given_find(drawing->given, key);
    return given ? (uint32_t)drawing_given_bits(drawing, given, 0, SCALAR_U32)
                 : draw_state(drawing, key, builtin, builtin_limit(drawing, builtin, count));
}

static void set_state(Drawing *drawing) {
    static const float depths[] = {0.5F, 0.25F, 0.875F, 0, 1};
    Step *step = &drawing->step;
    step->instance_index = draw_index(drawing, KEY_INSTANCE, SpvBuiltInInstanceIndex, 4);
    step->view_index = draw_index(drawing, KEY_VIEW, SpvBuiltInViewIndex, 2);
    const Given *given = given_find(drawing->given, KEY_DEPTH);
    if (!given) {
        step->depth = depths[draw_state(drawing, KEY_DEPTH, SpvBuiltInFragCoord, COUNT_OF(depths))];
        return;
    }
    step->depth =
        (float)scalar_to_double(SCALAR_F32, drawing_given_bits(drawing, given, 0, SCALAR_F32));
    if (!(step->depth >= 0 && step->depth <= 1))
        refuse_given(drawing, given, "a depth lies from 0 to 1");
}

// --- Descriptors

static const Given *given_for(const Drawing *drawing, const Variable *variable, uint32_t element) {
    if (!drawing->given || drawing->given->list.count == 0)
        return nullptr;
    const Strings keys = variable_keys(drawing->arena, drawing->module, variable, element);
    return given_find_any(drawing->given, &keys);
}

static Request request_for(const Drawing *drawing, const Variable *variable, uint32_t element) {
    const Given *given = given_for(drawing, variable, element);
    if (!given && element != NONE) {
        element %= DISTINCT_DESCRIPTORS;
        given = given_for(drawing, variable, NONE);
    }
    return (Request){variable, binding_key(drawing->arena, variable, element), given};
}

// Variables may share a binding, and bindings a resource; whichever comes first makes it.
static uint32_t resource_for(Drawing *drawing, Request request,
                             uint32_t (*make)(Drawing *, const Request *)) {
    if (make == draw_sampler) {
        request.name = arena_printf(drawing->arena, "%s sampler", request.name);
    } else if (request.given && request.given->same) {
        request.name = request.given->same;
        request.given = given_find(drawing->given, request.name);
    }
    const uint32_t found = drawing_find_resource(drawing, request.name);
    return found != NONE ? found : make(drawing, &request);
}

static uint32_t descriptor_count(Drawing *drawing, const Variable *variable) {
    uint32_t count = variable->descriptor_count;
    if (count == 0) {
        const Use *array = use_child(drawing->uses.by_id[variable->id], 0);
        count = MAX(array ? array->reach : 0, RUNTIME_DESCRIPTORS);
        while (given_for(drawing, variable, count))
            count++;
    }
    if (count > MAX_DESCRIPTORS)
        bail(&drawing->bailout, ERROR_UNSUPPORTED, "'%s' has %u descriptors, past the limit of %d",
             variable->name, count, MAX_DESCRIPTORS);
    return count;
}

static bool is_binding_of(const Binding *binding, const Variable *variable, uint32_t element) {
    return binding->set == variable->set && binding->binding == variable->binding &&
           binding->element == element;
}

static void bind(Drawing *drawing, const Variable *variable) {
    Step *step = &drawing->step;
    const Binding *shared = step_binding(step, variable->set, variable->binding, 0);
    uint32_t next = shared ? (uint32_t)(shared - step->bindings.items) : step->bindings.count;
    const Type *type = variable->type;
    const uint32_t count = descriptor_count(drawing, variable);
    for (uint32_t element = 0; element < count; element++, next++) {
        if (next >= step->bindings.count ||
            !is_binding_of(&step->bindings.items[next], variable, element)) {
            next = step->bindings.count;
            LIST_PUSH(drawing->arena, &step->bindings,
                      (Binding){variable->set, variable->binding, element, NONE, .sampler = NONE});
        }
        Binding *binding = &step->bindings.items[next];
        const Request request =
            request_for(drawing, variable, variable->is_descriptor_array ? element : NONE);
        if (type->kind != TYPE_SAMPLER && binding->resource == NONE)
            binding->resource = resource_for(
                drawing, request, variable->kind == VARIABLE_HANDLE ? draw_image : draw_buffer);
        if (type->kind == TYPE_SAMPLER ||
            (type->kind == TYPE_SAMPLED_IMAGE && type->image.dim != SpvDimBuffer))
            binding->sampler = resource_for(drawing, request, draw_sampler);
    }
}

static bool draw(Drawing *drawing) {
    if (setjmp(drawing->bailout.jump))
        return false;
    set_specialisations(drawing, false);
    drawing->uses = uses_find(drawing->arena, &drawing->test_case->shaders.items[0]);
    set_extent(drawing);
    set_specialisations(drawing, true);
    set_state(drawing);
    for (uint32_t i = 0; i < drawing->entry->variables.count; i++) {
        const Variable *variable = drawing->entry->variables.items[i];
        if (variable->kind == VARIABLE_PUSH_CONSTANTS)
            drawing->step.push_constants =
                resource_for(drawing, request_for(drawing, variable, NONE), draw_buffer);
        else if (variable->kind >= VARIABLE_UNIFORM_BUFFER && variable->kind <= VARIABLE_HANDLE)
            bind(drawing, variable);
    }
    place_given_addresses(drawing);
    draw_records(drawing);
    LIST_PUSH(drawing->arena, &drawing->test_case->steps, drawing->step);
    return true;
}

bool inputs_draw(Arena *arena, const Case *shader_only, const DrawOptions *options, Case *out,
                 bool *drew, Error *error) {
    Case test_case = case_copy(arena, shader_only);
    test_case.seed = options->seed;
    if (options->given && options->given->passes)
        test_case.passes = options->given->passes;
    Drawing drawing = {
        .arena = arena,
        .bailout.error = error,
        .options = options,
        .given = options->given,
        .test_case = &test_case,
        .module = test_case.shaders.items[0].module,
        .entry = test_case.shaders.items[0].entry_point,
        .step = step_run(0),
    };
    if (!draw(&drawing) || !case_is_bound(&test_case, error))
        return false;
    *out = test_case;
    if (drew)
        *drew = drawing.drew;
    return true;
}
