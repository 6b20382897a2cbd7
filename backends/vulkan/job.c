// A job's objects, its host memory, and the running of its commands.
#include "backends/vulkan/job.h"
#include "core/cpu_clock.h"

enum {
    SCRATCH_BYTES = 4 << 20, // kept from case to case, so that most allocate nothing
    SPAN_ALIGNMENT = 768,    // a multiple of every offset alignment, and of every texel's size
};

void job_check(Job *job, VkResult result, const char *call) {
    if (result == VK_SUCCESS)
        return;
    job->device->lost |= result == VK_ERROR_DEVICE_LOST;
    const bool compiles = strstr(call, "Pipelines") || strstr(call, "ShaderModule");
    bail(&job->bailout,
         result == VK_ERROR_DEVICE_LOST ? ERROR_CRASH
         : compiles                     ? ERROR_REJECTED
                                        : ERROR_UNSUPPORTED,
         "%s returned %s", call, result_name(job->arena, result));
}

void job_own(Job *job, VkObjectType type, void *handle) {
    LIST_PUSH(job->arena, &job->owned, (Owned){type, handle});
}

void job_limit(Job *job, uint64_t needed, uint64_t limit, const char *name) {
    JOB_REQUIRE(job, needed <= limit, "the device's %s is %lu, and the case needs %lu", name, limit,
                needed);
}

void job_destroy(Job *job) {
    if (job->device->lost)
        return;
    if (job->device->pool)
        job->vk->ResetCommandPool(job->handle, job->device->pool, 0);
    device_destroy(job->device, job->owned.items, job->owned.count);
}

static uint32_t memory_type(Job *job, uint32_t allowed, VkMemoryPropertyFlags required,
                            VkMemoryPropertyFlags preferred) {
    const VkPhysicalDeviceMemoryProperties *memory = &job->device->properties.memory;
    const VkMemoryPropertyFlags attempts[] = {required | preferred, required};
    for (size_t attempt = 0; attempt < COUNT_OF(attempts); attempt++)
        for (uint32_t i = 0; i < memory->memoryTypeCount; i++)
            if (allowed >> i & 1 &&
                (memory->memoryTypes[i].propertyFlags & attempts[attempt]) == attempts[attempt])
                return i;
    bail(&job->bailout, ERROR_UNSUPPORTED, "the device has no suitable memory");
}

static VkDeviceMemory allocate(Job *job, VkDeviceSize size, uint32_t type, const void *next) {
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, size, type};
    VkDeviceMemory memory;
    job_check(job, job->vk->AllocateMemory(job->handle, &info, nullptr, &memory),
              "vkAllocateMemory");
    job_own(job, VK_OBJECT_TYPE_DEVICE_MEMORY, memory);
    return memory;
}

VkDeviceMemory job_allocate_memory(Job *job, const VkMemoryRequirements *requirements) {
    return allocate(
        job, requirements->size,
        memory_type(job, requirements->memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
        nullptr);
}

static HostBuffer host_buffer_create(Job *job, VkDeviceSize size) {
    const bool has_address = job->device->features.v12.bufferDeviceAddress;
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 (has_address ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
    };
    HostBuffer host = {.size = size};
    JOB_CREATE(job, Buffer, BUFFER, &info, &host.buffer);
    VkMemoryRequirements requirements;
    job->vk->GetBufferMemoryRequirements(job->handle, host.buffer, &requirements);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const uint32_t type =
        memory_type(job, requirements.memoryTypeBits,
                    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                    VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    host.memory = allocate(job, requirements.size, type, has_address ? &flags : nullptr);
    job_check(job, job->vk->BindBufferMemory(job->handle, host.buffer, host.memory, 0),
              "vkBindBufferMemory");
    job_check(job, job->vk->MapMemory(job->handle, host.memory, 0, size, 0, (void **)&host.data),
              "vkMapMemory");
    if (has_address)
        host.address = job->vk->GetBufferDeviceAddress(
            job->handle, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                      nullptr, host.buffer});
    return host;
}

Slice job_slice(Job *job, const void *data, size_t size) {
    const VkDeviceSize padded = (size / SPAN_ALIGNMENT + 1) * SPAN_ALIGNMENT;
    HostBuffer host = job->device->scratch;
    VkDeviceSize offset = 0;
    if (job->scratch_used + padded <= host.size) {
        offset = job->scratch_used;
        job->scratch_used += padded;
    } else {
        host = host_buffer_create(job, padded);
    }
    const Slice slice = {host.buffer, offset, size, host.data + offset, host.address + offset};
    const size_t copied = data ? size : 0;
    if (copied)
        memcpy(slice.data, data, copied);
    memset(slice.data + copied, 0, padded - copied);
    LIST_PUSH(job->arena, &job->slices, slice);
    return slice;
}

static void prepare_device(Job *job) {
    Device *device = job->device;
    job->vk->GetDeviceQueue(job->handle, device->queue_family, 0, &device->queue);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = device->queue_family};
    job_check(job, job->vk->CreateCommandPool(job->handle, &pool, nullptr, &device->pool),
              "vkCreateCommandPool");
    const VkCommandBufferAllocateInfo buffers = {.sType =
                                                     VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = device->pool,
                                                 .commandBufferCount = PHASE_COUNT};
    job_check(job, job->vk->AllocateCommandBuffers(job->handle, &buffers, device->commands),
              "vkAllocateCommandBuffers");
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    job_check(job, job->vk->CreateFence(job->handle, &fence, nullptr, &device->fence),
              "vkCreateFence");
    const uint32_t owned = job->owned.count;
    device->scratch = host_buffer_create(job, SCRATCH_BYTES);
    job->owned.count = owned; // the device keeps it
}

