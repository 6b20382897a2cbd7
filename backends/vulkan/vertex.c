// A draw of vertices alone. Inputs are real attributes. A position may lie anywhere, so nothing is
// rasterised: the shader stores its outputs to a buffer as it returns.
#include "backends/vulkan/draw.h"
#include "core/editor.h"

// One attribute for each location, wide enough for its last component. A 64-bit vector of three or
// four components is one attribute over two locations.
static void describe_attributes(Job *job, StageLeaves inputs, uint32_t stride, Draw *draw) {
    const uint32_t locations = leaves_location_count(inputs);
    JOB_LIMIT(job, locations, maxVertexInputAttributes);
    JOB_LIMIT(job, stride, maxVertexInputBindingStride);
    uint32_t *counts = NEW_ARRAY(job->arena, uint32_t, locations);
    Scalar *scalars = NEW_ARRAY(job->arena, Scalar, locations);
    for (uint32_t i = 0; i < inputs.count; i++) {
        const StageLeaf *leaf = &inputs.items[i];
        uint32_t location = leaf_location(leaf), component = leaf_component(leaf);
        if (scalar_size(leaf->scalar) == 8) {
            const Type *parent = leaf->variable->type;
            for (uint32_t j = 0; j + 1 < leaf->path.count; j++)
                parent = type_child(parent, leaf->path.data[j]);
            const bool spills =
                parent->kind == TYPE_VECTOR && leaf->path.data[leaf->path.count - 1] >= 2;
            location -= spills;
            component = component / 2 + 2 * spills;
        }
        counts[location] = MAX(counts[location], component + 1);
        scalars[location] = leaf->scalar;
    }
    VkVertexInputAttributeDescription *attributes =
        NEW_ARRAY(job->arena, VkVertexInputAttributeDescription, locations);
    for (uint32_t location = 0; location < locations; location++) {
        if (counts[location] == 0)
            continue;
        const VkFormat format = widened_format(scalars[location], counts[location]);
        JOB_REQUIRE(job,
                    format_properties(job, format).bufferFeatures &
                        VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT,
                    "the device has no vertex attributes of %s", scalar_name(scalars[location]));
        attributes[draw->vertex_input.vertexAttributeDescriptionCount++] =
            (VkVertexInputAttributeDescription){location, 0, format,
                                                location * RECORD_LOCATION_BYTES};
    }
    const VkVertexInputBindingDescription binding = {0, stride, VK_VERTEX_INPUT_RATE_VERTEX};
    draw->vertex_input.pVertexAttributeDescriptions = attributes;
    draw->vertex_input.vertexBindingDescriptionCount = inputs.count > 0;
    draw->vertex_input.pVertexBindingDescriptions =
        arena_copy(job->arena, &binding, sizeof binding);
}

static void bind_attributes(Job *job, StageLeaves inputs, uint32_t stride) {
    const uint32_t lanes = job->step->extent[0], resource = job->step->inputs;
    const Slice vertices = job_slice(job, nullptr, (size_t)lanes * stride);
    const uint32_t record_size =
        resource == NONE ? 0 : job->test_case->resources.items[resource].lane_stride;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const StageLeaf *leaf = &inputs.items[i];
        const bool is_given = leaf->offset + scalar_size(leaf->scalar) <= record_size;
        for (size_t lane = 0; is_given && lane < lanes; lane++)
            stage_leaf_widen(leaf->scalar,
                             job->memory[resource].data + lane * record_size + leaf->offset,
                             vertices.data + lane * stride + leaf->offset - RECORD_LOCATIONS);
    }
    job->vk->CmdBindVertexBuffers(job_commands(job, PHASE_WORK), 0, 1, &vertices.buffer,
                                  &vertices.offset);
}

// Every vertex must be part of a primitive, and points would need the shader to write a size.
static VkPrimitiveTopology choose_topology(uint32_t lanes) {
    if (lanes == 1)
        return VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    return lanes % 2 ? VK_PRIMITIVE_TOPOLOGY_LINE_STRIP : VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
}

