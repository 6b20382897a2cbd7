// Checks that a case hangs together, so that no backend need check an index or a size again.
#include "core/case.h"
#include "core/limits.h"

#define unbound(error, ...) fail(error, ERROR_INPUT, __VA_ARGS__)

static const Resource *resource_of(const Case *test_case, uint32_t index, ResourceKind kind) {
    return index < test_case->resources.count && test_case->resources.items[index].kind == kind
               ? &test_case->resources.items[index]
               : nullptr;
}

static bool holds(const Case *test_case, uint32_t resource, uint64_t offset, uint64_t size) {
    return resource < test_case->resources.count &&
           offset + size <= test_case->resources.items[resource].data.size;
}

static bool image_is_sound(const Resource *resource) {
    const Image *const image = &resource->image;
    const double texels =
        (double)image->width * image->height * image->depth * image->layers * image->samples;
    return format_find(image->format) && texels >= 1 && texels <= LIMIT_RESOURCE_BYTES &&
           image->levels >= 1 && image->levels <= 32 &&
           image_level_offset(image, image->levels) <= resource->data.size;
}

static bool resource_is_sound(const Resource *resource, Error *error) {
    if (resource->kind == RESOURCE_IMAGE && !image_is_sound(resource))
        return unbound(error, "the image %s has a wrong format or size", resource->name);
    for (uint32_t i = 0; i < resource->addresses.count; i++)
        if (resource->addresses.items[i] + sizeof(uint64_t) > resource->data.size)
            return unbound(error, "an address lies outside %s", resource->name);
    return true;
}

static bool binding_is_sound(const Case *test_case, const Binding *binding) {
    return (binding->resource == NONE ||
            holds(test_case, binding->resource, binding->offset, binding->range)) &&
           (binding->sampler == NONE || resource_of(test_case, binding->sampler, RESOURCE_SAMPLER));
}

static bool binding_suits(const Case *test_case, const Binding *binding, const Variable *variable) {
    if (variable->kind != VARIABLE_HANDLE)
        return resource_of(test_case, binding->resource, RESOURCE_BUFFER);
    const Type *const type = variable->type;
    // A texel buffer needs no sampler, though GLSL declares it as a sampled image.
    const bool needs_sampler = type->kind == TYPE_SAMPLER || (type->kind == TYPE_SAMPLED_IMAGE &&
                                                              type->image.dim != SpvDimBuffer);
    return (type->kind == TYPE_SAMPLER ||
            resource_of(test_case, binding->resource, RESOURCE_IMAGE)) &&
           (!needs_sampler || binding->sampler != NONE);
}

// A buffer may be shorter than its block: reading past its end is then the shader's fault.
static bool descriptor_is_bound(const Case *test_case, const Step *step, const Variable *variable,
                                Error *error) {
    bool found = false;
    for (uint32_t i = 0; i < step->bindings.count; i++) {
        const Binding *const binding = &step->bindings.items[i];
        if (binding->set != variable->set || binding->binding != variable->binding)
            continue;
        if (!binding_suits(test_case, binding, variable))
            return unbound(error, "set %u, binding %u holds the wrong kind of resource for '%s'",
                           variable->set, variable->binding, variable->name);
        found = true;
    }
    return found || unbound(error, "nothing is bound to set %u, binding %u ('%s')", variable->set,
                            variable->binding, variable->name);
}

static bool records_fit(const Case *test_case, uint32_t index, ResourceKind kind, uint32_t size,
                        uint32_t lanes) {
    const Resource *const records = resource_of(test_case, index, kind);
    if (size == 0)
        return index == NONE;
    return records && records->lane_offset == 0 && records->lane_stride >= size &&
           holds(test_case, index, 0, (uint64_t)records->lane_stride * lanes);
}

static bool extent_is_sound(const Case *test_case, const Step *step, Stage stage, Error *error) {
    const uint32_t lanes = step_lane_count(test_case, step);
    if (lanes > LIMIT_LANES)
        return fail(error, ERROR_UNSUPPORTED, "more invocations than the limit of %d", LIMIT_LANES);
    if (stage == STAGE_FRAGMENT &&
        (step->extent[0] % 2 || step->extent[1] % 2 || step->extent[2] != 1))
        return unbound(error, "a draw's width and height must be even");
    return true;
}

static bool run_is_bound(const Case *test_case, const Step *step, Error *error) {
    if (step->shader >= test_case->shaders.count)
        return unbound(error, "a step runs a shader that the case does not have");
    const EntryPoint *const entry = test_case->shaders.items[step->shader].entry_point;
    if (!extent_is_sound(test_case, step, entry->stage, error))
        return false;
    const uint32_t lanes = step_lane_count(test_case, step);
    if (!records_fit(test_case, step->inputs, RESOURCE_INPUTS, entry->input_record_size, lanes))
        return unbound(error, "the shader reads an input location that is not given");
    if (!records_fit(test_case, step->outputs, RESOURCE_OUTPUTS, entry->output_record_size, lanes))
        return unbound(error, "the shader writes an output location that has no place");
    for (uint32_t i = 0; i < step->bindings.count; i++)
        if (!binding_is_sound(test_case, &step->bindings.items[i]))
            return unbound(error, "set %u, binding %u lies outside its resource",
                           step->bindings.items[i].set, step->bindings.items[i].binding);
    bool needs_push_constants = step->push_constants != NONE;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *const variable = entry->variables.items[i];
        needs_push_constants |= variable->kind == VARIABLE_PUSH_CONSTANTS;
        if (variable->kind >= VARIABLE_UNIFORM_BUFFER &&
            !descriptor_is_bound(test_case, step, variable, error))
            return false;
    }
    return !needs_push_constants || resource_of(test_case, step->push_constants, RESOURCE_BUFFER) ||
           unbound(error, "the shader reads push constants that are not given");
}

static bool step_is_bound(const Case *test_case, const Step *step, Error *error) {
    if (step->kind == STEP_RUN)
        return run_is_bound(test_case, step, error);
    if (step->kind == STEP_COPY)
        return (holds(test_case, step->source, step->source_offset, step->size) &&
                holds(test_case, step->target, step->target_offset, step->size)) ||
               unbound(error, "a copy runs past the end of a buffer");
    const Resource *const records = resource_of(test_case, step->source, RESOURCE_OUTPUTS);
    return (step->kind == STEP_RESOLVE && records && records->lane_stride >= RECORD_LOCATIONS &&
            resource_of(test_case, step->target, RESOURCE_IMAGE)) ||
           unbound(error, "a draw has no image to write to");
}

static bool expectation_is_sound(const Case *test_case, const Expectation *expectation) {
    const uint64_t size = (uint64_t)(MAX(expectation->count, 1) - 1) * expectation->stride +
                          scalar_size((Scalar)expectation->allowed.scalar);
    return holds(test_case, expectation->resource, expectation->offset, size) &&
           (expectation->kind != EXPECT_SAME ||
            holds(test_case, expectation->other, expectation->offset, size));
}

bool case_is_bound(const Case *test_case, Error *error) {
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        if (!resource_is_sound(&test_case->resources.items[i], error))
            return false;
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        if (!step_is_bound(test_case, &test_case->steps.items[i], error))
            return false;
    for (uint32_t i = 0; i < test_case->expectations.count; i++)
        if (!expectation_is_sound(test_case, &test_case->expectations.items[i]))
            return unbound(error, "the expectation on line %u lies outside its buffer",
                           test_case->expectations.items[i].line);
    return true;
}
