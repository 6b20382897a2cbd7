// Images, texel buffers and samplers on the device. Every image stays in the general layout.
#include "backends/vulkan/job.h"

VkFormatProperties format_properties(const Job *job, VkFormat format) {
    VkFormatProperties properties;
    job->vk->GetPhysicalDeviceFormatProperties(job->device->physical, format, &properties);
    return properties;
}

static const char *format_name(const Job *job, VkFormat format) {
    const Format *known = format_find(format);
    return known ? known->name : arena_printf(job->arena, "format %d", format);
}

static VkImageAspectFlags aspect_of(VkFormat format) {
    return format_find(format)->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImage image_create(Job *job, const Image *shape, VkImageUsageFlags usage) {
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = (shape->dim == SpvDimCube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0) |
                 (shape->samples > 1 ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0),
        .imageType = shape->dim == SpvDim1D   ? VK_IMAGE_TYPE_1D
                     : shape->dim == SpvDim3D ? VK_IMAGE_TYPE_3D
                                              : VK_IMAGE_TYPE_2D,
        .format = shape->format,
        .extent = {shape->width, shape->height, shape->depth},
        .mipLevels = shape->levels,
        .arrayLayers = shape->layers,
        .samples = (VkSampleCountFlagBits)shape->samples,
        .usage = usage,
    };
    VkImageFormatProperties most;
    const VkResult result = job->vk->GetPhysicalDeviceImageFormatProperties(
        job->device->physical, info.format, info.imageType, info.tiling, usage, info.flags, &most);
    JOB_REQUIRE(job,
                result == VK_SUCCESS && most.sampleCounts & shape->samples &&
                    shape->width <= most.maxExtent.width &&
                    shape->height <= most.maxExtent.height &&
                    shape->depth <= most.maxExtent.depth && shape->layers <= most.maxArrayLayers &&
                    shape->levels <= most.maxMipLevels,
                "the device has no %ux%ux%u image of %s with %u samples for this use", shape->width,
                shape->height, MAX(shape->depth, shape->layers), format_name(job, shape->format),
                shape->samples);
    VkImage image;
    JOB_CREATE(job, Image, IMAGE, &info, &image);
    VkMemoryRequirements requirements;
    job->vk->GetImageMemoryRequirements(job->handle, image, &requirements);
    job_check(
        job,
        job->vk->BindImageMemory(job->handle, image, job_allocate_memory(job, &requirements), 0),
        "vkBindImageMemory");
    return image;
}

static VkImageSubresourceRange whole(VkImageAspectFlags aspect) {
    return (VkImageSubresourceRange){aspect, 0, VK_REMAINING_MIP_LEVELS, 0,
                                     VK_REMAINING_ARRAY_LAYERS};
}

static VkImageView create_view(Job *job, VkImage image, VkFormat format, VkImageViewType type,
                               VkImageSubresourceRange range) {
    const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = image,
                                        .viewType = type,
                                        .format = format,
                                        .subresourceRange = range};
    VkImageView view;
    JOB_CREATE(job, ImageView, IMAGE_VIEW, &info, &view);
    return view;
}

VkImageView image_view_create(Job *job, VkImage image, VkFormat format, VkImageViewType type,
                              VkImageAspectFlags aspect) {
    return create_view(job, image, format, type, whole(aspect));
}

