// Runs a case's steps in order. The reference has three layers:
//   values/        allowed sets, for 64 lanes at a time, and the arithmetic of ranges
//   machine/       decoding, control flow, memory, races, and a stage's inputs and outputs
//   instructions/  what each instruction computes, with its precision rule
#include "backends/reference/image.h"
#include "backends/reference/instructions/instructions.h"

static void transfer(Machine *machine) {
    const Step *const step = machine->step;
    memory_transfer(machine->test_case, step, machine->prediction->memory);
    if (step->kind == STEP_COPY)
        storage_copy(machine->arena, &machine->storages[step->target], step->target_offset,
                     &machine->storages[step->source], step->source_offset, step->size);
    else
        machine_resolve(machine);
}

static void begin(Machine *machine) {
    Arena *const arena = machine->arena;
    const Case *const test_case = machine->test_case;
    Prediction *const prediction = machine->prediction;
    *prediction = (Prediction){.memory = memory_create(arena, test_case),
                               .blocks_run = NEW_ARRAY(arena, uint8_t *, test_case->shaders.count)};
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        prediction->blocks_run[i] =
            arena_alloc(arena, test_case->shaders.items[i].module->blocks.count);
    machine->storages = NEW_ARRAY(arena, Storage, test_case->resources.count);
    for (uint32_t i = 0; i < test_case->resources.count; i++) {
        const Resource *const resource = &test_case->resources.items[i];
        machine->storages[i] =
            (Storage){.data = prediction->memory[i].data,
                      .size = (uint32_t)resource->data.size,
                      .page_shift = resource->kind == RESOURCE_OUTPUTS ? SPARSE_PAGE_SHIFT
                                                                       : DENSE_PAGE_SHIFT};
    }
}

static void run_steps(Machine *machine, const Program **programs) {
    const Case *const test_case = machine->test_case;
    begin(machine);
    for (uint32_t i = 0; i < test_case->steps.count && !machine->endless; i++) {
        const Step *const step = &test_case->steps.items[i];
        machine->step = step;
        machine->step_index = i;
        machine->step_start = ++machine->clock;
        if (step->kind != STEP_RUN) {
            transfer(machine);
            continue;
        }
        const Shader *const shader = &test_case->shaders.items[step->shader];
        if (!programs[step->shader])
            programs[step->shader] = program_decode(&machine->pool, shader, machine->options);
        machine->program = programs[step->shader];
        if (step->outputs != NONE)
            storage_forget(&machine->storages[step->outputs]);
        machine_run_step(machine);
    }
}

bool reference_run(Arena *arena, const Case *test_case, const ReferenceOptions *options,
                   Prediction *prediction, Error *error) {
    Bailout bailout = {.error = error};
    if (setjmp(bailout.jump))
        return false;
    Machine machine = {.arena = arena,
                       .test_case = test_case,
                       .options = options,
                       .prediction = prediction,
                       .bailout = &bailout,
                       .pool = {.arena = arena, .bailout = &bailout}};
    const Program **const programs = NEW_ARRAY(arena, const Program *, test_case->shaders.count);
    do
        run_steps(&machine, programs);
    while (!machine.endless && atomics_need_another_run(&machine));
    prediction->cells = NEW_ARRAY(arena, Cells, test_case->resources.count);
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        prediction->cells[i] = storage_cells(arena, &machine.storages[i]);
    return true;
}
