// What a lane starts with, and what becomes of its outputs.
#include "backends/reference/instructions/instructions.h"
#include "core/record.h"

// No bound is promised for interpolation. Drivers evaluate a plane at the pixel's position in the
// framebuffer, so the error is taken to be this many roundings of the largest term of that.
#define INTERPOLATION_ROUNDINGS 8

INLINE uint32_t record_of(const Wave *wave, uint32_t resource, uint64_t lane) {
    const Resource *const records = &wave->machine->test_case->resources.items[resource];
    return records->lane_offset + wave->numbers[lane] * records->lane_stride;
}

Column *wave_interpolated(const Wave *wave, const Column *exact) {
    const FloatRules *const rules = wave_move_rules(wave, exact->scalar);
    const double precision = rules->epsilon * (rules->half ? 1 : INTERPOLATION_ROUNDINGS);
    Column *const column = column_new_bounded(wave->pool, exact->scalar);
    column->inexact = ALL_LANES;
    for (uint32_t first = 0; first < wave->pool->extent; first += 4) {
        const double *const quad = &exact->nominal.real[first];
        uint32_t x, y;
        step_lane_pixel(wave->machine->step, wave->numbers[first], &x, &y);
        const double size =
            fabs(quad[0]) + fabs(quad[1] - quad[0]) * (x + 4) + fabs(quad[2] - quad[0]) * (y + 4);
        const double error = size > 0 ? size * precision + rules->tiny : 0;
        const bool is_finite = size + error < rules->huge && isfinite(quad[3]);
        const Cause cause = !is_finite  ? LOOSE(INTERPOLATED) | wave->pool->here
                            : error > 0 ? RANGE(INTERPOLATED) | CAUSE_OWN | wave->pool->here
                                        : CAUSE_EITHER_ZERO;
        for (uint32_t i = 0; i < 4; i++)
            real_store(column, column->bounds, first + i,
                       (Real){quad[i], quad[i] - error, quad[i] + error, cause});
    }
    return column;
}

// A denormal "input into a shader" may be flushed, and a fragment's inputs never need keep NaN,
// infinity or the sign of zero.
static Column *as_received(const Wave *wave, Column *exact) {
    const EntryPoint *const entry = wave->program->entry;
    FloatEnvironment environment = wave_move_rules(wave, exact->scalar)->environment;
    if (!(entry->float_modes[exact->scalar - SCALAR_F16] & FLOAT_DENORM_PRESERVE))
        environment.denormals = DENORMALS_MAY_FLUSH;
    if (entry->stage == STAGE_FRAGMENT) {
        environment.specials = SPECIALS_POISON;
        environment.keeps_zero = false;
    }
    return reals_admit((Floats){wave->pool, float_rules(wave->pool, environment)}, exact);
}

