// Moves buffers to the device and back, with the device's addresses in place of the case's.
#include "backends/vulkan/job.h"

static const Resource *resource_at(const Job *job, uint32_t resource) {
    return &job->test_case->resources.items[resource];
}

static bool uses_addresses(const Job *job) {
    return module_has_capability(job->shader->module, SpvCapabilityPhysicalStorageBufferAddresses);
}

Slice buffer_upload(Job *job, uint32_t resource) {
    Slice *slice = &job->resources[resource].slice;
    if (!slice->data)
        *slice = job_slice(job, job->memory[resource].data, resource_at(job, resource)->data.size);
    return *slice;
}

void buffers_link_addresses(Job *job) {
    const uint32_t count = uses_addresses(job) ? job->test_case->resources.count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Resource *resource = resource_at(job, i);
        if (resource->kind != RESOURCE_BUFFER)
            continue;
        uint8_t *data = buffer_upload(job, i).data;
        for (uint32_t j = 0; j < resource->addresses.count; j++) {
            uint8_t *place = data + resource->addresses.items[j];
            const uint64_t address = scalar_load(SCALAR_U64, place);
            const uint64_t target = (address >> 32) - 1;
            if (target < count && resource_at(job, (uint32_t)target)->kind == RESOURCE_BUFFER)
                scalar_store(SCALAR_U64, place,
                             buffer_upload(job, (uint32_t)target).address + (uint32_t)address);
        }
    }
}

// The shader may have stored a pointer anywhere, so each value that is one is mapped back.
static void unlink_addresses(const Job *job, uint8_t *data, size_t size) {
    const uint32_t count = job->test_case->resources.count;
    VkDeviceAddress lowest = UINT64_MAX, highest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Slice *slice = &job->resources[i].slice;
        lowest = slice->data ? MIN(lowest, slice->address) : lowest;
        highest = MAX(highest, slice->address + slice->size);
    }
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        const uint64_t value = scalar_load(SCALAR_U64, data + at);
        for (uint32_t i = 0; i < count && value >= lowest && value <= highest; i++) {
            const Slice *slice = &job->resources[i].slice;
            if (slice->data && value - slice->address <= slice->size)
                scalar_store(SCALAR_U64, data + at,
                             device_address(i, (uint32_t)(value - slice->address)));
        }
    }
}

void buffers_download(Job *job) {
    for (uint32_t i = 0; i < job->test_case->resources.count; i++) {
        const Slice *slice = &job->resources[i].slice;
        if (!slice->data)
            continue;
        memcpy(job->memory[i].data, slice->data, slice->size);
        if (uses_addresses(job) && resource_at(job, i)->kind == RESOURCE_BUFFER)
            unlink_addresses(job, job->memory[i].data, slice->size);
    }
}
