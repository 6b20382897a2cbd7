// Runs one dispatch or draw: binds its memory, and takes its lanes through in batches. A batch is
// one wave, which may hold several small workgroups, or the waves of one large workgroup.
#include "backends/reference/instructions/instructions.h"

// An instruction may be one addition or a copy of a large array, so counting them does not bound
// the time. These do: a few seconds for one batch, and about a minute for a case.
#define BATCH_WORK_LIMIT (UINT64_C(1) << 27)
#define CASE_WORK_LIMIT (UINT64_C(1) << 32)

typedef struct {
    Wave *waves;
    uint32_t wave_count;
    uint32_t stride;     // the lanes from one workgroup of a wave to the next
    uint32_t workgroups; // in a full batch
    LIST(Storage *) workgroup_memory;
} Batch;

static void add_region(Machine *machine, Region region) {
    LIST_PUSH(machine->arena, &machine->regions, region);
}

static void bind_descriptors(Machine *machine, const Variable *variable, bool written) {
    for (uint32_t i = 0; i < variable->descriptor_count || !variable->descriptor_count; i++) {
        const Binding *const binding =
            step_binding(machine->step, variable->set, variable->binding, i);
        if (!binding)
            break;
        if (variable->kind == VARIABLE_HANDLE) {
            add_region(machine, (Region){.handle = handle_of(binding->resource, binding->sampler)});
            continue;
        }
        Storage *const storage = &machine->storages[binding->resource];
        storage->watched |= written;
        add_region(machine, (Region){.storage = storage,
                                     .base = binding->offset,
                                     .size = binding_size(machine->test_case, binding)});
    }
}

static Storage *add_workgroup_memory(Machine *machine, Batch *batch, const Variable *variable,
                                     uint32_t stride) {
    const Module *const module = machine->program->module;
    Storage *const storage = NEW(machine->arena, Storage);
    const uint32_t declaration = module_index_of(module, module->ids[variable->id].definition);
    *storage = (Storage){
        .data = arena_alloc(machine->arena, (size_t)stride * batch->workgroups + MEMORY_SLACK),
        .size = stride * batch->workgroups,
        .page_shift = DENSE_PAGE_SHIFT,
        .watched = true,
        .is_workgroup = true,
        .unwritten = variable->initialiser ? 0 : POISON(UNINITIALISED) | cause_at(declaration)};
    LIST_PUSH(machine->arena, &batch->workgroup_memory, storage);
    return storage;
}

// Workgroup variables that are blocks all begin at the same address.
static void bind_workgroup_variable(Machine *machine, Batch *batch, const Variable *variable) {
    const EntryPoint *const entry = machine->program->entry;
    const bool aliases = machine->program->has_workgroup_blocks;
    uint32_t size = variable->layout->size;
    for (uint32_t i = 0; aliases && i < entry->variables.count; i++)
        if (entry->variables.items[i]->kind == VARIABLE_WORKGROUP)
            size = MAX(size, entry->variables.items[i]->layout->size);
    const uint32_t stride = (size + 7) / 8 * 8;
    Storage *const storage = aliases && batch->workgroup_memory.count
                                 ? batch->workgroup_memory.items[0]
                                 : add_workgroup_memory(machine, batch, variable, stride);
    add_region(
        machine,
        (Region){.storage = storage, .size = variable->layout->size, .workgroup_stride = stride});
}

static void bind(Machine *machine, Batch *batch) {
    const Program *const program = machine->program;
    const Case *const test_case = machine->test_case;
    machine->regions.count = 0;
    add_region(machine, (Region){});
    for (uint32_t i = 0; i < test_case->resources.count; i++) {
        Storage *const storage = &machine->storages[i];
        storage->watched = program->writes_anywhere && i != machine->step->push_constants;
        add_region(machine, (Region){.storage = storage, .size = storage->size});
    }
    machine->variable_regions =
        NEW_ARRAY(machine->arena, Regions, program->module->variables.count);
    for (uint32_t i = 0; i < program->entry->variables.count; i++) {
        const Variable *const variable = program->entry->variables.items[i];
        const uint32_t index = program->module->ids[variable->id].index;
        const uint32_t first = machine->regions.count;
        if (variable->kind == VARIABLE_WORKGROUP)
            bind_workgroup_variable(machine, batch, variable);
        else if (variable->kind == VARIABLE_PUSH_CONSTANTS)
            add_region(machine, machine->regions.items[machine->step->push_constants + 1]);
        else if (program->values[variable->id].cell == NONE)
            bind_descriptors(machine, variable, program->written[index]);
        machine->variable_regions[index] = (Regions){first, machine->regions.count - first};
    }
}

