// Control flow. Lanes that branch wait at their target, and the wave always runs the first segment
// that has any waiting; Program.segments is in an order that makes them reconverge.
#include "backends/reference/machine/machine.h"
#include "core/limits.h"

enum {
    // What a wave may run for sides of branches that no lane really took.
    UNREAL_STEP_LIMIT = 1 << 15,
    // A lane runs on after a fault, for its nominal results, but is not waited for as long.
    FAULTED_STEP_LIMIT = 1 << 16,
};

static void wait_at(Wave *wave, uint32_t segment, Lanes lanes, Lanes real) {
    Waiting *const waiting = &wave->waiting[segment];
    const Lanes met_again = waiting->lanes & lanes;
    if (lanes & wave->forked)
        wave_save_state(wave, waiting, lanes & wave->forked);
    if (met_again)
        wave_remove_copies(wave, met_again);
    if (waiting->lanes && wave->program->uses_subgroups)
        FOR_LANES (lane, lanes) {
            const Lanes subgroup = lanes_around(lane, wave->machine->subgroup_size);
            wave->scattered |= waiting->lanes & subgroup ? (waiting->lanes | lanes) & subgroup : 0;
        }
    waiting->lanes |= lanes;
    waiting->real |= real;
    wave->pending[segment / 64] |= UINT64_C(1) << (segment % 64);
}

// Gives a phi, or a function's end, the value that some lanes bring to it.
static void bring(Wave *wave, const Waiting *waiting, Id target, Id source, Lanes lanes,
                  Lanes real) {
    const ValueInfo *const value = &wave->program->values[target];
    Column **const leaves = wave_value(wave, source);
    for (uint32_t i = 0; i < value->count; i++) {
        Column **const slot = &wave->slots[value->incoming + i];
        column_blend(wave->pool, slot, leaves[i],
                     waiting->lanes ? lanes & ~waiting->lanes : ALL_LANES);
        if (lanes & waiting->lanes)
            column_blend_maybe(wave->pool, slot, leaves[i], lanes & waiting->lanes, real,
                               REASON_UNDECIDED_BRANCH);
    }
}

static void go_to(Wave *wave, const Segment *from, Id label, Lanes lanes, Lanes real) {
    if (!lanes)
        return;
    const Program *const program = wave->program;
    const uint32_t target = program->block_segments[program->module->ids[label].index];
    const Segment *const segment = &program->segments.items[target];
    for (uint32_t a = 0; a < segment->phi_count; a++) {
        const Instruction *const phi =
            program->actions.items[segment->first_action + a].instruction;
        uint32_t i = 0;
        while (i + 2 < phi->operand_count && phi->operands[i + 1] != from->block->label)
            i += 2;
        bring(wave, &wave->waiting[target], phi->result, phi->operands[i], lanes, real);
    }
    wait_at(wave, target, lanes, real);
}

// The lanes that must take every side which their selector allows. One that has faulted proves
// nothing any more, and just follows its nominal value.
static Lanes undecided_lanes(Wave *wave, const Column *selector) {
    FOR_LANES (lane, selector->inexact & wave->active)
        if (cause_is_undefined(column_cause(selector, lane)))
            wave_fault(wave, lanes_only(lane), REASON_BRANCH_ON_POISON, true);
    return selector->inexact & wave->active & ~wave->faulted;
}

static void branch(Wave *wave, const Segment *segment) {
    const uint32_t *const operands = segment->end->operands;
    const Column *const condition = *wave_operand(wave, 0);
    const Lanes both = undecided_lanes(wave, condition);
    const Lanes is_false = column_lanes_equal(wave->pool, condition, 0) & wave->active;
    const Lanes is_true = wave->active & ~is_false;
    if (both)
        wave_add_copies(wave, both);
    if (is_true && is_false && segment->loop_end != NONE)
        wave->scattered |= wave->active;
    go_to(wave, segment, operands[1], is_true | both, is_true & wave->real);
    go_to(wave, segment, operands[2], is_false | both, is_false & wave->real);
}

