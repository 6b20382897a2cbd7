// Fetches a draw's attributes, and asks the reference what the vertex shader makes of them.
#include "corpus/amber/vertices.h"

#include <math.h>

static const Located *attribute_at(Script *script, const LocatedList *attributes,
                                   uint32_t location) {
    for (uint32_t i = 0; i < attributes->count; i++)
        if (attributes->items[i].location == location)
            return &attributes->items[i];
    script_error(script, "no vertex data is given for location %u", location);
}

// The scalar at an offset of the input record.
static uint64_t fetch(Script *script, const VertexInput *input, Leaf leaf, uint32_t vertex) {
    const uint32_t offset = leaf.offset - RECORD_LOCATIONS;
    const Located *attribute =
        attribute_at(script, input->attributes, offset / RECORD_LOCATION_BYTES);
    const uint32_t index = attribute->is_by_instance ? input->instance : input->indices[vertex];
    const Format *format = attribute->format;
    const uint32_t component = offset % RECORD_LOCATION_BYTES / 4;
    const uint64_t at = attribute->offset + (uint64_t)index * attribute->stride;
    if (attribute->buffer->is_written || scalar_size(leaf.type->scalar) > 4)
        script_unsupported(script, "VERTEX_DATA %s",
                           attribute->buffer->is_written ? "that a shader wrote" : "of 64 bits");
    if (at + format->size > attribute->buffer->bytes.count)
        script_error(script, "vertex %u is past the end of %s", index, attribute->buffer->name);
    const double value = component < format->channel_count
                             ? texel_value(format, attribute->buffer->bytes.items + at, component)
                             : component == 3;
    return format_is_integer(format) ? (uint64_t)(int64_t)fmin(value, UINT32_MAX)
                                     : scalar_from_double(leaf.type->scalar, value);
}

static void fetch_records(Script *script, const EntryPoint *entry, const VertexInput *input,
                          const uint32_t *lanes, uint8_t *records) {
    for (uint32_t v = 0; v < entry->variables.count; v++) {
        const Variable *variable = entry->variables.items[v];
        if (variable->kind != VARIABLE_INPUT)
            continue;
        const Leaves leaves = layout_leaves(script->arena, variable->layout, 0);
        for (uint32_t i = 0; i < leaves.count; i++) {
            const Leaf leaf = {variable->record_offset + leaves.items[i].offset,
                               leaves.items[i].type};
            for (uint32_t vertex = 0; vertex < input->count; vertex++)
                scalar_store(leaf.type->scalar,
                             records + (size_t)lanes[vertex] * entry->input_record_size +
                                 leaf.offset,
                             fetch(script, input, leaf, vertex));
        }
    }
}

// A lane's number is its VertexIndex, so a shader that reads that runs for every index up to the
// highest. Gives the lane of each vertex.
static const uint32_t *choose_lanes(Script *script, const EntryPoint *entry,
                                    const VertexInput *input, uint32_t *lane_count) {
    uint32_t *lanes = (uint32_t *)script_memory(script, input->count * sizeof(uint32_t));
    const bool by_index = entry_point_builtin(entry, SpvBuiltInVertexIndex);
    *lane_count = 0;
    for (uint32_t i = 0; i < input->count; i++) {
        lanes[i] = by_index ? input->indices[i] : i;
        if (lanes[i] > *lane_count && entry_point_stores(entry))
            script_unsupported(script, "a draw that skips vertices, if its vertex shader stores,");
        if (lanes[i] >= MAX_VERTICES)
            script_unsupported(script, "a vertex index above %d", MAX_VERTICES);
        *lane_count = MAX(*lane_count, lanes[i] + 1);
    }
    return lanes;
}

static bool binds_written_buffer(const Pipeline *pipeline) {
    for (uint32_t i = 0; i < pipeline->descriptors.count; i++) {
        const Buffer *buffer = pipeline->descriptors.items[i].buffer;
        if (buffer && buffer->is_written)
            return true;
    }
    return false;
}

