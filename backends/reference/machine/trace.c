// Records each label and result for the harness, which finds the first wrong value with them.
#include "backends/reference/machine/machine.h"

static bool is_made_of_scalars(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return is_made_of_scalars(type->element);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!is_made_of_scalars(type->members[i].type))
            return false;
    return type->kind >= TYPE_SCALAR && type->kind <= TYPE_STRUCT;
}

// A trace has one set for each leaf, so a packed word gets no bounds.
static Allowed leaf_allowed(Scalar scalar, Value word) {
    if (scalar_size(word_field(scalar, word.cause)) < scalar_size(scalar))
        word =
            value_of_bits(word.nominal.integer,
                          value_scrambled(word, word.cause & cause_at(NONE)) & ~(Cause)CAUSE_FIELD);
    Allowed allowed;
    word_allowed(word_field(scalar, word.cause), &word, &allowed);
    return allowed;
}

static Lanes traced_lanes(const Wave *wave) {
    const ReferenceOptions *const options = wave->machine->options;
    Lanes lanes = 0;
    FOR_LANES (lane, wave->real & wave->present)
        lanes |=
            lanes_if(!options->trace_one_lane || wave->numbers[lane] == options->traced_lane, lane);
    return lanes;
}

void wave_trace(Wave *wave, const Instruction *instruction, Column **leaves) {
    enum { VALUES_AN_EVENT = 16 }; // on average, at most
    Machine *const machine = wave->machine;
    const Module *const module = wave->program->module;
    Trace *const trace = &machine->prediction->trace;
    const Type *const type = leaves ? module->ids[instruction->result].type : nullptr;
    const Lanes lanes = trace->truncated ? 0 : traced_lanes(wave);
    if (!lanes || (type && !is_made_of_scalars(type)))
        return;
    const uint32_t count = type ? type->leaf_count : 0;
    const uint32_t index = module_index_of(module, instruction);
    if (!wave->occurrences[index])
        wave->occurrences[index] = NEW_ARRAY(machine->arena, uint32_t, WAVE_LANES);
    Column **const words = machine->staged;
    for (uint32_t i = 0; i < count; i++) {
        const Scalar scalar = leaves[i]->scalar;
        words[i] = scalar_is_float(scalar)
                       ? words_from_reals(wave->pool, wave_move_rules(wave, scalar), leaves[i])
                       : leaves[i];
    }
    const uint64_t limit = machine->options->trace_limit;
    FOR_LANES (lane, lanes) {
        trace->truncated =
            trace->events.count == limit || trace->values.count > limit * VALUES_AN_EVENT;
        if (trace->truncated)
            return;
        LIST_PUSH(machine->arena, &trace->events,
                  (TraceEvent){machine->step_index, index, wave->numbers[lane],
                               wave->occurrences[index][lane]++, trace->values.count, count});
        for (uint32_t i = 0; i < count; i++)
            LIST_PUSH(machine->arena, &trace->values,
                      leaf_allowed(type_leaf(type, i)->scalar, column_get(words[i], lane)));
    }
}