// Emits a pointer to the shader's PointSize, or else to `added`, which it declares once.
static Id point_size_pointer(Editor *editor, const Shader *shader, Id *added) {
    const Id f32 = editor_type(editor, SCALAR_F32, 1);
    const Id pointer = editor_pointer_type(editor, SpvStorageClassOutput, f32);
    const Words interface = entry_point_interface(shader->entry_point);
    for (uint32_t i = 0; i < interface.count; i++) {
        const Variable *variable = module_variable(shader->module, interface.data[i]);
        if (variable->builtin == SpvBuiltInPointSize)
            return variable->id;
        for (uint32_t j = 0; variable->type->kind == TYPE_STRUCT && j < variable->type->count; j++)
            if (variable->type->members[j].builtin == SpvBuiltInPointSize)
                return editor_emit(editor, OP_AccessChain, pointer,
                                   WORDS(variable->id, editor_constant(editor, SCALAR_U32, j)));
    }
    if (!*added) {
        *added = editor_declare(editor, SpvOpVariable, pointer, WORDS(SpvStorageClassOutput));
        editor_decorate(editor, *added, SpvDecorationBuiltIn, WORDS(SpvBuiltInPointSize));
        editor_add_interface(editor, shader->entry_point, *added, SpvStorageClassOutput);
    }
    return *added;
}

// A lone vertex can only be a point, which must have a size even if it is never rasterised.
static Words with_point_size(Job *job, Words words) {
    Shader shader = *job->shader;
    shader.words = words;
    shader.module = nullptr;
    Error error;
    JOB_REQUIRE(job, shader_parse(job->arena, &shader, &error), "%s", error.message);
    Editor *editor = editor_open(job->arena, shader.module);
    const Id one = editor_constant(editor, SCALAR_F32, scalar_from_double(SCALAR_F32, 1));
    // After the capture, which has seen any size that the shader wrote itself.
    const Function *function = shader.entry_point->function;
    Id added = 0;
    for (uint32_t i = function->first; i < function->last; i++) {
        if (shader.module->instructions[i].op != OP_Return)
            continue;
        editor_seek(editor, i);
        editor_emit(editor, OP_Store, 0, WORDS(point_size_pointer(editor, &shader, &added), one));
    }
    return editor_write(editor);
}

void run_vertices(Job *job) {
    const Shader *shader = job->shader;
    JOB_REQUIRE(job, job->device->profile.features & FEATURE_VERTEX_STORES,
                "the device lacks vertexPipelineStoresAndAtomics, which brings back the outputs");
    const StageLeaves inputs = stage_input_leaves(job->arena, shader);
    const StageLeaves outputs = stage_output_leaves(job->arena, shader);
    JOB_LIMIT(job, 4 * leaves_location_count(outputs), maxVertexOutputComponents);
    const uint32_t stride = leaves_location_count(inputs) * RECORD_LOCATION_BYTES;
    Draw draw = {.descriptors = descriptors_find(job, VK_SHADER_STAGE_VERTEX_BIT),
                 .stage_count = 1,
                 .topology = choose_topology(job->step->extent[0]),
                 .width = 1,
                 .height = 1,
                 .viewport_size = 1};
    describe_attributes(job, inputs, stride, &draw);
    Words words = shader->words;
    Descriptor *capture = nullptr;
    if (outputs.count > 0) {
        capture = descriptors_add(job, &draw.descriptors, stage_spare_binding(shader->module),
                                  VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        words = stage_capture(job->arena, shader, job->step, outputs, capture->binding);
    }
    if (draw.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST)
        words = with_point_size(job, words);
    draw.stages[0] = pipeline_stage(job, words, shader, VK_SHADER_STAGE_VERTEX_BIT);
    draw_compile(job, &draw);
    if (job->options->compile_only)
        return;

    const uint32_t lanes = job->step->extent[0];
    job_begin_commands(job);
    if (capture)
        capture->slice =
            job_slice(job, nullptr, (size_t)lanes * shader->entry_point->output_record_size);
    draw_begin(job, &draw);
    if (inputs.count > 0)
        bind_attributes(job, inputs, stride);
    job->vk->CmdDraw(job_commands(job, PHASE_WORK), lanes, 1, 0, job->step->instance_index);
    draw_finish(job);
    if (capture)
        draw_store_captured(job, outputs, capture->slice);
}
