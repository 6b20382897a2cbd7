// With barriers, each vector of a workgroup has a frame of its own, and they take turns to run to
// the next one. Without, one frame serves them all.
#include "backends/jit/runtime/schedule.h"

#include "backends/jit/runtime/processor.h"
#include "core/system.h"

enum {
    SPARE_STEPS = 1 << 12,
    WORK_BETWEEN_CLOCKS = 1 << 14, // vectors and rounds of loops
    MAX_FRAMES_BYTES = 1 << 29,
};

typedef struct {
    const Program *program;
    uint8_t *memory, *frames;
    size_t frame_stride;
    int32_t *resume; // for each frame
    uint32_t vector_count;
    int64_t fuel, work;
    Error *error;
} Scheduler;

static bool run_vector(Scheduler *scheduler, Frame *frame, int32_t *resume) {
    const Program *program = scheduler->program;
    const int64_t fuel_before = frame->fuel;
    *resume = processor_call(program->set, program->code + *resume, frame, scheduler->memory,
                             program->compiled.literals);
    if (*resume == CODE_OUT_OF_FUEL)
        return fail(scheduler->error, ERROR_TIMEOUT,
                    "the shader's loops went round over %lld times", (long long)scheduler->fuel);
    scheduler->work += 1 + fuel_before - frame->fuel;
    if (scheduler->work < WORK_BETWEEN_CLOCKS)
        return true;
    scheduler->work = 0;
    return program->deadline == 0 || clock_seconds() < program->deadline ||
           fail(scheduler->error, ERROR_TIMEOUT, "the shader ran out of time");
}

static bool run_workgroup(Scheduler *scheduler, const uint32_t id[3]) {
    bool waiting = false;
    for (uint32_t vector = 0; vector < scheduler->vector_count; vector++) {
        Frame *frame = (Frame *)(scheduler->frames + vector * scheduler->frame_stride);
        int32_t *resume = &scheduler->resume[scheduler->frame_stride ? vector : 0];
        frame->fuel = scheduler->fuel;
        memcpy(frame->workgroup, id, sizeof frame->workgroup);
        frame->first_lane = vector * scheduler->program->compiled.lanes;
        if (!run_vector(scheduler, frame, resume))
            return false;
        waiting |= *resume != CODE_FINISHED;
    }
    while (waiting) {
        waiting = false;
        for (uint32_t vector = 0; vector < scheduler->vector_count; vector++) {
            Frame *frame = (Frame *)(scheduler->frames + vector * scheduler->frame_stride);
            int32_t *resume = &scheduler->resume[vector];
            if (*resume != CODE_FINISHED && !run_vector(scheduler, frame, resume))
                return false;
            waiting |= *resume != CODE_FINISHED;
        }
    }
    return true;
}

static bool initialises_workgroup_memory(const EntryPoint *entry) {
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_WORKGROUP &&
            entry->variables.items[i]->initialiser)
            return true;
    return false;
}

bool schedule_step(Arena *arena, const Program *program, const Case *test_case, const Step *step,
                   const Space *space, Error *error) {
    const EntryPoint *entry = test_case->shaders.items[step->shader].entry_point;
    const bool is_compute = entry->stage == STAGE_COMPUTE;
    const uint32_t *size = entry->local_size;
    const uint32_t lanes =
        is_compute ? size[0] * size[1] * size[2] : step_lane_count(test_case, step);
    const uint32_t vector_count = (lanes + program->compiled.lanes - 1) / program->compiled.lanes;
    const bool waits = is_compute && op_set_has(&entry->ops, OP_ControlBarrier);
    const uint32_t frame_count = waits ? vector_count : 1;
    const size_t frame_size = (program->compiled.frame_size + 63) / 64 * 64;
    if (frame_count * frame_size > MAX_FRAMES_BYTES)
        return fail(error, ERROR_UNSUPPORTED,
                    "a workgroup's private variables come to more than the JIT's limit of %d MiB",
                    MAX_FRAMES_BYTES >> 20);
    // Each round of a loop is at least one step of some lane, and the lanes may all loop apart.
    Scheduler scheduler = {
        .program = program,
        .memory = space->bytes,
        .frames = arena_alloc_raw(arena, frame_count * frame_size),
        .frame_stride = waits ? frame_size : 0,
        .resume = NEW_ARRAY(arena, int32_t, frame_count),
        .vector_count = vector_count,
        .fuel = (int64_t)((program->lane_steps + SPARE_STEPS) * program->compiled.lanes),
        .error = error};
    memset(scheduler.frames, 0, frame_count * frame_size);
    for (uint32_t i = 0; i < frame_count; i++)
        ((Frame *)(scheduler.frames + i * frame_size))->help = jit_help;

    const uint32_t *count = is_compute ? step->extent : (const uint32_t[]){1, 1, 1};
    const bool clears = initialises_workgroup_memory(entry);
    for (uint32_t z = 0; z < count[2]; z++)
        for (uint32_t y = 0; y < count[1]; y++)
            for (uint32_t x = 0; x < count[0]; x++) {
                if (clears)
                    memset(space->bytes + space->workgroup_start, 0, space->workgroup_size);
                if (!run_workgroup(&scheduler, (const uint32_t[]){x, y, z}))
                    return false;
            }
    return true;
}
