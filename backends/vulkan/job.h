// One dispatch or draw on a device. A job owns every Vulkan object that the step needs, and any
// failure leaves through its bailout. Between steps, all memory is the host's.
#pragma once

#include "backends/backend.h"
#include "backends/vulkan/device.h"

// Part of a HostBuffer.
typedef struct {
    VkBuffer buffer;
    VkDeviceSize offset, size;
    uint8_t *data; // null if it has not been allocated
    VkDeviceAddress address;
} Slice;

// A resource of the case, on the device.
typedef struct {
    Slice slice; // its bytes; an image is copied from here, and back
    VkImage image;
    VkImageUsageFlags usage; // of all that the step does with the image
} DeviceResource;

typedef struct {
    Arena *arena;
    Device *device;
    const Vulkan *vk;
    VkDevice handle;
    const RunOptions *options;
    const Case *test_case;
    const Step *step;
    const Shader *shader;
    Memory *memory;            // of the case; null when only compiling
    DeviceResource *resources; // one for each of the case's
    LIST(Owned) owned;
    XXH128_hash_t key; // of all that its pipeline is made from, so far
    LIST(Slice) slices;
    VkDeviceSize scratch_used;
    double compile_seconds, run_seconds;
    Bailout bailout;
} Job;

// job.c
void job_check(Job *job, VkResult result, const char *call);
void job_own(Job *job, VkObjectType type, void *handle);
// Calls vkCreateNAME, for an object that the job destroys.
#define JOB_CREATE(job, Name, TYPE, info, handle_out)                                              \
    (job_check(job, (job)->vk->Create##Name((job)->handle, info, nullptr, handle_out),             \
               "vkCreate" #Name),                                                                  \
     job_own(job, VK_OBJECT_TYPE_##TYPE, *(handle_out)))
// Refuses the step as unsupported if it needs more than the device's limit of this name.
void job_limit(Job *job, uint64_t needed, uint64_t limit, const char *name);
#define JOB_LIMIT(job, needed, name) job_limit(job, needed, (job)->device->limits->name, #name)
#define JOB_REQUIRE(job, condition, ...)                                                           \
    ((condition) ? (void)0 : bail(&(job)->bailout, ERROR_UNSUPPORTED, __VA_ARGS__))

VkDeviceMemory job_allocate_memory(Job *job, const VkMemoryRequirements *requirements);
// Holds a copy of `data`, or zeros if that is null.
Slice job_slice(Job *job, const void *data, size_t size);
void job_begin_commands(Job *job);
VkCommandBuffer job_commands(const Job *job, Phase phase);
// Makes every earlier write visible to all that follows, the host too.
void job_barrier(const Job *job, Phase phase);
// Runs the commands and waits. Afterwards the slices hold what the first run left.
void job_submit(Job *job);
void job_destroy(Job *job);

// buffers.c
Slice buffer_upload(Job *job, uint32_t resource); // once, however often called
// Uploads every buffer, since the shader may reach any, and gives them the device's addresses.
void buffers_link_addresses(Job *job);
// Copies the slices of resources back to the job's memory.
void buffers_download(Job *job);

// images.c
VkImage image_create(Job *job, const Image *shape, VkImageUsageFlags usage);
VkImageView image_view_create(Job *job, VkImage image, VkFormat format, VkImageViewType type,
                              VkImageAspectFlags aspect);
// Uploads the resource once, and arranges to read it back if it is a storage image.
VkImageView image_view(Job *job, uint32_t resource, const ImageType *type);
VkBufferView texel_buffer_view(Job *job, uint32_t resource, bool storage);
// `image` is the resource that it will sample, or NONE if that is not known.
VkSampler sampler_create(Job *job, const Sampler *sampler, bool compares, uint32_t image);
VkFormatProperties format_properties(const Job *job, VkFormat format);

// multisample.c: records the copy of a multisampled resource between its slice and its image.
void multisample_copy(Job *job, uint32_t resource, Phase phase);

// descriptors.c
typedef struct {
    uint32_t set, binding, count;
    VkDescriptorType type;
    const Variable *variable; // of a buffer or an image there, or else of a sampler
    bool compares;            // its sampler
    // With no variable, it is the backend's own, and holds one of these.
    Slice slice;
    VkImageView view;
} Descriptor;

typedef struct {
    LIST(Descriptor) list;
    VkShaderStageFlags stages;
    VkDescriptorSetLayout *set_layouts;
    VkDescriptorSet *sets;
    uint32_t set_count, push_constant_size;
    VkPipelineLayout layout;
} Descriptors;

// Those that the job's shader uses.
Descriptors descriptors_find(Job *job, VkShaderStageFlags stages);
// One of the backend's own, in set 0. The result is valid until the next is added.
Descriptor *descriptors_add(Job *job, Descriptors *descriptors, uint32_t binding,
                            VkDescriptorType type);
void descriptors_create_layout(Job *job, Descriptors *descriptors);
// Uploads what they refer to, and makes the sets.
void descriptors_fill(Job *job, Descriptors *descriptors);
// Records the binding of the sets, and the push constants.
void descriptors_bind(Job *job, const Descriptors *descriptors, Phase phase);
// What an element of the descriptor holds. One that the step leaves out repeats another.
const Binding *descriptor_binding(const Job *job, const Descriptor *descriptor, uint32_t element);

// sampler_use.c
enum { SAMPLER_READS = 1 << 0, SAMPLER_COMPARES = 1 << 1 };
// For each id of the shader's module that is a variable, what is done with its sampler.
const uint8_t *sampler_uses(Arena *arena, const Shader *shader);

// pipeline.c
// With the shader's specialisation, unless `shader` is null and the entry point is "main".
VkPipelineShaderStageCreateInfo pipeline_stage(Job *job, Words words, const Shader *shader,
                                               VkShaderStageFlagBits stage);
// Exactly one of the two is given.
VkPipeline pipeline_create(Job *job, const VkComputePipelineCreateInfo *compute,
                           const VkGraphicsPipelineCreateInfo *graphics);

// Notes something that the step's pipeline depends on, besides its stages. It has no padding.
void pipeline_depends_on(Job *job, const void *data, size_t size);
#define PIPELINE_DEPENDS_ON(job, ...)                                                              \
    pipeline_depends_on(job, (const uint32_t[]){__VA_ARGS__},                                      \
                        sizeof((const uint32_t[]){__VA_ARGS__}))
// The step's own pipeline: an earlier job's, if the options allow and it was made from the same.
VkPipeline pipeline_obtain(Job *job, const VkComputePipelineCreateInfo *compute,
                           const VkGraphicsPipelineCreateInfo *graphics);

// compute.c, vertex.c and fragment.c
void run_compute(Job *job);
void run_vertices(Job *job);
void run_fragments(Job *job);
