// The state of a run. A step's lanes run a wave at a time, or a workgroup's waves in turn from
// barrier to barrier; a wave runs each instruction once for all of its lanes that are there.
#pragma once

#include "backends/reference/machine/program.h"
#include "backends/reference/machine/storage.h"

// A pointer to shared memory is the number of a region, times 2^32, plus a byte offset. Region
// r + 1 is the whole of resource r, so a device address or the place of a texel is such a pointer.
typedef struct {
    Storage *storage; // null if nothing is there
    uint32_t base, size;
    // A wave may hold several small workgroups, whose variables are this far apart. Otherwise 0.
    uint32_t workgroup_stride;
    uint64_t handle; // what loading an image or sampler variable gives
} Region;

// Either resource may be NONE.
INLINE uint64_t handle_of(uint32_t image, uint32_t sampler) {
    return (uint64_t)(sampler + 1) << 32 | (uint32_t)(image + 1);
}

INLINE uint32_t handle_image(uint64_t handle) {
    return (uint32_t)handle - 1;
}

INLINE uint32_t handle_sampler(uint64_t handle) {
    return (uint32_t)(handle >> 32) - 1;
}

typedef struct {
    uint32_t first, count;
} Regions;

typedef struct Contention Contention;

typedef struct {
    Arena *arena;
    const Case *test_case;
    const ReferenceOptions *options;
    Prediction *prediction;
    Bailout *bailout;
    Pool pool;
    Storage *storages;   // one for each resource
    uint32_t clock;      // advances at each step and barrier
    bool endless;        // a lane ran out of steps, so nothing more is run
    uint64_t work_limit; // for Pool.work, at which the batch being run is endless
    Contention *contention;

    // The step being run.
    const Step *step;
    uint32_t step_index, step_start; // the clock when it began
    const Program *program;
    uint32_t lane_count;
    uint32_t workgroup_size; // 1 outside compute
    uint32_t subgroup_size;
    bool knows_subgroups; // that each is an aligned run of a workgroup's lanes
    LIST(Region) regions;
    Regions *variable_regions;    // for each of the module's variables: one for each descriptor
    Column **results;             // where an action puts the leaves of its result
    Column **staged;              // as many again, for a value on its way to memory
    LIST(Column **) spare_states; // for Waiting.state
} Machine;

// Region 0 is empty.
INLINE const Region *region_of(const Machine *machine, uint64_t pointer) {
    const uint64_t index = pointer >> 32;
    return &machine->regions.items[index < machine->regions.count ? index : 0];
}

// The lanes that have branched to a segment and not yet run it.
typedef struct {
    Lanes lanes;
    Lanes real;     // those whose nominal values brought them here
    Lanes saved;    // those that have another copy elsewhere, and so keep their state here
    Column **state; // Program.state_count slots, or null
} Waiting;

typedef enum { FENCE_BUFFERS, FENCE_WORKGROUP_MEMORY, FENCE_COUNT } Fence;

struct Wave {
    Machine *machine;
    const Program *program;
    Pool *pool;
    Column **slots;
    Waiting *waiting;                      // for each segment
    uint64_t *pending;                     // a bit for each segment with lanes waiting
    uint32_t *callers;                     // for each function: the segment that called it
    uint32_t (*output_stores)[WAVE_LANES]; // for each output slot: the last store to it, or NONE
    uint32_t **occurrences;                // for the trace: by instruction and lane

    // Everything from here on starts at zero in each batch.
    const Instruction *instruction; // being run
    uint32_t barrier;               // the segment whose barrier it waits at, or NONE
    Lanes present;
    Lanes absent; // pixels of quads that are not covered at all
    Lanes active;
    // A lane whose branch is undecided takes both sides. Until its copies meet again it is forked:
    // only one copy is real, and whatever any of them does to shared memory only may happen.
    Lanes real; // of the active ones
    Lanes forked;
    Lanes helpers, maybe_helpers;
    Lanes killed, maybe_killed;
    Lanes faulted, doomed; // the second have certainly done something undefined
    Lanes scattered; // which others of its subgroup run with the lane depends on the implementation

    uint32_t first_workgroup;
    uint32_t numbers[WAVE_LANES];   // of each lane within the step
    uint8_t workgroups[WAVE_LANES]; // which of the wave's workgroups it is in
    uint32_t copies[WAVE_LANES];    // beyond the first
    uint32_t faults[WAVE_LANES];    // of a lane that has one: where it is in Prediction.faults
    // The clock at the last barrier, of subgroup and of workgroup scope, that ordered each memory.
    uint32_t fences[2][FENCE_COUNT][WAVE_LANES];
    Lanes fenced[FENCE_COUNT]; // a memory barrier came since the last OpControlBarrier

    uint64_t steps[WAVE_LANES];
    uint64_t unshared_steps; // run by `stepping`, and not yet added to `steps`
    Lanes stepping;
    uint64_t all_steps, unreal_steps; // of the wave as a whole
};

// The lanes that may not really be here.
INLINE Lanes wave_doubtful(const Wave *wave) {
    return wave->forked | wave->maybe_killed;
}

INLINE Column **wave_value(const Wave *wave, Id id) {
    return &wave->slots[wave->program->values[id].slot];
}