static void copy_levels(Job *job, uint32_t resource, Phase phase) {
    const Image *shape = &job->test_case->resources.items[resource].image;
    const DeviceResource *placed = &job->resources[resource];
    if (shape->samples > 1) {
        multisample_copy(job, resource, phase);
        return;
    }
    for (uint32_t level = 0; level < shape->levels; level++) {
        const VkBufferImageCopy region = {
            .bufferOffset = placed->slice.offset + image_level_offset(shape, level),
            .imageSubresource = {aspect_of(shape->format), level, 0, shape->layers},
            .imageExtent = {image_level_extent(shape->width, level),
                            image_level_extent(shape->height, level),
                            image_level_extent(shape->depth, level)},
        };
        if (phase == PHASE_UPLOAD)
            job->vk->CmdCopyBufferToImage(job_commands(job, phase), placed->slice.buffer,
                                          placed->image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        else
            job->vk->CmdCopyImageToBuffer(job_commands(job, phase), placed->image,
                                          VK_IMAGE_LAYOUT_GENERAL, placed->slice.buffer, 1,
                                          &region);
    }
}

static void upload(Job *job, uint32_t resource) {
    const Image *shape = &job->test_case->resources.items[resource].image;
    DeviceResource *placed = &job->resources[resource];
    buffer_upload(job, resource);
    placed->image =
        image_create(job, shape,
                     placed->usage | (shape->samples > 1 ? VK_IMAGE_USAGE_STORAGE_BIT
                                                         : VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                                               VK_IMAGE_USAGE_TRANSFER_DST_BIT));
    const VkImageMemoryBarrier to_general = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = placed->image,
        .subresourceRange = whole(aspect_of(shape->format)),
    };
    job->vk->CmdPipelineBarrier(job_commands(job, PHASE_UPLOAD), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                &to_general);
    copy_levels(job, resource, PHASE_UPLOAD);
    if (placed->usage & VK_IMAGE_USAGE_STORAGE_BIT)
        copy_levels(job, resource, PHASE_DOWNLOAD);
}

static VkImageViewType view_type(const ImageType *type) {
    switch (type->dim) {
    case SpvDim1D: return type->arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case SpvDim3D: return VK_IMAGE_VIEW_TYPE_3D;
    case SpvDimCube: return type->arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default: return type->arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

VkImageView image_view(Job *job, uint32_t resource, const ImageType *type) {
    const Image *shape = &job->test_case->resources.items[resource].image;
    if (!job->resources[resource].image)
        upload(job, resource);
    VkImageSubresourceRange range = whole(aspect_of(shape->format));
    if (!type->arrayed)
        range.layerCount = type->dim == SpvDimCube ? 6 : 1;
    if (type->storage || type->dim == SpvDimSubpassData)
        range.levelCount = 1;
    return create_view(job, job->resources[resource].image, shape->format, view_type(type), range);
}

VkBufferView texel_buffer_view(Job *job, uint32_t resource, bool storage) {
    const Image *shape = &job->test_case->resources.items[resource].image;
    JOB_LIMIT(job, shape->width, maxTexelBufferElements);
    JOB_REQUIRE(job,
                format_properties(job, shape->format).bufferFeatures &
                    (storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                             : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT),
                "the device has no texel buffer of %s", format_name(job, shape->format));
    const Slice slice = buffer_upload(job, resource);
    const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                         .buffer = slice.buffer,
                                         .format = shape->format,
                                         .offset = slice.offset,
                                         .range = image_level_offset(shape, 1)};
    VkBufferView view;
    JOB_CREATE(job, BufferView, BUFFER_VIEW, &info, &view);
    return view;
}

VkSampler sampler_create(Job *job, const Sampler *sampler, bool compares, uint32_t image) {
    const bool filters = sampler->mag_filter == VK_FILTER_LINEAR ||
                         sampler->min_filter == VK_FILTER_LINEAR ||
                         sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_LINEAR;
    if (image != NONE) {
        const VkFormat format = job->test_case->resources.items[image].image.format;
        JOB_REQUIRE(job, !compares || format_find(format)->depth,
                    "a depth comparison needs a depth image, not %s", format_name(job, format));
        JOB_REQUIRE(job,
                    !filters || compares ||
                        format_properties(job, format).optimalTilingFeatures &
                            VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
                    "the device cannot filter %s", format_name(job, format));
    }
    for (size_t i = 0; i < COUNT_OF(sampler->address); i++)
        JOB_REQUIRE(job,
                    sampler->address[i] != VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE ||
                        job->device->features.v12.samplerMirrorClampToEdge,
                    "the device lacks samplerMirrorClampToEdge");
    const VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = sampler->mag_filter,
        .minFilter = sampler->min_filter,
        .mipmapMode = sampler->mipmap_mode,
        .addressModeU = sampler->address[0],
        .addressModeV = sampler->address[1],
        .addressModeW = sampler->address[2],
        .compareEnable = compares,
        .compareOp = sampler->compare,
        .minLod = sampler->min_lod,
        .maxLod = sampler->max_lod,
        .borderColor = sampler->border,
        .unnormalizedCoordinates = sampler->unnormalised,
    };
    VkSampler handle;
    JOB_CREATE(job, Sampler, SAMPLER, &info, &handle);
    return handle;
}
