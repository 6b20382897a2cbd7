// A draw of quads. Colours go to attachments of 32 bits a channel, and the stencil tells which
// fragments were kept, so most shaders reach the driver as they were written. Outputs that no
// attachment shows exactly, such as the depth, are stored to a buffer as the shader returns.
#include "backends/vulkan/draw.h"

typedef struct {
    StageLeaves attached, captured;
    bool captures;
} Outputs;

static Outputs plan_outputs(Job *job, Draw *draw) {
    const Shader *shader = job->shader;
    const StageLeaves leaves = stage_output_leaves(job->arena, shader);
    Outputs outputs = {};
    for (uint32_t i = 0; i < leaves.count; i++) {
        const StageLeaf *leaf = &leaves.items[i];
        const bool is_second_source =
            module_decoration(shader->module, leaf->variable->id, NONE, SpvDecorationIndex, 0);
        JOB_REQUIRE(job, !is_second_source || job->device->features.core.features.dualSrcBlend,
                    "the device lacks dualSrcBlend");
        if (leaf->builtin || is_second_source) {
            LIST_PUSH(job->arena, &outputs.captured, *leaf);
            continue;
        }
        const uint32_t location = leaf_location(leaf);
        job_limit(job, location + 1, MIN(job->device->limits->maxColorAttachments, MOST_COLOURS),
                  "maxColorAttachments");
        JOB_REQUIRE(job, scalar_size(leaf->scalar) <= 4, "no attachment holds a 64-bit output");
        draw->colours[location] = widened_format(leaf->scalar, 4);
        draw->colour_count = MAX(draw->colour_count, location + 1);
        LIST_PUSH(job->arena, &outputs.attached, *leaf);
    }
    // Early tests mark the stencil before the shader can kill its fragment.
    outputs.captures =
        outputs.captured.count > 0 || entry_point_has_mode(shader->module, shader->entry_point,
                                                           SpvExecutionModeEarlyFragmentTests);
    JOB_REQUIRE(job, !outputs.captures || job->device->profile.features & FEATURE_FRAGMENT_STORES,
                "the device lacks fragmentStoresAndAtomics, which brings back built-in outputs");
    return outputs;
}

// With early tests, the stencil has not seen the sample mask either.
static bool capture_says_kept(const Job *job, const uint8_t *captured) {
    const EntryPoint *entry = job->shader->entry_point;
    bool writes_mask = false;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        writes_mask |= entry->variables.items[i]->kind == VARIABLE_OUTPUT &&
                       entry->variables.items[i]->builtin == SpvBuiltInSampleMask;
    return scalar_load(SCALAR_U32, captured + RECORD_COVERED) &&
           (!writes_mask || scalar_load(SCALAR_U32, captured + RECORD_SAMPLE_MASK) & 1);
}

static void store_outputs(Job *job, const Draw *draw, const Outputs *outputs, Slice captured) {
    const Step *step = job->step;
    const EntryPoint *entry = job->shader->entry_point;
    const uint32_t stride = job->test_case->resources.items[step->outputs].lane_stride;
    const bool tests_early =
        entry_point_has_mode(job->shader->module, entry, SpvExecutionModeEarlyFragmentTests);
    if (outputs->captures)
        draw_store_captured(job, outputs->captured, captured);
    for (uint32_t y = 0; y < draw->height; y++) {
        for (uint32_t x = 0; x < draw->width; x++) {
            const size_t pixel = (size_t)y * draw->width + x, lane = step_pixel_lane(step, x, y);
            uint8_t *record = job->memory[step->outputs].data + lane * stride;
            const bool kept =
                tests_early
                    ? capture_says_kept(job, captured.data + lane * entry->output_record_size)
                    : draw->kept_pixels.data[pixel] != 0;
            scalar_store(SCALAR_U32, record + RECORD_COVERED, kept);
            for (uint32_t i = 0; kept && i < outputs->attached.count; i++) {
                const StageLeaf *leaf = &outputs->attached.items[i];
                const uint8_t *colour =
                    draw->colour_pixels[leaf_location(leaf)].data + pixel * COLOUR_BYTES;
                stage_leaf_narrow(leaf->scalar, colour + 4 * leaf_component(leaf),
                                  record + leaf->offset);
            }
        }
    }
}

static QuadFeed plan_feed(Job *job, uint32_t binding) {
    const uint32_t components =
        4 * leaves_location_count(stage_input_leaves(job->arena, job->shader));
    JOB_LIMIT(job, components, maxFragmentInputComponents);
    JOB_LIMIT(job, components, maxVertexOutputComponents);
    QuadFeed feed;
    Error error;
    JOB_REQUIRE(job,
                quad_feed_create(job->arena, job->test_case, job->step, binding, &feed, &error),
                "%s", error.message);
    JOB_REQUIRE(job, !feed.points || job->device->features.core.features.largePoints,
                "the device lacks largePoints, which PointCoord is drawn with");
    return feed;
}

void run_fragments(Job *job) {
    const Shader *shader = job->shader;
    const uint32_t binding = stage_spare_binding(shader->module);
    const QuadFeed feed = plan_feed(job, binding);
    Draw draw = {
        .descriptors =
            descriptors_find(job, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT),
        .stage_count = 2,
        .topology =
            feed.points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        .width = job->step->extent[0],
        .height = job->step->extent[1],
        .viewport_size = feed.viewport_size,
    };
    const Outputs outputs = plan_outputs(job, &draw);
    const uint32_t first_added = draw.descriptors.list.count;
    descriptors_add(job, &draw.descriptors, binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    Words words = shader->words;
    if (outputs.captures) {
        descriptors_add(job, &draw.descriptors, binding + 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        words = stage_capture(job->arena, shader, job->step, outputs.captured, binding + 1);
    }
    draw.stages[0] = pipeline_stage(job, feed.vertex_shader, nullptr, VK_SHADER_STAGE_VERTEX_BIT);
    draw.stages[1] = pipeline_stage(job, words, shader, VK_SHADER_STAGE_FRAGMENT_BIT);
    draw_compile(job, &draw);
    if (job->options->compile_only)
        return;

    job_begin_commands(job);
    Descriptor *added = &draw.descriptors.list.items[first_added];
    added[0].slice = job_slice(job, feed.buffer.data, feed.buffer.size);
    Slice captured = {};
    if (outputs.captures)
        captured = added[1].slice =
            job_slice(job, nullptr,
                      (size_t)draw.width * draw.height * shader->entry_point->output_record_size);
    draw_begin(job, &draw);
    job->vk->CmdDraw(job_commands(job, PHASE_WORK), feed.vertex_count, feed.instance_count, 0, 0);
    draw_finish(job);
    if (job->step->outputs != NONE)
        store_outputs(job, &draw, &outputs, captured);
}