static void branch_by_switch(Wave *wave, const Segment *segment) {
    const Module *const module = wave->program->module;
    const Column *const selector = *wave_operand(wave, 0);
    const Scalar scalar = wave_operand_type(wave, 0)->scalar;
    const Lanes undecided = undecided_lanes(wave, selector);
    const uint32_t count = instruction_target_count(module, segment->end);
    uint64_t cases_in_range[WAVE_LANES] = {};
    Lanes unmatched = wave->active;
    Lanes sent = 0;
    for (uint32_t i = 1; i <= count && (unmatched || undecided); i++) {
        const bool is_default = i == count;
        const uint64_t literal = is_default ? 0 : instruction_case_value(module, segment->end, i);
        const Lanes equal =
            unmatched &
            (is_default ? ALL_LANES : column_lanes_equal(wave->pool, selector, literal));
        Lanes lanes = equal;
        FOR_LANES (lane, undecided) {
            const Value range = value_as_range(scalar, column_get(selector, lane));
            const uint64_t span = (range.high.integer - range.low.integer) & scalar_mask(scalar);
            const bool may = is_default
                                 ? cases_in_range[lane] <= span
                                 : ((literal - range.low.integer) & scalar_mask(scalar)) <= span;
            cases_in_range[lane] += may;
            lanes |= lanes_if(may, lane);
        }
        // A lane counts as forked from its first case on, so that every copy keeps its state.
        wave_add_copies(wave, lanes & undecided);
        go_to(wave, segment, instruction_target(module, segment->end, is_default ? 0 : i), lanes,
              equal & wave->real);
        wave->scattered |= sent && lanes ? wave->active : 0;
        sent |= lanes;
        unmatched &= ~equal;
    }
    wave_remove_copies(wave, undecided);
}

static void call(Wave *wave, uint32_t index) {
    const Program *const program = wave->program;
    const Module *const module = program->module;
    const Function *const callee = module_function(module, wave->instruction->operands[0]);
    Column **const leaves = wave->machine->staged;
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        const Id id = callee->parameters[i];
        memcpy(leaves, wave_operand(wave, 1 + i), program->values[id].count * sizeof *leaves);
        if ((module->ids[id].flags & ID_RELAXED) && !wave->machine->options->ignore_relaxed)
            wave_relax(wave, module->ids[id].type, leaves, true);
        for (uint32_t leaf = 0; leaf < program->values[id].count; leaf++)
            column_assign(wave->pool, &wave_value(wave, id)[leaf], leaves[leaf]);
    }
    wave->callers[module->ids[callee->id].index] = index;
    wait_at(wave, program->block_segments[callee->first_block], wave->active, wave->real);
}

static void return_from(Wave *wave, const Segment *segment) {
    const uint32_t end = wave->program->function_ends[segment->function];
    if (segment->end->op == OP_ReturnValue)
        bring(wave, &wave->waiting[end],
              wave->program->module->functions.items[segment->function].id,
              segment->end->operands[0], wave->active, wave->real);
    wait_at(wave, end, wave->active, wave->real);
}

static void kill_lanes(Wave *wave) {
    wave->killed |= wave->real;
    wave->maybe_killed |= wave->active & wave->forked;
    wave_remove_copies(wave, wave->active);
}

static void end_segment(Wave *wave, uint32_t index) {
    const Segment *const segment = &wave->program->segments.items[index];
    wave_begin_instruction(wave, segment->end);
    switch (segment->end->op) {
    case OP_Branch:
        go_to(wave, segment, segment->end->operands[0], wave->active, wave->real);
        break;
    case OP_BranchConditional: branch(wave, segment); break;
    case OP_Switch: branch_by_switch(wave, segment); break;
    case OP_FunctionCall: call(wave, index); break;
    case OP_Return:
    case OP_ReturnValue: return_from(wave, segment); break;
    case OP_FunctionEnd:
        if (index + 1 < wave->program->segments.count)
            wait_at(wave, wave->callers[segment->function] + 1, wave->active, wave->real);
        break;
    case OP_Kill:
    case OP_TerminateInvocation: kill_lanes(wave); break;
    case OP_ControlBarrier:
        wave->barrier = wave_barrier(wave) ? index : NONE;
        wait_at(wave, index + 1, wave->active, wave->real);
        break;
    default: wave_fault(wave, wave->active, REASON_UNREACHABLE, true);
    }
    pool_sweep(wave->pool);
}