static void create_wave(Machine *machine, Wave *wave) {
    Arena *const arena = machine->arena;
    const Program *const program = machine->program;
    wave->machine = machine;
    wave->program = program;
    wave->pool = &machine->pool;
    wave->slots = NEW_ARRAY(arena, Column *, program->slot_count);
    wave->waiting = NEW_ARRAY(arena, Waiting, program->segments.count);
    wave->pending = NEW_ARRAY(arena, uint64_t, program->segments.count / 64 + 1);
    wave->callers = NEW_ARRAY(arena, uint32_t, program->module->functions.count);
    wave->output_stores =
        arena_alloc_raw(arena, program->output_count * sizeof *wave->output_stores);
    if (machine->options->trace_limit)
        wave->occurrences = NEW_ARRAY(arena, uint32_t *, program->module->instruction_count);
}

static void evaluate_constants(Wave *wave) {
    const Program *const program = wave->program;
    uint32_t **const occurrences = wave->occurrences;
    wave->occurrences = nullptr;
    wave->pool->active = wave->active = wave->real = lanes_below(wave->pool->extent);
    for (uint32_t i = 0; i < program->entry->variables.count; i++) {
        const Id id = program->entry->variables.items[i]->id;
        const Regions regions = wave->machine->variable_regions[program->module->ids[id].index];
        if (program->values[id].cell == NONE)
            column_assign(
                wave->pool, wave_value(wave, id),
                column_of(wave->pool, SCALAR_U64, value_of_bits((uint64_t)regions.first << 32, 0)));
    }
    wave_run_actions(wave, program->first_constant,
                     program->actions.count - program->first_constant);
    wave->occurrences = occurrences;
}

// Which lanes of the step a wave holds.
static void place_lanes(Wave *wave, const Batch *batch, uint32_t first_workgroup) {
    const Machine *const machine = wave->machine;
    const uint32_t size = machine->workgroup_size;
    uint32_t workgroup = 0;
    uint32_t local = (uint32_t)(wave - batch->waves) * WAVE_LANES;
    wave->first_workgroup = first_workgroup;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        wave->numbers[lane] = (first_workgroup + workgroup) * size + local;
        wave->workgroups[lane] = (uint8_t)workgroup;
        wave->present |= lanes_if(workgroup < batch->workgroups && local < size &&
                                      wave->numbers[lane] < machine->lane_count,
                                  lane);
        if (++local == batch->stride) {
            local = 0;
            workgroup++;
        }
    }
}

static void begin_wave(Wave *wave, const Batch *batch, uint32_t first_workgroup) {
    const Program *const program = wave->program;
    const size_t lasting = offsetof(Wave, instruction);
    memset((char *)wave + lasting, 0, sizeof *wave - lasting);
    place_lanes(wave, batch, first_workgroup);
    for (uint32_t i = 0; wave->occurrences && i < program->module->instruction_count; i++)
        if (wave->occurrences[i])
            memset(wave->occurrences[i], 0, WAVE_LANES * sizeof(uint32_t));
    if (first_workgroup == 0)
        evaluate_constants(wave);
    wave_load_inputs(wave);
    if (wave->present)
        wave_start(wave);
}

// Every wave has stopped, at a barrier or at its end. Gives false if all are at their ends.
static bool pass_barrier(Machine *machine, const Batch *batch) {
    uint32_t barrier = NONE;
    bool divergent = false;
    bool fences[FENCE_COUNT] = {false};
    for (uint32_t i = 0; i < batch->wave_count; i++) {
        const Wave *const wave = &batch->waves[i];
        barrier = MIN(barrier, wave->barrier);
        divergent |= wave->barrier != batch->waves[0].barrier;
        for (Fence fence = 0; fence < FENCE_COUNT; fence++)
            fences[fence] |= wave->fenced[fence] != 0;
    }
    if (barrier == NONE)
        return false;
    machine->clock++;
    for (uint32_t i = 0; i < batch->wave_count; i++) {
        Wave *const wave = &batch->waves[i];
        if (wave->barrier == NONE)
            continue;
        if (divergent)
            wave_fault(wave, wave->active, REASON_DIVERGENT_BARRIER, true);
        wave_pass_barrier(wave, wave->active, SAME_WORKGROUP, fences);
    }
    return true;
}

