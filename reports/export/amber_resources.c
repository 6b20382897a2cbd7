// Declares a case's buffers, images and samplers in a script, and binds them to a pipeline.
#include "reports/export/amber.h"
#include "reports/texel.h"

enum { DATA_LINE_VALUES = 8 };

const char *amber_resource_name(Script *script, uint32_t resource) {
    const Resource *items = script->test_case->resources.items;
    const char *prefix = items[resource].kind == RESOURCE_SAMPLER ? "sampler"
                         : items[resource].kind == RESOURCE_IMAGE ? "image"
                                                                  : "buffer";
    return arena_printf(script->arena, "%s%u", prefix, resource);
}

static void write_data(Script *script, Scalar element, Bytes data, uint32_t count) {
    const uint32_t size = scalar_size(element);
    uint8_t *padded = arena_alloc(script->arena, (size_t)count * size);
    if (data.size)
        memcpy(padded, data.data, data.size);
    text_append(script->arena, &script->resources, " DATA");
    for (uint32_t i = 0; i < count; i++)
        text_append(
            script->arena, &script->resources, "%s %s", i % DATA_LINE_VALUES ? "" : "\n ",
            amber_number(script->arena, element, scalar_load(element, padded + (size_t)i * size)));
    text_append(script->arena, &script->resources, "\nEND\n");
}

void amber_declare_buffer(Script *script, const char *name, Scalar element, Bytes data) {
    const uint32_t size = scalar_size(element);
    const uint32_t count = MAX((uint32_t)((data.size + size - 1) / size), 1U);
    text_append(script->arena, &script->resources, "BUFFER %s DATA_TYPE %sint%u", name,
                scalar_is_signed(element) ? "" : "u", scalar_width(element));
    size_t zeros = 0;
    while (zeros < data.size && data.data[zeros] == 0)
        zeros++;
    if (zeros == data.size)
        text_append(script->arena, &script->resources, " SIZE %u FILL 0\n", count);
    else
        write_data(script, element, data, count);
}

static AmberView declare_image(Script *script, const char *name, const Resource *resource) {
    const Image *image = &resource->image;
    const Format *format = format_find(image->format);
    // Amber takes a packed texel as one integer.
    Scalar element;
    const bool packed = !texel_channel_type(format, &element) || strstr(format->name, "_PACK");
    if (packed)
        element = scalar_integer(8U * format->size, false);
    if (image->levels > 1 || image->layers > 1 || image->samples > 1 ||
        (image->dim > SpvDim3D && image->dim != SpvDimBuffer))
        REFUSE(script, "it cannot fill an image with levels, layers, faces or samples, or an "
                       "input attachment");
    Text *text = &script->resources;
    if (image->dim == SpvDimBuffer)
        text_append(script->arena, text, "BUFFER %s DATA_TYPE %s", name, format->name);
    else
        text_append(script->arena, text, "IMAGE %s FORMAT %s DIM_%uD WIDTH %u", name, format->name,
                    image->dim + 1U, image->width);
    if (image->dim == SpvDim2D || image->dim == SpvDim3D)
        text_append(script->arena, text, " HEIGHT %u", image->height);
    if (image->dim == SpvDim3D)
        text_append(script->arena, text, " DEPTH %u", image->depth);
    write_data(script, element, resource->data,
               (uint32_t)(resource->data.size / scalar_size(element)));
    return (AmberView){name, element, packed ? 1 : format->channel_count};
}

#define NAME_IN(names, value) (names)[(size_t)(value) % COUNT_OF(names)]

static bool compares_depth(const Case *test_case) {
    static const Op ops[] = {OP_ImageSampleDrefImplicitLod, OP_ImageSampleDrefExplicitLod,
                             OP_ImageSampleProjDrefImplicitLod, OP_ImageSampleProjDrefExplicitLod,
                             OP_ImageDrefGather};
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        for (size_t j = 0; j < COUNT_OF(ops); j++)
            if (op_set_has(&test_case->shaders.items[i].entry_point->ops, ops[j]))
                return true;
    return false;
}

// Amber's names, in the order of Vulkan's numbers.
static const char *sampler_clauses(const Script *script, uint32_t resource) {
    static const char *const filters[] = {"nearest", "linear"};
    static const char *const modes[] = {"repeat", "mirrored_repeat", "clamp_to_edge",
                                        "clamp_to_border", "mirror_clamp_to_edge"};
    static const char *const borders[] = {"float_transparent_black", "int_transparent_black",
                                          "float_opaque_black",      "int_opaque_black",
                                          "float_opaque_white",      "int_opaque_white"};
    static const char *const comparisons[] = {
        "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal",
        "always"};
    const Sampler *sampler = &script->test_case->resources.items[resource].sampler;
    Text *text = &(Text){};
    text_append(script->arena, text, "MAG_FILTER %s MIN_FILTER %s",
                NAME_IN(filters, sampler->mag_filter), NAME_IN(filters, sampler->min_filter));
    for (int axis = 0; axis < 3; axis++)
        text_append(script->arena, text, " ADDRESS_MODE_%c %s", 'U' + axis,
                    NAME_IN(modes, sampler->address[axis]));
    text_append(script->arena, text, " BORDER_COLOR %s MIN_LOD %f MAX_LOD %f%s",
                NAME_IN(borders, sampler->border), sampler->min_lod, sampler->max_lod,
                sampler->unnormalised ? " UNNORMALIZED_COORDS" : "");
    if (compares_depth(script->test_case))
        text_append(script->arena, text, " COMPARE on COMPARE_OP %s",
                    NAME_IN(comparisons, sampler->compare));
    return text_string(text);
}

