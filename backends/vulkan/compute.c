// A dispatch. The shader reaches the driver exactly as it was written.
#include "backends/vulkan/job.h"

static void check_limits(Job *job) {
    const EntryPoint *entry = job->shader->entry_point;
    const VkPhysicalDeviceLimits *limits = job->device->limits;
    uint64_t lanes = 1, shared_bytes = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        job_limit(job, entry->local_size[axis], limits->maxComputeWorkGroupSize[axis],
                  "maxComputeWorkGroupSize");
        job_limit(job, job->step->extent[axis], limits->maxComputeWorkGroupCount[axis],
                  "maxComputeWorkGroupCount");
        lanes *= entry->local_size[axis];
    }
    JOB_LIMIT(job, lanes, maxComputeWorkGroupInvocations);
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_WORKGROUP)
            shared_bytes += entry->variables.items[i]->layout->size;
    JOB_LIMIT(job, shared_bytes, maxComputeSharedMemorySize);
}

// The reference assumes the device's default size, which SPIR-V 1.6 lets a driver depart from.
static void pin_subgroup_size(const Job *job, VkPipelineShaderStageCreateInfo *stage) {
    const VkPhysicalDeviceVulkan13Properties *v13 = &job->device->properties.v13;
    const uint32_t *local_size = job->shader->entry_point->local_size;
    const uint32_t size = job->device->profile.subgroup_size;
    if (!shader_uses_subgroups(job->shader) || v13->minSubgroupSize == v13->maxSubgroupSize ||
        !(v13->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
        local_size[0] * local_size[1] * local_size[2] >
            (uint64_t)size * v13->maxComputeWorkgroupSubgroups)
        return;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, size};
    stage->pNext = arena_copy(job->arena, &required, sizeof required);
    if (local_size[0] % size == 0)
        stage->flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}

void run_compute(Job *job) {
    check_limits(job);
    Descriptors descriptors = descriptors_find(job, VK_SHADER_STAGE_COMPUTE_BIT);
    descriptors_create_layout(job, &descriptors);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = pipeline_stage(job, job->shader->words, job->shader, VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = descriptors.layout,
    };
    pin_subgroup_size(job, &info.stage);
    const VkPipeline pipeline = pipeline_obtain(job, &info, nullptr);
    if (job->options->compile_only)
        return;

    job_begin_commands(job);
    buffers_link_addresses(job);
    const VkCommandBuffer commands = job_commands(job, PHASE_WORK);
    job->vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    descriptors_fill(job, &descriptors);
    descriptors_bind(job, &descriptors, PHASE_WORK);
    job->vk->CmdDispatch(commands, job->step->extent[0], job->step->extent[1],
                         job->step->extent[2]);
    job_submit(job);
    buffers_download(job);
}
