#include "core/case.h"

bool shader_parse(Arena *arena, Shader *shader, Error *error) {
    shader->module = module_parse(arena, shader->words, &shader->specialisations, error);
    if (!shader->module)
        return false;
    shader->entry_point = module_entry_point(shader->module, shader->entry, shader->stage);
    if (!shader->entry_point)
        return fail(error, ERROR_INVALID, "the module has no %s%sentry point%s%s",
                    shader->stage == STAGE_OTHER ? "" : stage_name(shader->stage),
                    shader->stage == STAGE_OTHER ? "" : " ", shader->entry ? " named " : "",
                    shader->entry ? shader->entry : "");
    shader->entry = shader->entry_point->name;
    shader->stage = shader->entry_point->stage;
    return entry_point_supported(arena, shader->module, shader->entry_point, error);
}

bool case_from_words(Arena *arena, Words words, const char *entry, Case *out, Error *error) {
    *out = (Case){.name = ""};
    LIST_PUSH(arena, &out->shaders, (Shader){.words = words, .entry = entry, .stage = STAGE_OTHER});
    return shader_parse(arena, &out->shaders.items[0], error);
}

#define DETACH(arena, list)                                                                        \
    ((list)->items = arena_copy(arena, (list)->items, (list)->count * sizeof(*(list)->items)),     \
     (list)->capacity = (list)->count)

Case case_copy(Arena *arena, const Case *original) {
    Case copy = *original;
    DETACH(arena, &copy.shaders);
    DETACH(arena, &copy.resources);
    DETACH(arena, &copy.steps);
    DETACH(arena, &copy.expectations);
    for (uint32_t i = 0; i < copy.shaders.count; i++)
        DETACH(arena, &copy.shaders.items[i].specialisations);
    for (uint32_t i = 0; i < copy.resources.count; i++)
        DETACH(arena, &copy.resources.items[i].addresses);
    for (uint32_t i = 0; i < copy.steps.count; i++)
        DETACH(arena, &copy.steps.items[i].bindings);
    return copy;
}

bool case_with_words(Arena *arena, const Case *original, uint32_t shader, Words words, Case *out,
                     Error *error) {
    *out = case_copy(arena, original);
    out->choices = (Choices){};
    out->shaders.items[shader].words = words;
    out->shaders.items[shader].glsl = nullptr;
    return shader_parse(arena, &out->shaders.items[shader], error);
}

uint32_t case_add_resource(Arena *arena, Case *test_case, Resource resource) {
    LIST_PUSH(arena, &test_case->resources, resource);
    return test_case->resources.count - 1;
}

Step step_run(uint32_t shader) {
    return (Step){.kind = STEP_RUN,
                  .shader = shader,
                  .extent = {1, 1, 1},
                  .push_constants = NONE,
                  .inputs = NONE,
                  .outputs = NONE};
}

uint32_t step_lane_count(const Case *test_case, const Step *step) {
    if (step->kind != STEP_RUN)
        return 0;
    const uint32_t *const local = test_case->shaders.items[step->shader].entry_point->local_size;
    double lanes = 1;
    for (uint32_t axis = 0; axis < 3; axis++)
        lanes *= (double)step->extent[axis] * local[axis];
    return (uint32_t)MIN(lanes, UINT32_MAX);
}

const Binding *step_binding(const Step *step, uint32_t set, uint32_t binding, uint32_t element) {
    for (uint32_t i = 0; i < step->bindings.count; i++) {
        const Binding *const each = &step->bindings.items[i];
        if (each->set == set && each->binding == binding && each->element == element)
            return each;
    }
    return nullptr;
}

uint32_t binding_size(const Case *test_case, const Binding *binding) {
    return binding->range ? binding->range
                          : (uint32_t)test_case->resources.items[binding->resource].data.size -
                                binding->offset;
}

void step_lane_pixel(const Step *step, uint32_t lane, uint32_t *x, uint32_t *y) {
    const uint32_t quads_across = MAX(step->extent[0] / 2, 1);
    *x = lane / 4 % quads_across * 2 + (lane & 1);
    *y = lane / 4 / quads_across * 2 + (lane >> 1 & 1);
}

