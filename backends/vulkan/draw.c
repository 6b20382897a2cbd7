#include "backends/vulkan/draw.h"

VkFormat widened_format(Scalar scalar, uint32_t count) {
    // Vulkan numbers these in threes, unsigned, signed and float, by their count of components.
    const VkFormat first = scalar_size(scalar) == 8 ? VK_FORMAT_R64_UINT : VK_FORMAT_R32_UINT;
    return (VkFormat)(first + 3 * (count - 1) +
                      (scalar_is_float(scalar) ? 2 : scalar_is_signed(scalar)));
}

uint32_t leaves_location_count(StageLeaves leaves) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < leaves.count; i++)
        if (!leaves.items[i].builtin)
            count = MAX(count, leaf_location(&leaves.items[i]) + 1);
    return count;
}

void draw_store_captured(Job *job, StageLeaves leaves, Slice captured) {
    const uint32_t size = job->shader->entry_point->output_record_size;
    const uint32_t stride = job->test_case->resources.items[job->step->outputs].lane_stride;
    uint8_t *records = job->memory[job->step->outputs].data;
    for (size_t lane = 0; lane < captured.size / size; lane++)
        for (uint32_t i = 0; i < leaves.count; i++)
            stage_leaf_narrow(leaves.items[i].scalar,
                              captured.data + lane * size + leaves.items[i].offset,
                              records + lane * stride + leaves.items[i].offset);
}

static VkFormat find_stencil_format(Job *job) {
    static const VkFormat formats[] = {VK_FORMAT_D32_SFLOAT_S8_UINT, VK_FORMAT_D24_UNORM_S8_UINT};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (format_properties(job, formats[i]).optimalTilingFeatures &
            VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)
            return formats[i];
    bail(&job->bailout, ERROR_UNSUPPORTED, "the device has no stencil attachment");
}

typedef struct {
    uint32_t index; // InputAttachmentIndex
    uint32_t resource;
    const ImageType *type;
} InputAttachment;

typedef LIST(InputAttachment) InputAttachments;

