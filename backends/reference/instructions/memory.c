// Variables, loads and stores. A lane's own variables are slots like any value's, so loading one
// moves no data. Shared memory holds words, so floats are encoded on the way in.
#include "backends/reference/instructions/instructions.h"

static void undefine(Wave *wave, const Type *type, Column **cells) {
    if (type->kind == TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->count; i++)
            undefine(wave, type->members[i].type, cells + type->members[i].first_leaf);
    } else if (type_is_composite(type) && type->leaf_count) {
        undefine(wave, type->element, cells);
        for (uint32_t i = type->element->leaf_count; i < type->leaf_count; i++)
            column_assign(wave->pool, &cells[i], cells[i - type->element->leaf_count]);
    } else if (type->leaf_count) {
        column_assign(wave->pool, cells, wave_unknown(wave, type->scalar, POISON(UNINITIALISED)));
    }
}

void interpret_variable(Wave *wave, const Action *action) {
    (void)action;
    const Type *const type = wave_result_type(wave)->element;
    Column **const cells = &wave->slots[wave->program->values[wave->instruction->result].cell];
    wave->pool->work += type->leaf_count / 2;
    if (wave->instruction->operand_count < 2) {
        undefine(wave, type, cells);
        return;
    }
    for (uint32_t i = 0; i < type->leaf_count; i++)
        column_assign(wave->pool, &cells[i], wave_operand(wave, 1)[i]);
}

// The slot that every active lane points at, or NONE.
static uint32_t common_cell(const Wave *wave, Id pointer) {
    const uint32_t cell = wave->program->values[pointer].cell;
    if (cell != NONE)
        return cell;
    const Column *const pointers = *wave_value(wave, pointer);
    const uint64_t first = pointers->nominal.bits[lanes_first(wave->active)];
    const Lanes same = column_lanes_equal(wave->pool, pointers, first) & ~pointers->inexact;
    return wave->active & ~same ? NONE : (uint32_t)first;
}

// The lanes whose pointer, exact or not, is nominally at a variable.
static Lanes private_lanes(Wave *wave, const Column *pointers) {
    Lanes lanes = wave_check_pointers(wave, pointers, false);
    FOR_LANES (lane, wave->active & ~lanes) {
        const Cause cause = column_cause(pointers, lane);
        lanes |=
            lanes_if(cause_is_bounded(cause) || cause_reason(cause) == REASON_OUT_OF_BOUNDS, lane);
    }
    return lanes;
}

INLINE void copy_lane(Pool *pool, Column *target, Column *source, uint64_t lane) {
    if (lanes_have(source->inexact | target->inexact, lane) || target->vetted || target->view ||
        target->uniform)
        column_overlay(pool, target, source, lanes_only(lane));
    else
        target->nominal.bits[lane] = source->nominal.bits[lane];
}

static void gather(Wave *wave, const Column *pointers, const Type *type, Column **leaves) {
    Pool *const pool = wave->pool;
    const Lanes lanes = private_lanes(wave, pointers);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        leaves[i] = column_new(pool, type_leaf(type, i)->scalar);
        FOR_LANES (lane, lanes)
            copy_lane(pool, leaves[i], wave->slots[pointers->nominal.bits[lane] + i], lane);
        FOR_LANES (lane, wave->active & ~lanes)
            column_set(pool, leaves[i], lane, value_of_bits(0, column_cause(pointers, lane)));
        column_worsen(pool, leaves[i], pointers->inexact & lanes,
                      LOOSE(INEXACT_INDEX) | pool->here);
    }
}

static void note_output_store(const Wave *wave, uint32_t cell, Lanes lanes) {
    FOR_LANES (lane, cell < wave->program->output_count ? lanes : 0)
        wave->output_stores[cell][lane] = (uint32_t)(wave->pool->here >> CAUSE_ORIGIN_SHIFT);
}

// Whatever an inexact pointer could have reached is no longer known.
static void loosen_reachable(Wave *wave, Value pointer, uint32_t count, uint64_t lane) {
    Pool *const pool = wave->pool;
    for (uint64_t cell = pointer.low.integer; cell < pointer.high.integer + count; cell++) {
        if (!wave->slots[cell])
            continue;
        Column *const column = column_own(pool, &wave->slots[cell]);
        column_set(pool, column, lane,
                   value_of_bits(column->nominal.bits[lane], LOOSE(INEXACT_INDEX) | pool->here));
    }
}

static void scatter(Wave *wave, const Column *pointers, uint32_t count, Column **leaves) {
    const Lanes lanes = private_lanes(wave, pointers);
    FOR_LANES (lane, lanes) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t cell = (uint32_t)pointers->nominal.bits[lane] + i;
            copy_lane(wave->pool, column_own(wave->pool, &wave->slots[cell]), leaves[i], lane);
            note_output_store(wave, cell, lanes_only(lane));
        }
        if (lanes_have(pointers->inexact, lane))
            loosen_reachable(wave, column_get(pointers, lane), count, lane);
    }
}

