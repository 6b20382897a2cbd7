// Constants, and the instructions that move scalars without looking at them.
#include "backends/reference/instructions/instructions.h"

static void fill(Wave *wave, const Type *type, Cause cause, Column **leaves) {
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++)
            fill(wave, type->members[i].type, cause, leaves + type->members[i].first_leaf);
    } else if (type_is_composite(type) && type->leaf_count) {
        fill(wave, type->element, cause, leaves);
        for (uint32_t i = type->element->leaf_count; i < type->leaf_count; i++)
            leaves[i] = leaves[i - type->element->leaf_count];
    } else if (type->leaf_count) {
        leaves[0] = column_of(wave->pool, type->scalar, value_of_bits(0, cause));
    }
}

void interpret_constant(Wave *wave, const Action *action) {
    const IdInfo *const info = &wave->program->module->ids[action->instruction->result];
    const Op op = action->instruction->op;
    Column **const results = wave->machine->results;
    if (op == OP_Undef || op == OP_ConstantNull) {
        fill(wave, info->type, op == OP_Undef ? LOOSE(UNDEF) | wave->pool->here : 0, results);
        return;
    }
    const Scalar scalar = info->type->scalar;
    results[0] =
        column_of(wave->pool, scalar,
                  scalar_is_float(scalar) ? word_to_real(scalar, value_of_bits(info->bits, 0), 0)
                                          : value_of_bits(info->bits, 0));
}

// A phi or a call takes what was brought for it on the way here.
void interpret_move(Wave *wave, const Action *action) {
    const Instruction *const instruction = action->instruction;
    const ValueInfo *const source =
        &wave->program
             ->values[instruction->op == OP_Phi ? instruction->result : instruction->operands[0]];
    memcpy(wave->machine->results, &wave->slots[source->incoming],
           source->count * sizeof(Column *));
}

static Column **append(const Wave *wave, Column **leaves, uint32_t operand) {
    Column **const source = wave_operand(wave, operand);
    for (uint32_t i = 0, count = wave_operand_count(wave, operand); i < count; i++)
        *leaves++ = source[i];
    return leaves;
}

// The first leaf that the literal indices from `first` on select.
static uint32_t selected_leaf(const Instruction *instruction, const Type *type, uint32_t first) {
    uint32_t leaf = 0;
    for (uint32_t i = first; i < instruction->operand_count; i++) {
        leaf += type_child_first_leaf(type, instruction->operands[i]);
        type = type_child(type, instruction->operands[i]);
    }
    return leaf;
}

static void extract(const Wave *wave, Column **results) {
    Column **const source =
        wave_operand(wave, 0) + selected_leaf(wave->instruction, wave_operand_type(wave, 0), 1);
    for (uint32_t i = 0, count = wave_result_count(wave); i < count; i++)
        results[i] = source[i];
}

static void shuffle(const Wave *wave, Column **results) {
    const uint32_t first_count = wave_operand_count(wave, 0);
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        const uint32_t index = wave->instruction->operands[2 + i];
        results[i] = index == NONE
                         ? wave_unknown(wave, wave_result_type(wave)->scalar, LOOSE(UNDEF))
                     : index < first_count ? wave_operand(wave, 0)[index]
                                           : wave_operand(wave, 1)[index - first_count];
    }
}

static void transpose(const Wave *wave, Column **results) {
    const uint32_t columns = wave_result_type(wave)->count;
    const uint32_t rows = wave_result_type(wave)->element->count;
    for (uint32_t i = 0; i < columns * rows; i++)
        results[i] = wave_operand(wave, 0)[i % rows * columns + i / rows];
}

// Poison does not spread from the side that is not selected.
Column *columns_select(Pool *pool, const Column *condition, Column *if_true, Column *if_false) {
    const Lanes is_false = column_lanes_equal(pool, condition, 0) & pool->active;
    const Lanes undecided = condition->inexact & pool->active;
    if (!undecided && (!is_false || is_false == pool->active || if_true == if_false))
        return is_false ? if_false : if_true;
    Column *const result = column_copy(pool, if_true);
    column_overlay(pool, result, if_false, is_false);
    FOR_LANES (lane, undecided) {
        const Cause cause = column_cause(condition, lane);
        const bool takes_false = lanes_have(is_false, lane);
        const Value taken = column_get(reals_settle(pool, takes_false ? if_false : if_true), lane);
        const Value other = column_get(reals_settle(pool, takes_false ? if_true : if_false), lane);
        Value value = value_either(result->scalar, taken, other, REASON_UNDECIDED, pool->here);
        value.cause = cause_is_poison(cause) ? cause : value.cause;
        column_set(pool, result, lane, value);
    }
    return result;
}

static void select_leaves(const Wave *wave, Column **results) {
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        results[i] = columns_select(wave->pool, wave_component(wave, 0, i),
                                    wave_operand(wave, 1)[i], wave_operand(wave, 2)[i]);
}

// Compares the index, the last operand, with a constant.
static Column *index_test(Wave *wave, Op op, uint32_t constant) {
    const uint32_t last = wave->instruction->operand_count - 1U;
    const Scalar scalar = wave_operand_type(wave, last)->scalar;
    Column *const operands[] = {*wave_operand(wave, last),
                                column_of(wave->pool, scalar, value_of_bits(constant, 0))};
    return integers_apply(wave, op, SCALAR_BOOL, scalar, operands);
}

// An index that is out of range is undefined behaviour.
static void check_component_index(Wave *wave) {
    const Column *const beyond =
        index_test(wave, OP_UGreaterThanEqual, wave_operand_count(wave, 0));
    const Lanes inside = column_lanes_equal(wave->pool, beyond, 0) & ~beyond->inexact;
    FOR_LANES (lane, wave->active & ~inside) {
        const Cause cause = column_cause(beyond, lane);
        wave_fault(wave, lanes_only(lane),
                   cause_is_poison(cause) ? REASON_INDEX_POISON : REASON_OUT_OF_BOUNDS,
                   !cause || cause_is_poison(cause));
    }
}

static void extract_dynamic(Wave *wave, Column **results) {
    check_component_index(wave);
    results[0] = wave_operand(wave, 0)[0];
    for (uint32_t i = 1; i < wave_operand_count(wave, 0); i++)
        results[0] = columns_select(wave->pool, index_test(wave, OP_UGreaterThanEqual, i),
                                    wave_operand(wave, 0)[i], results[0]);
}

static void insert_dynamic(Wave *wave, Column **results) {
    check_component_index(wave);
    for (uint32_t i = 0; i < wave_operand_count(wave, 0); i++)
        results[i] = columns_select(wave->pool, index_test(wave, OP_IEqual, i),
                                    *wave_operand(wave, 1), wave_operand(wave, 0)[i]);
}

void interpret_composite(Wave *wave, const Action *action) {
    const Instruction *const instruction = action->instruction;
    Column **results = wave->machine->results;
    switch (instruction->op) {
    case OP_CompositeExtract: extract(wave, results); break;
    case OP_CompositeInsert:
        append(wave, results, 1);
        append(wave, results + selected_leaf(instruction, wave_result_type(wave), 2), 0);
        break;
    case OP_VectorShuffle: shuffle(wave, results); break;
    case OP_Transpose: transpose(wave, results); break;
    case OP_Select: select_leaves(wave, results); break;
    case OP_VectorExtractDynamic: extract_dynamic(wave, results); break;
    case OP_VectorInsertDynamic: insert_dynamic(wave, results); break;
    default: // the copies, and every way of constructing
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            results = append(wave, results, i);
    }
}
