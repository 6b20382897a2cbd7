// What vertex and fragment steps share: a render pass of one subpass, its pipeline, and a draw.
#pragma once

#include "backends/vulkan/job.h"
#include "core/stage_io.h"

enum { MOST_COLOURS = 8, COLOUR_BYTES = 16 };

typedef struct {
    // Set by the stage.
    Descriptors descriptors;
    VkPipelineShaderStageCreateInfo stages[2];
    uint32_t stage_count; // with 1, nothing is rasterised
    VkPipelineVertexInputStateCreateInfo vertex_input;
    VkPrimitiveTopology topology;
    uint32_t width, height, viewport_size;
    VkFormat colours[MOST_COLOURS]; // by location; VK_FORMAT_UNDEFINED if it has no attachment
    uint32_t colour_count;
    // Set by draw_compile.
    VkFormat stencil_format;
    uint32_t layers; // the last is the step's view
    VkRenderPass render_pass;
    VkPipeline pipeline;
    // Set by draw_begin, and filled by the run: rows of pixels.
    Slice colour_pixels[MOST_COLOURS];
    Slice kept_pixels; // a byte each, nonzero where a fragment passed every test
} Draw;

// The descriptors have no layout yet.
void draw_compile(Job *job, Draw *draw);
// Records all that comes before the draw command, and arranges to read the attachments back.
void draw_begin(Job *job, Draw *draw);
// Records the end of the render pass, runs the commands and downloads the resources.
void draw_finish(Job *job);

// The format of `count` components of a leaf's type, widened as core/stage_io.h says.
VkFormat widened_format(Scalar scalar, uint32_t count);
// Narrows captured leaves into the step's output records.
void draw_store_captured(Job *job, StageLeaves leaves, Slice captured);

static inline uint32_t leaf_location(const StageLeaf *leaf) {
    return (leaf->offset - RECORD_LOCATIONS) / RECORD_LOCATION_BYTES;
}

static inline uint32_t leaf_component(const StageLeaf *leaf) {
    return (leaf->offset - RECORD_LOCATIONS) % RECORD_LOCATION_BYTES / 4;
}

// One past the highest location of those that are not built-ins.
uint32_t leaves_location_count(StageLeaves leaves);