static InputAttachments find_input_attachments(Job *job, const Draw *draw) {
    InputAttachments inputs = {};
    for (uint32_t i = 0; i < draw->descriptors.list.count; i++) {
        const Descriptor *descriptor = &draw->descriptors.list.items[i];
        if (descriptor->type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
            continue;
        const uint32_t first = module_decoration(job->shader->module, descriptor->variable->id,
                                                 NONE, SpvDecorationInputAttachmentIndex, 0);
        JOB_LIMIT(job, (uint64_t)first + descriptor->count, maxPerStageDescriptorInputAttachments);
        for (uint32_t element = 0; element < descriptor->count; element++) {
            const uint32_t resource = descriptor_binding(job, descriptor, element)->resource;
            const Image *shape = &job->test_case->resources.items[resource].image;
            JOB_REQUIRE(job,
                        shape->width >= draw->width && shape->height >= draw->height &&
                            draw->layers == 1,
                        "an input attachment does not cover the draw");
            for (uint32_t j = 0; j < inputs.count; j++)
                JOB_REQUIRE(job, inputs.items[j].index != first + element,
                            "two input attachments have index %u", first + element);
            LIST_PUSH(
                job->arena, &inputs,
                (InputAttachment){first + element, resource, &descriptor->variable->type->image});
        }
    }
    return inputs;
}

typedef LIST(VkAttachmentDescription) Attachments;

// Its own attachments start cleared, and an input attachment as it was uploaded.
static VkAttachmentReference add_attachment(Job *job, Attachments *attachments, VkFormat format,
                                            uint32_t samples, bool is_input) {
    const VkAttachmentLoadOp load =
        is_input ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR;
    PIPELINE_DEPENDS_ON(job, format, samples);
    LIST_PUSH(job->arena, attachments,
              (VkAttachmentDescription){
                  .format = format,
                  .samples = (VkSampleCountFlagBits)samples,
                  .loadOp = load,
                  .stencilLoadOp = load,
                  .initialLayout = is_input ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_UNDEFINED,
                  .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
              });
    return (VkAttachmentReference){attachments->count - 1, VK_IMAGE_LAYOUT_GENERAL};
}

static VkAttachmentReference *unused_references(Job *job, uint32_t count) {
    VkAttachmentReference *references = NEW_ARRAY(job->arena, VkAttachmentReference, count);
    for (uint32_t i = 0; i < count; i++)
        references[i].attachment = VK_ATTACHMENT_UNUSED;
    return references;
}

static bool reads_view_index(const Job *job) {
    return entry_point_builtin(job->shader->entry_point, SpvBuiltInViewIndex);
}

// The attachments are the colours, the stencil, then the inputs.
static void create_render_pass(Job *job, Draw *draw) {
    Attachments attachments = {};
    VkAttachmentReference *colours = unused_references(job, draw->colour_count), stencil;
    VkSubpassDescription subpass = {.colorAttachmentCount = draw->colour_count,
                                    .pColorAttachments = colours};
    for (uint32_t i = 0; i < draw->colour_count; i++)
        if (draw->colours[i])
            colours[i] = add_attachment(job, &attachments, draw->colours[i], 1, false);
    if (draw->stencil_format) {
        stencil = add_attachment(job, &attachments, draw->stencil_format, 1, false);
        subpass.pDepthStencilAttachment = &stencil;
    }
    const InputAttachments inputs = find_input_attachments(job, draw);
    for (uint32_t i = 0; i < inputs.count; i++)
        subpass.inputAttachmentCount = MAX(subpass.inputAttachmentCount, inputs.items[i].index + 1);
    VkAttachmentReference *input_references = unused_references(job, subpass.inputAttachmentCount);
    subpass.pInputAttachments = input_references;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Image *shape = &job->test_case->resources.items[inputs.items[i].resource].image;
        input_references[inputs.items[i].index] =
            add_attachment(job, &attachments, shape->format, shape->samples, true);
    }
    const VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &(const uint32_t){1U << (draw->layers - 1)}};
    const VkSubpassDependency before_download = {.dstSubpass = VK_SUBPASS_EXTERNAL,
                                                 .srcStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                                 .dstStageMask = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                                 .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT};
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = reads_view_index(job) ? &multiview : nullptr,
        .attachmentCount = attachments.count,
        .pAttachments = attachments.items,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 1,
        .pDependencies = &before_download,
    };
    JOB_CREATE(job, RenderPass, RENDER_PASS, &info, &draw->render_pass);
}

static void create_pipeline(Job *job, Draw *draw) {
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = draw->topology};
    const float size = (float)draw->viewport_size;
    const VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(const VkViewport){0, 0, size, size, 0, 1},
        .scissorCount = 1,
        .pScissors = &(const VkRect2D){{0, 0}, {draw->width, draw->height}}};
    const VkPipelineRasterizationStateCreateInfo rasterisation = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = draw->stage_count == 1,
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkStencilOpState mark_kept = {.passOp = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                        .compareOp = VK_COMPARE_OP_ALWAYS,
                                        .writeMask = UINT8_MAX};
    const VkPipelineDepthStencilStateCreateInfo stencil = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .stencilTestEnable = VK_TRUE,
        .front = mark_kept,
        .back = mark_kept};
    VkPipelineColorBlendAttachmentState writes[MOST_COLOURS] = {};
    for (uint32_t i = 0; i < draw->colour_count; i++)
        writes[i].colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                   VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = draw->colour_count,
        .pAttachments = writes};
    draw->vertex_input.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO;
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = draw->stage_count,
        .pStages = draw->stages,
        .pVertexInputState = &draw->vertex_input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterisation,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &stencil,
        .pColorBlendState = &blend,
        .layout = draw->descriptors.layout,
        .renderPass = draw->render_pass,
    };
    PIPELINE_DEPENDS_ON(job, draw->topology, draw->width, draw->height, draw->viewport_size,
                        draw->layers);
    draw->pipeline = pipeline_obtain(job, nullptr, &info);
}