static void load_input(Wave *wave, const Layout *layout, uint32_t offset, bool flat,
                       Column **cells) {
    const Type *const type = layout->type;
    if (type_is_composite(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            load_input(wave, layout_child(layout, i),
                       offset + (uint32_t)layout_child_offset(layout, i),
                       flat || (type->kind == TYPE_STRUCT && (type->members[i].flags & ID_FLAT)),
                       cells + type_child_first_leaf(type, i));
        return;
    }
    const uint32_t inputs = wave->machine->step->inputs;
    const uint8_t *const data = wave->machine->storages[inputs].data + offset;
    Column *column = column_new(wave->pool, type->scalar);
    memset(&column->nominal, 0, sizeof column->nominal);
    FOR_LANES (lane, wave->present)
        column->nominal.bits[lane] =
            scalar_load(type->scalar, data + record_of(wave, inputs, lane));
    if (scalar_is_float(type->scalar)) {
        column = words_to_reals(wave->pool, type->scalar, column);
        column = flat ? as_received(wave, column) : wave_interpolated(wave, column);
    }
    column_assign(wave->pool, cells, column);
}

// A quad with no covered pixel does not run at all.
static void find_helpers(Wave *wave) {
    const uint32_t inputs = wave->machine->step->inputs;
    const uint8_t *const data = wave->machine->storages[inputs].data + RECORD_COVERED;
    FOR_LANES (lane, wave->present)
        wave->helpers |=
            lanes_if(!scalar_load(SCALAR_U32, data + record_of(wave, inputs, lane)), lane);
    wave->absent = wave->present & ~lanes_whole_quads(wave->present & ~wave->helpers);
    wave->present &= ~wave->absent;
}

void wave_load_inputs(Wave *wave) {
    const Program *const program = wave->program;
    const Module *const module = program->module;
    const bool is_fragment = program->entry->stage == STAGE_FRAGMENT;
    if (is_fragment)
        find_helpers(wave);
    wave->pool->active = wave->active = wave->real = wave->present;
    memset(wave->output_stores, 0xff, program->output_count * sizeof *wave->output_stores);
    for (uint32_t i = 0; i < program->entry->variables.count; i++) {
        const Variable *const variable = program->entry->variables.items[i];
        if (program->values[variable->id].cell == NONE)
            continue;
        Column **const cells = &wave->slots[program->values[variable->id].cell];
        wave_begin_instruction(wave, module->ids[variable->id].definition);
        if (variable->kind == VARIABLE_BUILTIN_INPUT)
            wave_load_builtin(wave, variable, cells);
        else if (variable->kind == VARIABLE_INPUT)
            load_input(wave, variable->layout, variable->record_offset,
                       !is_fragment || (module->ids[variable->id].flags & ID_FLAT), cells);
        else
            interpret_variable(wave, nullptr);
        pool_sweep(wave->pool);
    }
}

INLINE void write_output(const Wave *wave, uint64_t lane, uint32_t offset, Scalar scalar,
                         Value word, uint32_t store) {
    Machine *const machine = wave->machine;
    const uint32_t outputs = machine->step->outputs;
    storage_write(machine->arena, &machine->storages[outputs],
                  record_of(wave, outputs, lane) + offset, scalar, word,
                  (Writer){wave->numbers[lane], store, machine->step->shader});
}

// Which lanes' outputs reach their records: by the nominal values, and of which that is in doubt.
typedef struct {
    Lanes kept, doubtful;
} Fate;

static void store_output(Wave *wave, const Layout *layout, uint32_t offset, uint32_t cell,
                         Fate fate, bool initialised) {
    const Type *const type = layout->type;
    if (type_is_composite(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            store_output(wave, layout_child(layout, i),
                         offset + (uint32_t)layout_child_offset(layout, i),
                         cell + type_child_first_leaf(type, i), fate, initialised);
        return;
    }
    Column *words = wave->slots[cell];
    if (scalar_is_float(type->scalar))
        words = words_from_reals(wave->pool, wave_move_rules(wave, type->scalar), words);
    words = column_worsened(wave->pool, words, fate.doubtful,
                            LOOSE(UNDECIDED_BRANCH) | wave->pool->here);
    FOR_LANES (lane, fate.kept | fate.doubtful)
        if (initialised || wave->output_stores[cell][lane] != NONE)
            write_output(wave, lane, offset, type->scalar, column_get(words, lane),
                         wave->output_stores[cell][lane]);
}

static Fate fragment_fate(const Wave *wave) {
    const Program *const program = wave->program;
    const Lanes certainly_dropped =
        (wave->killed & ~wave->maybe_killed) | (wave->helpers & ~wave->maybe_helpers);
    Fate fate = {wave->present & ~wave->killed & ~wave->helpers,
                 (wave->maybe_killed | wave->maybe_helpers) & ~certainly_dropped};
    for (uint32_t i = 0; i < program->entry->variables.count; i++) {
        const Variable *const variable = program->entry->variables.items[i];
        if (variable->kind != VARIABLE_OUTPUT || variable->builtin != SpvBuiltInSampleMask)
            continue;
        const Column *const mask = wave->slots[program->values[variable->id].cell];
        const bool is_written = program->written[program->module->ids[variable->id].index];
        fate.doubtful |= is_written || variable->initialiser ? mask->inexact & fate.kept : 0;
        FOR_LANES (lane, fate.kept)
            if (!(mask->nominal.bits[lane] & 1) &&
                (variable->initialiser ||
                 wave->output_stores[program->values[variable->id].cell][lane] != NONE))
                fate.kept &= ~lanes_only(lane);
    }
    return fate;
}

void wave_store_outputs(Wave *wave) {
    const Program *const program = wave->program;
    if (program->entry->stage == STAGE_COMPUTE)
        return;
    Fate fate = {wave->present, 0};
    wave_begin_instruction(wave, program->entry->declaration);
    if (program->entry->stage == STAGE_FRAGMENT) {
        fate = fragment_fate(wave);
        FOR_LANES (lane, wave->present | wave->absent) {
            const Cause doubt = LOOSE(UNDECIDED_BRANCH) | wave->pool->here;
            write_output(wave, lane, RECORD_COVERED, SCALAR_U32,
                         value_of_bits(lanes_have(fate.kept, lane),
                                       lanes_have(fate.doubtful, lane) ? doubt : 0),
                         NONE);
        }
    }
    wave->pool->active = wave->present;
    for (uint32_t i = 0; i < program->entry->variables.count; i++) {
        const Variable *const variable = program->entry->variables.items[i];
        if (variable->kind != VARIABLE_OUTPUT)
            continue;
        wave_begin_instruction(wave, program->module->ids[variable->id].definition);
        store_output(wave, variable->layout, variable->record_offset,
                     program->values[variable->id].cell, fate, variable->initialiser != 0);
        pool_sweep(wave->pool);
    }
}
