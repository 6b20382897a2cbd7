// Hands shaders to the driver's compiler.
#include "backends/vulkan/job.h"
#include "core/cpu_clock.h"

#include <stdlib.h>

void pipeline_depends_on(Job *job, const void *data, size_t size) {
    const XXH128_hash_t both[] = {job->key, XXH3_128bits(data, size)};
    job->key = XXH3_128bits(both, sizeof both);
}

static const VkSpecializationInfo *specialisation(Job *job, const Shader *shader) {
    const Module *module = shader->module;
    const Specialisations *given = &shader->specialisations;
    VkSpecializationMapEntry *entries =
        NEW_ARRAY(job->arena, VkSpecializationMapEntry, given->count);
    uint64_t *values = NEW_ARRAY(job->arena, uint64_t, given->count);
    VkSpecializationInfo *info = NEW(job->arena, VkSpecializationInfo);
    *info = (VkSpecializationInfo){0, entries, given->count * sizeof *values, values};
    for (uint32_t i = 0; i < given->count; i++) {
        for (uint32_t at = 0; at < module->first_function; at++) {
            const Id id = module->instructions[at].result;
            if (!id || !module->ids[id].decorations ||
                module_decoration(module, id, NONE, SpvDecorationSpecId, NONE) !=
                    given->items[i].spec_id)
                continue;
            const uint32_t slot = info->mapEntryCount++;
            values[slot] = module->ids[id].bits;
            entries[slot] =
                (VkSpecializationMapEntry){given->items[i].spec_id, slot * (uint32_t)sizeof *values,
                                           scalar_size(module->ids[id].type->scalar)};
            break;
        }
    }
    return info->mapEntryCount ? info : nullptr;
}

VkPipelineShaderStageCreateInfo pipeline_stage(Job *job, Words words, const Shader *shader,
                                               VkShaderStageFlagBits stage) {
    VkPipelineShaderStageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .pName = shader ? shader->entry_point->name : "main",
        .pSpecializationInfo = shader ? specialisation(job, shader) : nullptr,
    };
    pipeline_depends_on(job, words.data, words.count * sizeof(uint32_t));
    pipeline_depends_on(job, info.pName, strlen(info.pName));
    const VkSpecializationInfo *values = info.pSpecializationInfo;
    for (uint32_t i = 0; values && i < values->mapEntryCount; i++)
        PIPELINE_DEPENDS_ON(job, values->pMapEntries[i].constantID);
    if (values)
        pipeline_depends_on(job, values->pData, values->dataSize);
    PIPELINE_DEPENDS_ON(job, stage);
    const VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = words.count * sizeof(uint32_t),
                                             .pCode = words.data};
    const double start = cpu_seconds();
    JOB_CREATE(job, ShaderModule, SHADER_MODULE, &module, &info.module);
    job->compile_seconds += cpu_seconds() - start;
    return info;
}

VkPipeline pipeline_create(Job *job, const VkComputePipelineCreateInfo *compute,
                           const VkGraphicsPipelineCreateInfo *graphics) {
    // An empty cache of our own keeps a driver from using its default one.
    const VkPipelineCacheCreateInfo empty = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    VkPipelineCache cache;
    JOB_CREATE(job, PipelineCache, PIPELINE_CACHE, &empty, &cache);
    VkPipeline pipeline;
    const double start = cpu_seconds();
    if (compute)
        job_check(
            job,
            job->vk->CreateComputePipelines(job->handle, cache, 1, compute, nullptr, &pipeline),
            "vkCreateComputePipelines");
    else
        job_check(
            job,
            job->vk->CreateGraphicsPipelines(job->handle, cache, 1, graphics, nullptr, &pipeline),
            "vkCreateGraphicsPipelines");
    job->compile_seconds += cpu_seconds() - start;
    job_own(job, VK_OBJECT_TYPE_PIPELINE, pipeline);
    return pipeline;
}

VkPipeline pipeline_obtain(Job *job, const VkComputePipelineCreateInfo *compute,
                           const VkGraphicsPipelineCreateInfo *graphics) {
    if (!job->options->may_reuse || job->options->compile_only)
        return pipeline_create(job, compute, graphics);
    KeptPipeline *kept = job->device->kept;
    uint32_t found = 0;
    while (found < KEPT_PIPELINES - 1 && !XXH128_isEqual(kept[found].key, job->key))
        found++;
    if (!XXH128_isEqual(kept[found].key, job->key)) {
        device_drop_pipeline(job->device, &kept[found]);
        const VkPipeline pipeline = pipeline_create(job, compute, graphics);
        // So far the job owns only what the pipeline was made from.
        const size_t size = job->owned.count * sizeof(Owned);
        Owned *objects = malloc(size);
        if (!objects)
            return pipeline;
        memcpy(objects, job->owned.items, size);
        kept[found] = (KeptPipeline){job->key, pipeline, objects, job->owned.count};
        job->owned.count = 0;
    }
    const KeptPipeline latest = kept[found];
    memmove(kept + 1, kept, found * sizeof *kept);
    kept[0] = latest;
    return latest.pipeline;
}