// The last step alone, with no memory for the resources that it does not use.
static Case last_step_of(Arena *arena, const Case *whole) {
    Case part = case_copy(arena, whole);
    const Step *step = part.steps.items += part.steps.count - 1;
    part.steps.count = part.steps.capacity = 1;
    bool *is_used = NEW_ARRAY(arena, bool, part.resources.count);
    for (uint32_t i = 0; i < step->bindings.count; i++)
        if (step->bindings.items[i].resource != NONE)
            is_used[step->bindings.items[i].resource] = true;
    for (uint32_t i = 0; i < part.resources.count; i++)
        if (!is_used[i] && i != step->inputs && i != step->outputs && i != step->push_constants &&
            part.resources.items[i].kind != RESOURCE_SAMPLER)
            part.resources.items[i] = (Resource){RESOURCE_BUFFER, "unused", .given = true};
    return part;
}

// Keeps the nominal records of the case's last step, and which of their words are defined.
static bool predict_outputs(Script *script, Arena *scratch, bool needs_history, uint8_t *records,
                            bool *is_defined) {
    Error *error = script->bailout.error;
    Case part = *script->test_case;
    part.expectations.count = 0;
    if (!needs_history)
        part = last_step_of(scratch, &part);
    Prediction prediction;
    if (!case_is_bound(&part, error) ||
        !script->reader->options->predict(scratch, &part, &prediction, error))
        return false;
    if (prediction.faults.count)
        return fail(error, ERROR_UNSUPPORTED, "a draw cannot follow undefined behaviour: %s",
                    reason_text(prediction.faults.items[0].reason));
    const uint32_t outputs = part.steps.items[part.steps.count - 1].outputs;
    if (outputs == NONE)
        return true;
    const Resource *resource = &part.resources.items[outputs];
    memcpy(records, prediction.memory[outputs].data, resource->data.size);
    memset(is_defined, true, resource->lane_stride / 4);
    for (uint32_t at = 0; at < resource->data.size; at += 4) {
        const Cell *cell = cells_find(&prediction.cells[outputs], at);
        is_defined[at % resource->lane_stride / 4] &= cell && cell->allowed.kind != ALLOWED_POISON;
    }
    return true;
}

ShadedVertices shade_vertices(Script *script, const Pipeline *pipeline, const VertexInput *input) {
    const Shader shader = pipeline_shader(script, pipeline, STAGE_VERTEX);
    const EntryPoint *entry = shader.entry_point;
    const uint32_t in_size = entry->input_record_size, out_size = entry->output_record_size;
    const bool was_written = binds_written_buffer(pipeline);
    if (!script->reader->options->predict)
        script_unsupported(script, "a draw, here,");
    Step step = pipeline_step(script, pipeline, &shader);
    step.instance_index = input->instance;
    const uint32_t *lanes = choose_lanes(script, entry, input, &step.extent[0]);
    if (in_size) {
        uint8_t *records = script_memory(script, (uint64_t)in_size * step.extent[0]);
        fetch_records(script, entry, input, lanes, records);
        step.inputs = script_add_records(script, records, in_size, step.extent[0]);
    }
    if (out_size)
        step.outputs = script_add_records(script, nullptr, out_size, step.extent[0]);
    script_add_step(script, step);

    uint8_t *records = script_memory(script, (uint64_t)out_size * step.extent[0]);
    bool *is_defined = NEW_ARRAY(script->arena, bool, out_size / 4);
    Arena *scratch = arena_create();
    const bool predicted =
        predict_outputs(script, scratch, was_written && step.bindings.count, records, is_defined);
    arena_destroy(scratch);
    if (!predicted)
        script_failed(script);
    const uint32_t **by_vertex =
        (const uint32_t **)script_memory(script, input->count * sizeof *by_vertex);
    for (uint32_t i = 0; i < input->count; i++)
        by_vertex[i] = (const uint32_t *)(records + (size_t)lanes[i] * out_size);
    return (ShadedVertices){by_vertex, out_size / 4, is_defined};
}