static void load_shared(Wave *wave, const Column *pointers, const Layout *layout, uint32_t offset,
                        Column **leaves) {
    const Type *const type = layout->type;
    if (type_is_composite(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            load_shared(wave, pointers, layout_child(layout, i),
                        offset + (uint32_t)layout_child_offset(layout, i),
                        leaves + type_child_first_leaf(type, i));
        return;
    }
    Column *const words = wave_load_word(wave, pointers, offset, type->scalar);
    *leaves =
        scalar_is_float(type->scalar) ? words_to_reals(wave->pool, type->scalar, words) : words;
}

static void store_shared(Wave *wave, const Column *pointers, const Layout *layout, uint32_t offset,
                         Column **leaves) {
    const Type *const type = layout->type;
    if (type_is_composite(type)) {
        for (uint32_t i = 0; i < type->count; i++)
            store_shared(wave, pointers, layout_child(layout, i),
                         offset + (uint32_t)layout_child_offset(layout, i),
                         leaves + type_child_first_leaf(type, i));
        return;
    }
    wave_store_word(wave, pointers, offset, type->scalar,
                    scalar_is_float(type->scalar)
                        ? words_from_reals(wave->pool, wave_move_rules(wave, type->scalar), *leaves)
                        : *leaves);
}

static Column *load_handle(Wave *wave, const Column *pointers) {
    Column *const handles = column_new(wave->pool, SCALAR_U64);
    const Lanes exact = wave_check_pointers(wave, pointers, false);
    FOR_LANES (lane, wave->active) {
        const uint64_t handle = region_of(wave->machine, pointers->nominal.bits[lane])->handle;
        column_set(wave->pool, handles, lane,
                   value_of_bits(handle, lanes_have(exact, lane)
                                             ? 0
                                             : LOOSE(INEXACT_INDEX) | wave->pool->here));
    }
    return handles;
}

// A whole array of descriptors is the handle of each.
static void load_handles(Wave *wave, const Column *pointers, uint32_t count, Column **leaves) {
    leaves[0] = load_handle(wave, pointers);
    for (uint32_t i = 1; i < count; i++)
        leaves[i] = load_handle(
            wave, column_of(wave->pool, SCALAR_U64,
                            value_of_bits(pointers->nominal.bits[lanes_first(wave->active)] +
                                              ((uint64_t)i << 32),
                                          0)));
}

void wave_load(Wave *wave, Id pointer, Column **leaves) {
    const IdInfo *const info = &wave->program->module->ids[pointer];
    const Type *const type = info->type->element;
    if (is_private_storage(info->type->storage)) {
        const uint32_t cell = common_cell(wave, pointer);
        for (uint32_t i = 0; cell != NONE && i < type->leaf_count; i++)
            leaves[i] = wave->slots[cell + i];
        if (cell == NONE)
            gather(wave, *wave_value(wave, pointer), type, leaves);
    } else if (info->type->storage == SpvStorageClassUniformConstant) {
        load_handles(wave, *wave_value(wave, pointer), type->leaf_count, leaves);
    } else {
        load_shared(wave, *wave_value(wave, pointer), info->layout, 0, leaves);
    }
    if (wave->program->has_relaxed_members)
        wave_relax(wave, type, leaves, false);
}

void wave_store(Wave *wave, Id pointer, Column **leaves, bool relaxed) {
    const IdInfo *const info = &wave->program->module->ids[pointer];
    const Type *const type = info->type->element;
    if (relaxed || wave->program->has_relaxed_members)
        wave_relax(wave, type, leaves, relaxed);
    if (!is_private_storage(info->type->storage)) {
        store_shared(wave, *wave_value(wave, pointer), info->layout, 0, leaves);
        return;
    }
    wave->pool->work += 1 + type->leaf_count / 2;
    const uint32_t cell = common_cell(wave, pointer);
    // Lanes that are not present need nothing kept for them.
    const Lanes lanes = wave->active | ~wave->present;
    for (uint32_t i = 0; cell != NONE && i < type->leaf_count; i++) {
        column_blend(wave->pool, &wave->slots[cell + i], leaves[i], lanes);
        note_output_store(wave, cell + i, wave->active);
    }
    if (cell == NONE)
        scatter(wave, *wave_value(wave, pointer), type->leaf_count, leaves);
}

void interpret_load(Wave *wave, const Action *action) {
    wave_load(wave, action->instruction->operands[0], wave->machine->results);
}

void interpret_store(Wave *wave, const Action *action) {
    Column **const leaves = wave->machine->staged;
    for (uint32_t i = 0, count = wave_operand_count(wave, 1); i < count; i++)
        leaves[i] = wave_operand(wave, 1)[i];
    wave_store(wave, action->instruction->operands[0], leaves, action->relaxed);
}

void interpret_copy(Wave *wave, const Action *action) {
    const uint32_t count = wave_operand_type(wave, 0)->element->leaf_count;
    Column **const leaves = wave->machine->staged;
    wave_load(wave, action->instruction->operands[1], leaves);
    for (uint32_t i = 0; i < count; i++)
        pool_hold(wave->pool, leaves[i]); // the store may overwrite the very slots they came from
    wave_store(wave, action->instruction->operands[0], leaves, action->relaxed);
}