void draw_compile(Job *job, Draw *draw) {
    JOB_LIMIT(job, draw->width, maxFramebufferWidth);
    JOB_LIMIT(job, draw->height, maxFramebufferHeight);
    JOB_LIMIT(job, draw->viewport_size, maxViewportDimensions[1]);
    draw->layers = reads_view_index(job) ? job->step->view_index + 1 : 1;
    job_limit(job, draw->layers, job->device->properties.v11.maxMultiviewViewCount,
              "maxMultiviewViewCount");
    if (draw->stage_count > 1)
        draw->stencil_format = find_stencil_format(job);
    descriptors_create_layout(job, &draw->descriptors);
    create_render_pass(job, draw);
    create_pipeline(job, draw);
}

static VkImageView create_attachment(Job *job, const Draw *draw, VkFormat format, Slice *pixels) {
    const bool is_stencil = format == draw->stencil_format;
    const Image shape = {format, SpvDim2D, draw->width, draw->height, 1, draw->layers, 1, 1};
    const VkImage image = image_create(job, &shape,
                                       VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                           (is_stencil ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                       : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    const VkImageAspectFlags aspect =
        is_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    *pixels = job_slice(job, nullptr,
                        (size_t)draw->width * draw->height * (is_stencil ? 1 : COLOUR_BYTES));
    const VkBufferImageCopy region = {.bufferOffset = pixels->offset,
                                      .imageSubresource = {aspect, 0, draw->layers - 1, 1},
                                      .imageExtent = {draw->width, draw->height, 1}};
    job->vk->CmdCopyImageToBuffer(job_commands(job, PHASE_DOWNLOAD), image, VK_IMAGE_LAYOUT_GENERAL,
                                  pixels->buffer, 1, &region);
    return image_view_create(job, image, format, VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                             aspect | (is_stencil ? VK_IMAGE_ASPECT_DEPTH_BIT : 0));
}

void draw_begin(Job *job, Draw *draw) {
    const VkCommandBuffer commands = job_commands(job, PHASE_WORK);
    buffers_link_addresses(job);
    descriptors_fill(job, &draw->descriptors);

    LIST(VkImageView) views = {};
    for (uint32_t i = 0; i < draw->colour_count; i++)
        if (draw->colours[i])
            LIST_PUSH(job->arena, &views,
                      create_attachment(job, draw, draw->colours[i], &draw->colour_pixels[i]));
    if (draw->stencil_format)
        LIST_PUSH(job->arena, &views,
                  create_attachment(job, draw, draw->stencil_format, &draw->kept_pixels));
    const InputAttachments inputs = find_input_attachments(job, draw);
    for (uint32_t i = 0; i < inputs.count; i++)
        LIST_PUSH(job->arena, &views,
                  image_view(job, inputs.items[i].resource, inputs.items[i].type));

    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = draw->render_pass,
                                                 .attachmentCount = views.count,
                                                 .pAttachments = views.items,
                                                 .width = draw->width,
                                                 .height = draw->height,
                                                 .layers = 1};
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = draw->render_pass,
        .renderArea = {{0, 0}, {draw->width, draw->height}},
        .clearValueCount = views.count,
        .pClearValues = NEW_ARRAY(job->arena, VkClearValue, views.count),
    };
    JOB_CREATE(job, Framebuffer, FRAMEBUFFER, &framebuffer, &begin.framebuffer);
    job->vk->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    // Not earlier, since a multiview subpass starts with nothing bound.
    job->vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, draw->pipeline);
    descriptors_bind(job, &draw->descriptors, PHASE_WORK);
}

void draw_finish(Job *job) {
    job->vk->CmdEndRenderPass(job_commands(job, PHASE_WORK));
    job_submit(job);
    buffers_download(job);
}