VECTORISED static void add_steps(uint64_t *steps, Lanes lanes, uint64_t count) {
    FOR_EXTENT (lane, WAVE_LANES)
        steps[lane] += lanes_have_each(lanes, lane) ? count : 0;
}

static void share_steps(Wave *wave) {
    add_steps(wave->steps, wave->stepping, wave->unshared_steps);
    wave->unshared_steps = 0;
}

static void stop_lanes(Wave *wave, Lanes lanes) {
    wave->active &= ~lanes;
    wave->real &= ~lanes;
}

static void stop_endless_lanes(Wave *wave) {
    const uint64_t given = wave->machine->options->lane_steps;
    const uint64_t limit = given ? given : LIMIT_LANE_STEPS;
    if (wave->unreal_steps > UNREAL_STEP_LIMIT)
        wave_abandon_copies(wave);
    if (wave->all_steps > FAULTED_STEP_LIMIT)
        stop_lanes(wave, wave->doomed);
    const bool is_spent = wave->pool->work > wave->machine->work_limit;
    if (wave->all_steps <= limit && !is_spent)
        return;
    share_steps(wave);
    FOR_LANES (lane, wave->real) {
        if (wave->steps[lane] > limit || is_spent) {
            wave_fault(wave, lanes_only(lane), REASON_ENDLESS, true);
            stop_lanes(wave, lanes_only(lane));
            wave->machine->endless = true;
        }
    }
}

static void count_steps(Wave *wave, const Segment *segment) {
    const uint32_t count = segment->steps;
    if (wave->real != wave->stepping) {
        share_steps(wave);
        wave->stepping = wave->real;
    }
    wave->unshared_steps += count;
    wave->all_steps += count;
    wave->pool->work++;
    wave->unreal_steps += wave->real ? 0 : count;
    if (segment->steps && segment->block->continue_target)
        stop_endless_lanes(wave);
}

static void gather_whole_subgroups(Wave *wave) {
    for (uint32_t lane = 0; lane < WAVE_LANES; lane += wave->machine->subgroup_size) {
        const Lanes subgroup = lanes_around(lane, wave->machine->subgroup_size) & wave->present;
        if (!(subgroup & ~wave->active))
            wave->scattered &= ~subgroup;
    }
}

static void run_segment(Wave *wave, uint32_t index) {
    const Program *const program = wave->program;
    const Segment *const segment = &program->segments.items[index];
    Machine *const machine = wave->machine;
    Waiting *const waiting = &wave->waiting[index];
    wave->pending[index / 64] &= ~(UINT64_C(1) << (index % 64));
    wave->active = waiting->lanes;
    wave->real = waiting->real;
    waiting->lanes = waiting->real = 0;
    if (waiting->state)
        wave_restore_state(wave, waiting);
    wave->instruction = segment->end;
    count_steps(wave, segment);
    wave->pool->active = wave->active;
    if (!wave->active)
        return;
    if (wave->scattered && program->uses_subgroups)
        gather_whole_subgroups(wave);
    if (segment->steps && wave->real) {
        const Module *const module = program->module;
        machine->prediction
            ->blocks_run[machine->step->shader][segment->block - module->blocks.items] = true;
        if (wave->occurrences)
            wave_trace(wave, &module->instructions[segment->block->first], nullptr);
    }
    wave_run_actions(wave, segment->first_action, segment->action_count);
    end_segment(wave, index);
}

void wave_start(Wave *wave) {
    const Program *const program = wave->program;
    wait_at(wave, program->block_segments[program->entry->function->first_block], wave->present,
            wave->present);
}

void wave_run(Wave *wave) {
    const uint32_t words = (wave->program->segments.count + 63) / 64;
    wave->barrier = NONE;
    for (uint32_t word = 0; word < words && wave->barrier == NONE;) {
        if (!wave->pending[word]) {
            word++;
            continue;
        }
        const uint32_t index = word * 64 + lanes_first(wave->pending[word]);
        const Segment *const segment = &wave->program->segments.items[index];
        run_segment(wave, index);
        if (segment->loop_end != NONE || segment->end->op == OP_FunctionCall)
            word = 0; // it may have gone backwards
    }
    share_steps(wave);
    Prediction *const prediction = wave->machine->prediction;
    FOR_LANES (lane, wave->present)
        prediction->steps = MAX(prediction->steps, wave->steps[lane]);
}