// The leaves of an operand of the instruction being run.
INLINE Column **wave_operand(const Wave *wave, uint32_t operand) {
    return wave_value(wave, wave->instruction->operands[operand]);
}

INLINE const Type *wave_operand_type(const Wave *wave, uint32_t operand) {
    return wave->program->module->ids[wave->instruction->operands[operand]].type;
}

INLINE const Type *wave_result_type(const Wave *wave) {
    return wave->program->module->ids[wave->instruction->result].type;
}

INLINE Floats wave_floats(const Wave *wave, const Action *action) {
    return (Floats){wave->pool, action->rules};
}

INLINE const FloatRules *wave_move_rules(const Wave *wave, Scalar scalar) {
    return wave->program->moves[scalar - SCALAR_F16];
}

// A value of which nothing is known, because of the instruction being run.
INLINE Column *wave_unknown(const Wave *wave, Scalar scalar, Cause cause) {
    return column_of(wave->pool, scalar, value_of_bits(0, cause | wave->pool->here));
}

INLINE void wave_begin_instruction(Wave *wave, const Instruction *instruction) {
    wave->instruction = instruction;
    wave->pool->here = cause_at(module_index_of(wave->program->module, instruction));
}

// step.c
void machine_run_step(Machine *machine);

// stage.c: inputs and outputs.
void wave_load_inputs(Wave *wave);
void wave_store_outputs(Wave *wave);
// builtins.c
void wave_load_builtin(Wave *wave, const Variable *variable, Column **cells);
// What a driver may make of an input that is on a plane through the quad's four values.
Column *wave_interpolated(const Wave *wave, const Column *exact);

// control.c
void wave_start(Wave *wave);
// Runs until every lane has finished, or waits at a barrier.
void wave_run(Wave *wave);
// action.c
void wave_run_actions(Wave *wave, uint32_t first, uint32_t count);
// Undefined behaviour at the instruction being run. The lanes run on with whatever values they
// have.
void wave_fault(Wave *wave, Lanes lanes, Reason reason, bool certain);
// Cuts the leaves of a value to what RelaxedPrecision promises: all, or its relaxed members.
void wave_relax(Wave *wave, const Type *type, Column **leaves, bool all);

// fork.c
void wave_add_copies(Wave *wave, Lanes lanes);
void wave_remove_copies(Wave *wave, Lanes lanes);
// `lanes` join the waiting ones with the state that they have now, and later get it back.
void wave_save_state(Wave *wave, Waiting *waiting, Lanes lanes);
void wave_restore_state(Wave *wave, Waiting *waiting);
// Gives up on every copy that is not real, and faults its lane.
void wave_abandon_copies(Wave *wave);

// trace.c
void wave_trace(Wave *wave, const Instruction *instruction, Column **leaves);

// shared.c: accesses to shared memory, checked for bounds and races. Each takes the active lanes.
typedef struct {
    Storage *storage;
    uint32_t offset;
} Place;

// Faults and gives false if the `size` bytes at the pointer are not all in its region.
bool wave_place(Wave *wave, uint64_t lane, uint64_t pointer, uint32_t size, Place *place);
// The lanes whose pointer is exact. The others fault, if they might be out of bounds or `writes`.
Lanes wave_check_pointers(Wave *wave, const Column *pointers, bool writes);
Column *wave_load_word(Wave *wave, const Column *pointers, uint32_t offset, Scalar scalar);
// `scalar` says what the words are the bits of.
void wave_store_word(Wave *wave, const Column *pointers, uint32_t offset, Scalar scalar,
                     const Column *words);
// Stores for one lane, or only maybe does if it is forked. The first also looks for a race.
void wave_store_lane(Wave *wave, uint64_t lane, Place place, Scalar scalar, Value word);
void wave_write(Wave *wave, uint64_t lane, Place place, Scalar scalar, Value word);

// race.c
// Whether no other lane made any of `earlier` in this step.
INLINE bool wave_is_alone(const Wave *wave, uint64_t lane, Accesses earlier) {
    return earlier.time < wave->machine->step_start ||
           (earlier.lane == wave->numbers[lane] && earlier.spread == SAME_LANE);
}

// Whether everything in `earlier` happens before what the lane does now.
bool wave_is_ordered(const Wave *wave, uint64_t lane, const Storage *storage, Accesses earlier);
// Both record the access, and fault on a race. `atomic` is an AtomicClass, or 0. The first gives
// whether what it reads is stable.
bool wave_note_read(Wave *wave, uint64_t lane, Place place, uint32_t size, uint32_t atomic);
// A race with a write of the same value is none. Gives whether an earlier write is unordered.
bool wave_note_write(Wave *wave, uint64_t lane, Place place, uint32_t size, uint32_t atomic,
                     bool same_value);
// OpControlBarrier. Gives whether it is of workgroup scope, so that the wave must wait.
bool wave_barrier(Wave *wave);
// Notes which memories the Memory Semantics in an operand cover, for the next OpControlBarrier.
void wave_fence(Wave *wave, uint32_t semantics_operand);
// What the lanes do from now on comes after what others within the scope did to those memories.
void wave_pass_barrier(Wave *wave, Lanes lanes, Distance scope, const bool fences[FENCE_COUNT]);