static void run_batch(Machine *machine, const Batch *batch, uint32_t first_workgroup) {
    if (machine->pool.work > CASE_WORK_LIMIT)
        bail(machine->bailout, ERROR_UNSUPPORTED,
             "the invocations together run for longer than the reference allows; try fewer");
    machine->work_limit = machine->pool.work + BATCH_WORK_LIMIT;
    for (uint32_t i = 0; i < batch->workgroup_memory.count; i++) {
        Storage *const storage = batch->workgroup_memory.items[i];
        storage_forget(storage);
        memset(storage->data, 0, storage->size);
    }
    for (uint32_t i = 0; i < batch->wave_count; i++)
        begin_wave(&batch->waves[i], batch, first_workgroup);
    do {
        for (uint32_t i = 0; i < batch->wave_count && !machine->endless; i++)
            wave_run(&batch->waves[i]);
    } while (!machine->endless && pass_barrier(machine, batch));
    for (uint32_t i = 0; i < batch->wave_count; i++)
        wave_store_outputs(&batch->waves[i]);
}

// Subgroups are aligned runs of a wave, and none holds lanes of two workgroups.
static Batch plan_batch(Machine *machine) {
    const uint32_t size = machine->workgroup_size;
    const uint32_t subgroup = machine->subgroup_size;
    const bool aligns =
        machine->program->uses_subgroups && machine->program->entry->stage == STAGE_COMPUTE;
    Batch batch = {.wave_count = (size + WAVE_LANES - 1) / WAVE_LANES,
                   .stride = aligns ? (size + subgroup - 1) / subgroup * subgroup : size};
    batch.workgroups = MAX(MIN(WAVE_LANES / batch.stride, machine->lane_count / size), 1);
    const uint32_t lanes = MIN(batch.workgroups * batch.stride, WAVE_LANES);
    machine->pool.extent = (lanes + VECTOR_LANES - 1) / VECTOR_LANES * VECTOR_LANES;
    batch.waves = NEW_ARRAY(machine->arena, Wave, batch.wave_count);
    return batch;
}

// Vulkan promises no layout. Every driver fills a compute subgroup along x, but some begin a new
// one at each row.
static bool knows_subgroups(const Machine *machine) {
    const uint32_t row = machine->program->entry->local_size[0];
    return machine->program->entry->stage == STAGE_COMPUTE &&
           (row == machine->workgroup_size || row % machine->subgroup_size == 0 ||
            (machine->options->profile->features & FEATURE_LINEAR_SUBGROUPS));
}

void machine_run_step(Machine *machine) {
    const Program *const program = machine->program;
    const uint32_t *const local_size = program->entry->local_size;
    machine->lane_count = step_lane_count(machine->test_case, machine->step);
    machine->workgroup_size = local_size[0] * local_size[1] * local_size[2];
    machine->subgroup_size = machine->options->profile->subgroup_size;
    machine->knows_subgroups = knows_subgroups(machine);
    if (program->uses_subgroups && machine->subgroup_size > WAVE_LANES)
        bail(machine->bailout, ERROR_UNSUPPORTED,
             "subgroups of %u invocations are past the limit of %d", machine->subgroup_size,
             WAVE_LANES);
    machine->results = NEW_ARRAY(machine->arena, Column *, program->widest);
    machine->staged = NEW_ARRAY(machine->arena, Column *, program->widest);
    machine->spare_states.count = 0;
    Batch batch = plan_batch(machine);
    bind(machine, &batch);
    for (uint32_t i = 0; i < batch.wave_count; i++)
        create_wave(machine, &batch.waves[i]);
    const uint32_t workgroups = machine->lane_count / machine->workgroup_size;
    for (uint32_t first = 0; first < workgroups && !machine->endless; first += batch.workgroups)
        run_batch(machine, &batch, first);
    for (uint32_t i = 0; i < batch.wave_count; i++)
        for (uint32_t slot = 0; slot < program->slot_count; slot++)
            column_release(&machine->pool, batch.waves[i].slots[slot]);
}
