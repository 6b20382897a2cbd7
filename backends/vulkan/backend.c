// Runs cases on a Vulkan driver, one job for each dispatch or draw (job.h).
#include "backends/vulkan/job.h"

typedef struct {
    Backend base;
    Device device;
} VulkanBackend;

static bool run_job(Job *job) {
    if (setjmp(job->bailout.jump))
        return false;
    switch (job->shader->stage) {
    case STAGE_COMPUTE: run_compute(job); break;
    case STAGE_VERTEX: run_vertices(job); break;
    default: run_fragments(job); break;
    }
    return true;
}

static bool run_step(Device *device, Arena *arena, const Case *test_case, const Step *step,
                     const RunOptions *options, Observation *observation, Error *error) {
    if (step->kind != STEP_RUN) {
        if (observation->memory)
            memory_transfer(test_case, step, observation->memory);
        return true;
    }
    Job job = {
        .arena = arena,
        .device = device,
        .vk = &device->vk,
        .handle = device->handle,
        .options = options,
        .test_case = test_case,
        .step = step,
        .shader = without_idle_capabilities(arena, device, &test_case->shaders.items[step->shader]),
        .memory = observation->memory,
        .resources = NEW_ARRAY(arena, DeviceResource, test_case->resources.count),
        .bailout = {.error = error},
    };
    if (!device_supports(device, job.shader, error))
        return false;
    const bool ran = step_lane_count(test_case, step) == 0 || run_job(&job);
    job_destroy(&job);
    observation->compile_seconds += job.compile_seconds;
    observation->run_seconds += job.run_seconds;
    return ran;
}

static bool run(Backend *backend, Arena *arena, const Case *test_case, const RunOptions *options,
                Observation *observation, Error *error) {
    Device *device = &((VulkanBackend *)backend)->device;
    if (device->lost)
        return fail(error, ERROR_INPUT, "an earlier case lost the device");
    if (!device->has_hardware && !options->compile_only)
        return fail(error, ERROR_INPUT,
                    "under RADV_FORCE_FAMILY the device runs nothing; add --compile-only");
    *observation =
        (Observation){.memory = options->compile_only ? nullptr : memory_create(arena, test_case)};
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        if (!run_step(device, arena, test_case, &test_case->steps.items[i], options, observation,
                      error))
            return false;
    return true;
}

static void close_backend(Backend *backend) {
    device_close(&((VulkanBackend *)backend)->device);
}

static Backend *open_backend(Arena *arena, const char *argument, Error *error) {
    VulkanBackend *backend = NEW(arena, VulkanBackend);
    if (!device_open(arena, argument, &backend->device, error))
        return nullptr;
    backend->base = (Backend){
        .name = device_name(arena, &backend->device.properties.core.properties),
        .version = device_version(arena, &backend->device),
        .profile = backend->device.profile,
        .run = run,
        .close = close_backend,
    };
    return &backend->base;
}

const BackendKind backend_kind_vulkan = {
    .name = "vulkan", .foreign = true, .open = open_backend, .list = instance_list};
