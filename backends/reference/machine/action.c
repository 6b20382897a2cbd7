// Runs one action, and does what is the same for all: relaxing, tracing and keeping its result.
#include "backends/reference/instructions/instructions.h"

static Column *relax_leaf(Wave *wave, Scalar scalar, Column *column) {
    if (scalar == SCALAR_I32 || scalar == SCALAR_U32)
        return integers_relaxed(wave->pool, column, scalar == SCALAR_I32);
    if (scalar != SCALAR_F32)
        return column;
    const bool is_relaxed = column->pending && column->rules->environment.relaxed;
    if (is_relaxed && !(wave->active & ~column->pending))
        return column;
    FloatEnvironment environment = wave_move_rules(wave, SCALAR_F32)->environment;
    environment.relaxed = true;
    return reals_vet((Floats){wave->pool, float_rules(wave->pool, environment)}, column);
}

void wave_relax(Wave *wave, const Type *type, Column **leaves, bool all) {
    if (type->kind >= TYPE_SCALAR && type->kind <= TYPE_MATRIX) {
        for (uint32_t i = 0; all && i < type->leaf_count; i++)
            leaves[i] = relax_leaf(wave, type->scalar, leaves[i]);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++)
            wave_relax(wave, type_child(type, i), leaves + type_child_first_leaf(type, i),
                       all || (type->kind == TYPE_STRUCT && wave->program->has_relaxed_members &&
                               (type->members[i].flags & ID_RELAXED)));
    }
}

VECTORISED static void mark_own(Bounds *bounds, Lanes lanes, uint32_t extent) {
    FOR_EXTENT (lane, extent)
        bounds->cause[lane] |= lanes_have_each(lanes, lane) ? CAUSE_OWN : 0;
}

// Whatever range comes of exact operands is the instruction's own bound.
static void mark_own_bounds(const Wave *wave, uint32_t count) {
    Lanes exact = ALL_LANES;
    for (uint32_t operand = 0; operand < wave->instruction->operand_count; operand++)
        for (uint32_t i = 0; i < wave_operand_count(wave, operand); i++)
            exact &= ~wave_operand(wave, operand)[i]->inexact;
    for (uint32_t i = 0; i < count && (exact & wave->active); i++) {
        const Column *const result = wave->machine->results[i];
        if ((result->inexact & exact) && scalar_is_float(result->scalar))
            mark_own(result->bounds, result->inexact & exact, wave->pool->extent);
    }
}

static void keep_result(Wave *wave, const Action *action) {
    Pool *const pool = wave->pool;
    const uint32_t count = action->result->count;
    Column **const results = wave->machine->results;
    Column **const slots = &wave->slots[action->result->slot];
    if (action->has_own_bound)
        mark_own_bounds(wave, count);
    if (action->relaxed)
        wave_relax(wave, wave_result_type(wave), results, true);
    if (wave->occurrences)
        wave_trace(wave, action->instruction, results);
    pool->work += 1 + count / 2;
    for (uint32_t i = 0; i < count; i++) {
        if (action->result->escapes)
            column_blend(pool, &slots[i], results[i], wave->active);
        else
            column_assign(pool, &slots[i], results[i]);
    }
}

void wave_run_actions(Wave *wave, uint32_t first, uint32_t count) {
    Pool *const pool = wave->pool;
    const ValueInfo *const values = wave->program->values;
    const Action *const actions = &wave->program->actions.items[first];
    for (const Action *action = actions; action < actions + count; action++) {
        wave->instruction = action->instruction;
        pool->here = cause_at(action->index);
        action->run(wave, action);
        if (action->result)
            keep_result(wave, action);
        pool_sweep(pool);
        for (Id id = action->releases; id; id = values[id].next_release)
            for (uint32_t i = 0; i < values[id].count; i++)
                column_assign(pool, &wave->slots[values[id].slot + i], nullptr);
    }
}

void wave_fault(Wave *wave, Lanes lanes, Reason reason, bool certain) {
    Machine *const machine = wave->machine;
    Prediction *const prediction = machine->prediction;
    FOR_LANES (lane, lanes & wave->present) {
        const bool is_real = lanes_have(wave->real, lane);
        const Fault fault = {
            .step = machine->step_index,
            .lane = wave->numbers[lane],
            .instruction = module_index_of(wave->program->module, wave->instruction),
            .reason = is_real ? reason : REASON_UNTAKEN_SIDE,
            .certain = certain && is_real,
            .endless = reason == REASON_ENDLESS && is_real,
        };
        if (!lanes_have(wave->faulted, lane)) {
            wave->faults[lane] = prediction->faults.count;
            LIST_PUSH(machine->arena, &prediction->faults, fault);
        } else if (fault.certain && !prediction->faults.items[wave->faults[lane]].certain) {
            prediction->faults.items[wave->faults[lane]] = fault;
        }
    }
    wave->faulted |= lanes & wave->present;
    wave->doomed |= certain ? lanes & wave->real : 0;
}