void job_begin_commands(Job *job) {
    if (!job->device->scratch.buffer)
        prepare_device(job);
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        job_check(job, job->vk->BeginCommandBuffer(job_commands(job, phase), &info),
                  "vkBeginCommandBuffer");
}

VkCommandBuffer job_commands(const Job *job, Phase phase) {
    return job->device->commands[phase];
}

void job_barrier(const Job *job, Phase phase) {
    const VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    job->vk->CmdPipelineBarrier(job_commands(job, phase), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                                1, &barrier, 0, nullptr, 0, nullptr);
}

// A software driver's work is this process's own, which other programs' turns do not inflate.
static double device_seconds(const Device *device) {
    return device->properties.core.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
               ? cpu_seconds()
               : clock_seconds();
}

// Returns the seconds that they took.
static double run_phases(Job *job, Phase first, uint32_t count) {
    Device *device = job->device;
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = count,
                                 .pCommandBuffers = &device->commands[first]};
    const double start = device_seconds(device), timeout = job->options->timeout;
    job_check(job, job->vk->QueueSubmit(device->queue, 1, &submit, device->fence), "vkQueueSubmit");
    const VkResult result = job->vk->WaitForFences(
        job->handle, 1, &device->fence, VK_TRUE,
        timeout > 0 && timeout < 1e9 ? (uint64_t)(timeout * 1e9) : UINT64_MAX);
    const double seconds = device_seconds(device) - start;
    if (result == VK_TIMEOUT) {
        device->lost = true;
        bail(&job->bailout, ERROR_TIMEOUT, "the shader did not finish in %g s", timeout);
    }
    job_check(job, result, "vkWaitForFences");
    job_check(job, job->vk->ResetFences(job->handle, 1, &device->fence), "vkResetFences");
    return seconds;
}

static uint8_t **save_slices(const Job *job) {
    uint8_t **saved = NEW_ARRAY(job->arena, uint8_t *, job->slices.count);
    for (uint32_t i = 0; i < job->slices.count; i++)
        saved[i] = arena_copy(job->arena, job->slices.items[i].data, job->slices.items[i].size);
    return saved;
}

static void restore_slices(const Job *job, uint8_t *const *saved) {
    for (uint32_t i = 0; i < job->slices.count; i++)
        memcpy(job->slices.items[i].data, saved[i], job->slices.items[i].size);
}

void job_submit(Job *job) {
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        job_barrier(job, phase);
        job_check(job, job->vk->EndCommandBuffer(job_commands(job, phase)), "vkEndCommandBuffer");
    }
    uint8_t *const *before = job->options->repeats ? save_slices(job) : nullptr;
    const double first = job->run_seconds = run_phases(job, PHASE_UPLOAD, PHASE_COUNT);
    if (!before)
        return;
    uint8_t *const *after = save_slices(job);
    for (uint32_t i = 0; i < job->options->repeats; i++) {
        restore_slices(job, before);
        run_phases(job, PHASE_UPLOAD, 1);
        const double seconds = run_phases(job, PHASE_WORK, 1);
        job->run_seconds = MIN(job->run_seconds, seconds);
    }
    restore_slices(job, after);
    job->compile_seconds += first - job->run_seconds; // software drivers compile on first use
}