uint32_t step_pixel_lane(const Step *step, uint32_t x, uint32_t y) {
    return (y / 2 * (step->extent[0] / 2) + x / 2) * 4 + (y & 1) * 2 + (x & 1);
}

typedef struct {
    Arena *arena;
    uint32_t offset;
    Leaf *leaf;
    Text *name;
} LeafSearch;

// `start` is where the variable lies in the resource.
static bool find_in_variable(const LeafSearch *search, const Shader *shader,
                             const Variable *variable, uint32_t start) {
    Text path = {};
    if (search->offset < start ||
        !layout_find(search->arena, variable->layout, search->offset - start, search->leaf,
                     search->name ? &path : nullptr))
        return false;
    search->leaf->offset += start;
    if (!search->name)
        return true;
    // A block with no instance name shows as its members do in the source.
    const char *const own = shader->module->ids[variable->id].name;
    const bool named_member = path.count > 1 && variable->type->kind == TYPE_STRUCT &&
                              (path.items[1] < '0' || path.items[1] > '9');
    const bool sole_member = variable->type->kind == TYPE_STRUCT && variable->type->count == 1;
    const char *const selectors =
        text_string(&path) + (sole_member && !named_member ? strlen(".0") : 0);
    if (named_member && !(own && own[0]))
        text_append(search->arena, search->name, "%s", path.items + 1);
    else if (variable->name[0])
        text_append(search->arena, search->name, "%s%s", variable->name, selectors);
    else
        text_append(search->arena, search->name, "%%%u%s", variable->id, selectors);
    return true;
}

static bool find_in_step(const LeafSearch *search, const Case *test_case, const Step *step,
                         uint32_t resource) {
    const Shader *const shader = &test_case->shaders.items[step->shader];
    const uint32_t stride = MAX(test_case->resources.items[resource].lane_stride, 1);
    for (uint32_t v = 0; v < shader->entry_point->variables.count; v++) {
        const Variable *const variable = shader->entry_point->variables.items[v];
        const VariableKind kind = variable->kind;
        if (((kind == VARIABLE_INPUT && step->inputs == resource) ||
             (kind == VARIABLE_OUTPUT && step->outputs == resource)) &&
            find_in_variable(search, shader, variable,
                             search->offset / stride * stride + variable->record_offset))
            return true;
        if (kind == VARIABLE_PUSH_CONSTANTS && step->push_constants == resource &&
            find_in_variable(search, shader, variable, 0))
            return true;
        if (kind != VARIABLE_STORAGE_BUFFER && kind != VARIABLE_UNIFORM_BUFFER)
            continue;
        for (uint32_t b = 0; b < step->bindings.count; b++) {
            const Binding *const binding = &step->bindings.items[b];
            if (binding->resource == resource && binding->set == variable->set &&
                binding->binding == variable->binding &&
                find_in_variable(search, shader, variable, binding->offset))
                return true;
        }
    }
    return false;
}

bool case_find_leaf(Arena *arena, const Case *test_case, uint32_t resource, uint32_t offset,
                    Leaf *leaf, Text *name) {
    const LeafSearch search = {arena, offset, leaf, name};
    for (uint32_t i = test_case->steps.count; i-- > 0;) {
        const Step *const step = &test_case->steps.items[i];
        if (step->kind == STEP_RUN && find_in_step(&search, test_case, step, resource))
            return true;
    }
    return false;
}

uint32_t shader_count_blocks(const Shader *shader, const uint8_t *marked) {
    const Module *const module = shader->module;
    uint32_t count = 0;
    for (uint32_t f = 0; f < shader->entry_point->functions.count; f++) {
        const Function *const function = shader->entry_point->functions.items[f];
        for (uint32_t b = function->first_block; b - function->first_block < function->block_count;
             b++)
            count +=
                marked ? marked[b] != 0 : !block_is_unreachable(module, &module->blocks.items[b]);
    }
    return count;
}

uint32_t case_lane_count(const Case *test_case) {
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        lanes = MAX(lanes, step_lane_count(test_case, &test_case->steps.items[i]));
    return lanes;
}