void amber_declare_resource(Script *script, uint32_t index) {
    const Resource *resource = &script->test_case->resources.items[index];
    const char *name = amber_resource_name(script, index);
    if (resource->addresses.count)
        REFUSE(script, "it cannot put a device address in a buffer");
    if (resource->kind == RESOURCE_SAMPLER) {
        text_append(script->arena, &script->resources, "SAMPLER %s %s\n", name,
                    sampler_clauses(script, index));
        return;
    }
    Claims claims = amber_claims(script, index);
    AmberView view = {name, amber_element_for(&claims), 1};
    if (resource->kind == RESOURCE_IMAGE)
        view = declare_image(script, name, resource);
    else
        amber_declare_buffer(script, name, view.element, resource->data);
    amber_expect(script, view, &claims);
}

static const ImageType *image_type(const Variable *variable) {
    const Type *type = variable->type;
    return type->kind == TYPE_SAMPLED_IMAGE ? &type->element->image : &type->image;
}

static const char *descriptor_type(const Variable *variable) {
    if (variable->kind != VARIABLE_HANDLE)
        return variable->kind == VARIABLE_STORAGE_BUFFER ? "storage" : "uniform";
    const bool combined = variable->type->kind == TYPE_SAMPLED_IMAGE;
    const ImageType *image = image_type(variable);
    if (image->dim == SpvDimBuffer)
        return image->storage ? "storage_texel_buffer" : "uniform_texel_buffer";
    return combined ? "combined_image_sampler" : image->storage ? "storage_image" : "sampled_image";
}

// Amber pads a buffer to whole elements, which OpArrayLength must not see.
static bool needs_range(Script *script, const Binding *binding) {
    const Claims claims = amber_claims(script, binding->resource);
    return binding->offset || binding->range ||
           script->test_case->resources.items[binding->resource].data.size %
               scalar_size(amber_element_for(&claims));
}

static void bind_variable(Script *script, const Step *step, const Variable *variable) {
    Arena *arena = script->arena;
    const bool is_sampler = variable->type->kind == TYPE_SAMPLER;
    if (variable->kind == VARIABLE_HANDLE && !is_sampler && image_type(variable)->arrayed)
        REFUSE(script, "it has no arrayed images");
    const Binding *first = step_binding(step, variable->set, variable->binding, 0);
    const Binding *binding = first;
    Text names = {}, offsets = {}, ranges = {};
    bool ranged = false;
    uint32_t count = 0;
    for (; binding; binding = step_binding(step, variable->set, variable->binding, ++count)) {
        text_append(arena, &names, " %s",
                    amber_resource_name(script, is_sampler ? binding->sampler : binding->resource));
        if (!is_sampler && binding->sampler != first->sampler &&
            strcmp(sampler_clauses(script, binding->sampler),
                   sampler_clauses(script, first->sampler)) != 0)
            REFUSE(script, "it gives one sampler to all images of an array");
        if (variable->kind == VARIABLE_HANDLE)
            continue;
        ranged = ranged || needs_range(script, binding);
        text_append(arena, &offsets, " %u", binding->offset);
        text_append(arena, &ranges, " %u", binding_size(script->test_case, binding));
    }
    if (!first)
        return;
    Text *text = &script->pipelines;
    text_append(arena, text, "  BIND %s%s%s", is_sampler ? "SAMPLER" : "BUFFER",
                count > 1 ? "_ARRAY" : "", text_string(&names));
    if (!is_sampler)
        text_append(arena, text, " AS %s", descriptor_type(variable));
    if (!is_sampler && strcmp(descriptor_type(variable), "combined_image_sampler") == 0)
        text_append(arena, text, " SAMPLER %s", amber_resource_name(script, first->sampler));
    text_append(arena, text, " DESCRIPTOR_SET %u BINDING %u", variable->set, variable->binding);
    if (ranged)
        text_append(arena, text, " DESCRIPTOR_OFFSET%s DESCRIPTOR_RANGE%s", text_string(&offsets),
                    text_string(&ranges));
    text_append(arena, text, "\n");
}

void amber_bind_resources(Script *script, const Step *step) {
    const EntryPoint *entry = script->test_case->shaders.items[step->shader].entry_point;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        bool aliases = false;
        for (uint32_t j = 0; j < i; j++)
            aliases = aliases || (entry->variables.items[j]->set == variable->set &&
                                  entry->variables.items[j]->binding == variable->binding);
        if (variable->binding != NONE && !aliases)
            bind_variable(script, step, variable);
        if (variable->kind == VARIABLE_STORAGE_BUFFER && entry->stage != STAGE_COMPUTE)
            amber_require(script, entry->stage == STAGE_VERTEX
                                      ? "DEVICE_FEATURE vertexPipelineStoresAndAtomics"
                                      : "DEVICE_FEATURE fragmentStoresAndAtomics");
    }
    if (step->push_constants != NONE)
        text_append(script->arena, &script->pipelines, "  BIND BUFFER %s AS push_constant\n",
                    amber_resource_name(script, step->push_constants));
}
