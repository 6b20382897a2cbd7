// The descriptor sets and push constants of a pipeline, from the variables that its shader uses.
#include "backends/vulkan/job.h"

enum { DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1 };

static VkDescriptorType descriptor_type(const Variable *variable) {
    if (variable->kind != VARIABLE_HANDLE)
        return variable->kind == VARIABLE_UNIFORM_BUFFER ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                         : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const Type *type = variable->type;
    if (type->kind == TYPE_SAMPLER)
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    if (type->image.dim == SpvDimSubpassData)
        return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    if (type->image.dim == SpvDimBuffer)
        return type->image.storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                   : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    if (type->kind == TYPE_SAMPLED_IMAGE)
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return type->image.storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                               : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static bool is_for_sampling(VkDescriptorType type) {
    return type <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static uint32_t element_count(const Job *job, const Variable *variable) {
    uint32_t count = variable->descriptor_count;
    for (uint32_t i = 0; variable->descriptor_count == 0 && i < job->step->bindings.count; i++) {
        const Binding *binding = &job->step->bindings.items[i];
        if (binding->set == variable->set && binding->binding == variable->binding)
            count = MAX(count, binding->element + 1);
    }
    return count;
}

// Variables may share a binding; an image and a sampler that do are one combined descriptor.
static void add_variable(Job *job, Descriptors *descriptors, const Variable *variable,
                         bool compares) {
    const Descriptor added = {.set = variable->set,
                              .binding = variable->binding,
                              .count = element_count(job, variable),
                              .type = descriptor_type(variable),
                              .variable = variable,
                              .compares = compares};
    for (uint32_t i = 0; i < descriptors->list.count; i++) {
        Descriptor *shared = &descriptors->list.items[i];
        if (shared->set != added.set || shared->binding != added.binding)
            continue;
        JOB_REQUIRE(job,
                    shared->type == added.type ||
                        (is_for_sampling(shared->type) && is_for_sampling(added.type)),
                    "set %u, binding %u is used as two kinds of descriptor", added.set,
                    added.binding);
        if (shared->type == VK_DESCRIPTOR_TYPE_SAMPLER)
            shared->variable = variable;
        if (shared->type != added.type)
            shared->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        shared->count = MAX(shared->count, added.count);
        shared->compares |= compares;
        return;
    }
    LIST_PUSH(job->arena, &descriptors->list, added);
}

Descriptors descriptors_find(Job *job, VkShaderStageFlags stages) {
    const EntryPoint *entry = job->shader->entry_point;
    Descriptors descriptors = {.stages = stages};
    const uint8_t *uses = nullptr;
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *variable = entry->variables.items[i];
        if (variable->kind == VARIABLE_PUSH_CONSTANTS)
            descriptors.push_constant_size = (variable->layout->size + 3) & ~3U;
        if (variable->kind == VARIABLE_HANDLE && !uses)
            uses = sampler_uses(job->arena, job->shader);
        const uint8_t use = variable->kind == VARIABLE_HANDLE ? uses[variable->id] : 0;
        JOB_REQUIRE(job, use != (SAMPLER_READS | SAMPLER_COMPARES),
                    "'%s' samples both with and without a depth comparison", variable->name);
        if (variable->kind >= VARIABLE_UNIFORM_BUFFER)
            add_variable(job, &descriptors, variable, use == SAMPLER_COMPARES);
    }
    return descriptors;
}

Descriptor *descriptors_add(Job *job, Descriptors *descriptors, uint32_t binding,
                            VkDescriptorType type) {
    LIST_PUSH(job->arena, &descriptors->list,
              (Descriptor){.binding = binding, .count = 1, .type = type});
    return &descriptors->list.items[descriptors->list.count - 1];
}

static void count_types(const Descriptors *descriptors, uint64_t counts[DESCRIPTOR_TYPES]) {
    memset(counts, 0, DESCRIPTOR_TYPES * sizeof *counts);
    for (uint32_t i = 0; i < descriptors->list.count; i++)
        counts[descriptors->list.items[i].type] += descriptors->list.items[i].count;
}

static void check_limits(Job *job, const Descriptors *descriptors) {
    uint64_t counts[DESCRIPTOR_TYPES];
    count_types(descriptors, counts);
#define COUNT(TYPE) counts[VK_DESCRIPTOR_TYPE_##TYPE]
    JOB_LIMIT(job, COUNT(SAMPLER) + COUNT(COMBINED_IMAGE_SAMPLER), maxPerStageDescriptorSamplers);
    JOB_LIMIT(job,
              COUNT(SAMPLED_IMAGE) + COUNT(COMBINED_IMAGE_SAMPLER) + COUNT(UNIFORM_TEXEL_BUFFER),
              maxPerStageDescriptorSampledImages);
    JOB_LIMIT(job, COUNT(STORAGE_IMAGE) + COUNT(STORAGE_TEXEL_BUFFER),
              maxPerStageDescriptorStorageImages);
    JOB_LIMIT(job, COUNT(UNIFORM_BUFFER), maxPerStageDescriptorUniformBuffers);
    JOB_LIMIT(job, COUNT(STORAGE_BUFFER), maxPerStageDescriptorStorageBuffers);
    JOB_LIMIT(job, COUNT(INPUT_ATTACHMENT), maxPerStageDescriptorInputAttachments);
#undef COUNT
    JOB_LIMIT(job, descriptors->push_constant_size, maxPushConstantsSize);
    for (uint32_t i = 0; i < descriptors->list.count; i++) {
        const Descriptor *descriptor = &descriptors->list.items[i];
        JOB_LIMIT(job, descriptor->set + 1UL, maxBoundDescriptorSets);
        // Drivers keep an array as long as the highest binding.
        JOB_REQUIRE(job, descriptor->binding <= UINT16_MAX, "binding %u is too high for a driver",
                    descriptor->binding);
        if (descriptor->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
            JOB_LIMIT(job, descriptor->variable->layout->size, maxUniformBufferRange);
    }
}

static VkDescriptorSetLayout create_set_layout(Job *job, const Descriptors *descriptors,
                                               uint32_t set) {
    VkDescriptorSetLayoutBinding *bindings =
        NEW_ARRAY(job->arena, VkDescriptorSetLayoutBinding, descriptors->list.count);
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
    for (uint32_t i = 0; i < descriptors->list.count; i++) {
        const Descriptor *descriptor = &descriptors->list.items[i];
        if (descriptor->set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                descriptor->binding, descriptor->type, descriptor->count,
                descriptor->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                    ? VK_SHADER_STAGE_FRAGMENT_BIT
                    : descriptors->stages,
                nullptr};
    }
    VkDescriptorSetLayout layout;
    JOB_CREATE(job, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, &info, &layout);
    return layout;
}

void descriptors_create_layout(Job *job, Descriptors *descriptors) {
    check_limits(job, descriptors);
    for (uint32_t i = 0; i < descriptors->list.count; i++) {
        const Descriptor *descriptor = &descriptors->list.items[i];
        descriptors->set_count = MAX(descriptors->set_count, descriptor->set + 1);
        PIPELINE_DEPENDS_ON(job, descriptor->set, descriptor->binding, descriptor->type,
                            descriptor->count);
    }
    descriptors->set_layouts = NEW_ARRAY(job->arena, VkDescriptorSetLayout, descriptors->set_count);
    for (uint32_t set = 0; set < descriptors->set_count; set++)
        descriptors->set_layouts[set] = create_set_layout(job, descriptors, set);
    const VkPushConstantRange range = {descriptors->stages, 0, descriptors->push_constant_size};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = descriptors->set_count,
        .pSetLayouts = descriptors->set_layouts,
        .pushConstantRangeCount = range.size > 0,
        .pPushConstantRanges = &range,
    };
    JOB_CREATE(job, PipelineLayout, PIPELINE_LAYOUT, &info, &descriptors->layout);
}

const Binding *descriptor_binding(const Job *job, const Descriptor *descriptor, uint32_t element) {
    const Binding *found = step_binding(job->step, descriptor->set, descriptor->binding, element);
    for (const Binding *other = job->step->bindings.items; !found; other++)
        if (other->set == descriptor->set && other->binding == descriptor->binding)
            found = other;
    return found;
}

// An image is created once, so all its uses must be known before.
static void note_image_usage(Job *job, const Descriptor *descriptor) {
    static const VkImageUsageFlags usages[DESCRIPTOR_TYPES] = {
        [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = VK_IMAGE_USAGE_STORAGE_BIT,
        [VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT] = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
    };
    const VkImageUsageFlags usage = descriptor->variable ? usages[descriptor->type] : 0;
    for (uint32_t element = 0; usage && element < descriptor->count; element++)
        job->resources[descriptor_binding(job, descriptor, element)->resource].usage |= usage;
}

static VkDescriptorBufferInfo buffer_info(Job *job, const Binding *binding, bool uniform) {
    const VkPhysicalDeviceLimits *limits = job->device->limits;
    const VkDeviceSize alignment =
        uniform ? limits->minUniformBufferOffsetAlignment : limits->minStorageBufferOffsetAlignment;
    JOB_REQUIRE(job, binding->offset % alignment == 0,
                "the device binds a buffer only at multiples of %lu bytes", alignment);
    const Slice slice = buffer_upload(job, binding->resource);
    const VkDeviceSize size = MAX(binding_size(job->test_case, binding), 1U);
    if (!uniform)
        JOB_LIMIT(job, size, maxStorageBufferRange);
    // Drivers fetch uniforms by whole vec4s, and give zero for one that the range cuts short.
    const VkDeviceSize range =
        uniform ? MIN((size + 15) & ~15UL, limits->maxUniformBufferRange) : size;
    return (VkDescriptorBufferInfo){slice.buffer, slice.offset + binding->offset, range};
}

static VkDescriptorImageInfo image_info(Job *job, const Descriptor *descriptor,
                                        const Binding *binding) {
    VkDescriptorImageInfo info = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const bool has_image = descriptor->type != VK_DESCRIPTOR_TYPE_SAMPLER;
    if (has_image)
        info.imageView = image_view(job, binding->resource, &descriptor->variable->type->image);
    if (descriptor->type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        info.sampler =
            sampler_create(job, &job->test_case->resources.items[binding->sampler].sampler,
                           descriptor->compares, has_image ? binding->resource : NONE);
    return info;
}

static void write_element(Job *job, VkDescriptorSet set, const Descriptor *descriptor,
                          uint32_t element) {
    const VkDescriptorType type = descriptor->type;
    VkDescriptorBufferInfo buffer = {descriptor->slice.buffer, descriptor->slice.offset,
                                     descriptor->slice.size};
    VkDescriptorImageInfo image = {VK_NULL_HANDLE, descriptor->view, VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (descriptor->variable) {
        const Binding *binding = descriptor_binding(job, descriptor, element);
        if (descriptor->variable->kind != VARIABLE_HANDLE)
            buffer = buffer_info(job, binding, type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
        else if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
                 type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
            texels = texel_buffer_view(job, binding->resource,
                                       type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER);
        else
            image = image_info(job, descriptor, binding);
    } else {
        JOB_LIMIT(job, buffer.range, maxStorageBufferRange);
    }
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = descriptor->binding,
                                        .dstArrayElement = element,
                                        .descriptorCount = 1,
                                        .descriptorType = type,
                                        .pImageInfo = &image,
                                        .pBufferInfo = &buffer,
                                        .pTexelBufferView = &texels};
    job->vk->UpdateDescriptorSets(job->handle, 1, &write, 0, nullptr);
}

static VkDescriptorSet *allocate_sets(Job *job, const Descriptors *descriptors) {
    uint64_t counts[DESCRIPTOR_TYPES];
    count_types(descriptors, counts);
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPES];
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = descriptors->set_count,
                                       .pPoolSizes = sizes};
    for (uint32_t type = 0; type < DESCRIPTOR_TYPES; type++)
        if (counts[type])
            sizes[pool.poolSizeCount++] =
                (VkDescriptorPoolSize){(VkDescriptorType)type, (uint32_t)counts[type]};
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = descriptors->set_count,
                                        .pSetLayouts = descriptors->set_layouts};
    JOB_CREATE(job, DescriptorPool, DESCRIPTOR_POOL, &pool, &info.descriptorPool);
    VkDescriptorSet *sets = NEW_ARRAY(job->arena, VkDescriptorSet, descriptors->set_count);
    job_check(job, job->vk->AllocateDescriptorSets(job->handle, &info, sets),
              "vkAllocateDescriptorSets");
    return sets;
}

static void push_constants(Job *job, const Descriptors *descriptors, Phase phase) {
    const Slice given = buffer_upload(job, job->step->push_constants);
    uint8_t *values = arena_alloc(job->arena, descriptors->push_constant_size);
    memcpy(values, given.data, MIN(given.size, descriptors->push_constant_size));
    job->vk->CmdPushConstants(job_commands(job, phase), descriptors->layout, descriptors->stages, 0,
                              descriptors->push_constant_size, values);
}

void descriptors_fill(Job *job, Descriptors *descriptors) {
    if (descriptors->set_count == 0)
        return;
    descriptors->sets = allocate_sets(job, descriptors);
    for (uint32_t i = 0; i < descriptors->list.count; i++)
        note_image_usage(job, &descriptors->list.items[i]);
    for (uint32_t i = 0; i < descriptors->list.count; i++) {
        const Descriptor *descriptor = &descriptors->list.items[i];
        for (uint32_t element = 0; element < descriptor->count; element++)
            write_element(job, descriptors->sets[descriptor->set], descriptor, element);
    }
}

void descriptors_bind(Job *job, const Descriptors *descriptors, Phase phase) {
    if (descriptors->push_constant_size > 0)
        push_constants(job, descriptors, phase);
    if (descriptors->set_count == 0)
        return;
    job->vk->CmdBindDescriptorSets(
        job_commands(job, phase),
        descriptors->stages == VK_SHADER_STAGE_COMPUTE_BIT ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                           : VK_PIPELINE_BIND_POINT_GRAPHICS,
        descriptors->layout, 0, descriptors->set_count, descriptors->sets, 0, nullptr);
}
