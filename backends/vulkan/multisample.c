// Vulkan cannot copy between a buffer and a multisampled image, so a compute shader does it,
// through a view of the same texels as unsigned integers.
#include "backends/vulkan/job.h"
#include "core/glslang.h"

static const char copy_source[] =
    "#version 450\n"
    "layout(binding = 0, %s) uniform uimage2DMSArray image;\n"
    "layout(binding = 1) buffer Texels { uint words[]; };\n"
    "const int size = %u, samples = %u;\n"
    "const bool upload = %s;\n"
    "void main() {\n"
    "    const ivec3 at = ivec3(gl_GlobalInvocationID), extent = ivec3(gl_NumWorkGroups);\n"
    "    for (int s = 0; s < samples; s++) {\n"
    "        const int first = (((at.z * extent.y + at.y) * extent.x + at.x) * samples + s) * "
    "size;\n"
    "        uvec4 texel = upload ? uvec4(0) : imageLoad(image, at, s);\n"
    "        for (int i = 0; i < size; i++)\n"
    "            if (upload) texel[i] = words[first + i]; else words[first + i] = texel[i];\n"
    "        if (upload) imageStore(image, at, s, texel);\n"
    "    }\n"
    "}\n";

static VkPipeline copy_pipeline(Job *job, const char *format, uint32_t words_in_texel,
                                uint32_t samples, Phase phase, VkPipelineLayout layout) {
    const char *source = arena_printf(job->arena, copy_source, format, words_in_texel, samples,
                                      phase == PHASE_UPLOAD ? "true" : "false");
    Words words;
    Error error;
    JOB_REQUIRE(job, glsl_compile(job->arena, source, &(GlslOptions){}, &words, &error), "%s",
                error.message);
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = pipeline_stage(job, words, nullptr, VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = layout};
    return pipeline_create(job, &info, nullptr);
}

void multisample_copy(Job *job, uint32_t resource, Phase phase) {
    static const struct {
        VkFormat format;
        const char *glsl;
    } views[] = {{VK_FORMAT_R32_UINT, "r32ui"},
                 {VK_FORMAT_R32G32_UINT, "rg32ui"},
                 {VK_FORMAT_R32G32B32A32_UINT, "rgba32ui"}};
    const Image *shape = &job->test_case->resources.items[resource].image;
    const DeviceResource *placed = &job->resources[resource];
    const Format *format = format_find(shape->format);
    JOB_REQUIRE(job, !format->depth && (format->size == 4 || format->size % 8 == 0),
                "the Vulkan backend cannot fill a multisampled image of %s", format->name);
    JOB_REQUIRE(job, job->device->features.core.features.shaderStorageImageMultisample,
                "the device lacks shaderStorageImageMultisample, which fills a multisampled image");

    Descriptors descriptors = {.stages = VK_SHADER_STAGE_COMPUTE_BIT};
    const VkImageView view =
        image_view_create(job, placed->image, views[format->size / 8].format,
                          VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_ASPECT_COLOR_BIT);
    descriptors_add(job, &descriptors, 0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)->view = view;
    descriptors_add(job, &descriptors, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)->slice = placed->slice;
    descriptors_create_layout(job, &descriptors);
    job->vk->CmdBindPipeline(job_commands(job, phase), VK_PIPELINE_BIND_POINT_COMPUTE,
                             copy_pipeline(job, views[format->size / 8].glsl, format->size / 4U,
                                           shape->samples, phase, descriptors.layout));
    descriptors_fill(job, &descriptors);
    descriptors_bind(job, &descriptors, phase);
    job->vk->CmdDispatch(job_commands(job, phase), shape->width, shape->height, shape->layers);
}
