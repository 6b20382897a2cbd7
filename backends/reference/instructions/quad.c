// Instructions that see a fragment's quad: derivatives, interpolation and helper lanes.
#include "backends/reference/instructions/quad.h"

#include "backends/reference/instructions/instructions.h"

// Each lane gets the lane of its quad whose number has `keep` of its own bits, and then `set`.
static Column *from_quad(Pool *pool, Column *x, uint32_t keep, uint32_t set) {
    uint8_t sources[WAVE_LANES];
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        sources[lane] = (uint8_t)((lane & (~3U | keep)) | set);
    return column_permute(pool, x, sources);
}

// Correctly rounded.
static Column *difference(Floats f, Column *x, uint32_t along, uint32_t keep, uint32_t set) {
    return reals_settle(f.pool, reals_subtract(f, from_quad(f.pool, x, keep, set | along),
                                               from_quad(f.pool, x, keep, set)));
}

// If each row or column has an exact difference, nothing between the two is allowed.
static Value either_difference(const Pool *pool, const Column *first, const Column *second,
                               uint64_t lane) {
    const Value a = column_get(first, lane);
    const Value b = column_get(second, lane);
    Value either = value_either(first->scalar, a, b, REASON_DERIVATIVE, pool->here);
    if (cause_is_point(a.cause) && cause_is_point(b.cause) && !cause_is_point(either.cause))
        either.cause |= CAUSE_ENDS;
    return either;
}

Column *quad_difference(Wave *wave, Floats f, Column *x, Axis axis, bool fine) {
    Pool *const pool = f.pool;
    const uint32_t along = axis == AXIS_X ? 1 : 2;
    const uint32_t across = 3 - along;
    const Lanes broken = lanes_whole_quads(~wave->active | wave_doubtful(wave)) & wave->active;
    Column *const result = column_copy(pool, difference(f, x, along, fine ? across : 0, 0));
    if (!fine) {
        const Column *const other = difference(f, x, along, 0, across);
        FOR_LANES (lane, wave->active & ~broken)
            column_set(pool, result, lane, either_difference(pool, result, other, lane));
    }
    FOR_LANES (lane, broken)
        column_set(pool, result, lane, value_of_real(0, LOOSE(DIVERGENT_DERIVATIVE) | pool->here));
    return result;
}

void interpret_derivative(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Floats f = wave_floats(wave, action);
    const bool fine = op == OP_DPdxFine || op == OP_DPdyFine || op == OP_FwidthFine;
    const bool has_x = op != OP_DPdy && op != OP_DPdyFine && op != OP_DPdyCoarse;
    const bool has_y = op != OP_DPdx && op != OP_DPdxFine && op != OP_DPdxCoarse;
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        Column *const p = wave_operand(wave, 0)[i];
        Column *const x = has_x ? quad_difference(wave, f, p, AXIS_X, fine) : nullptr;
        Column *const y = has_y ? quad_difference(wave, f, p, AXIS_Y, fine) : nullptr;
        wave->machine->results[i] =
            x && y ? reals_add(f, reals_unary(f, OP_FAbs, x), reals_unary(f, OP_FAbs, y))
            : x    ? x
                   : y;
    }
}

// An offset is snapped to subPixelInterpolationOffsetBits, at least 4, and only those from -0.5 to
// one such step short of 0.5 need be supported.
static Column *snapped_offset(Floats f, Column *offset) {
    const Column *const vetted = reals_vet(f, offset);
    Column *const snapped = column_new(f.pool, offset->scalar);
    FOR_LANES (lane, f.pool->active) {
        const Real x = real_load(vetted, vetted->bounds, lane);
        Value value = {{x.value}, {floor(x.low * 16) / 16}, {ceil(x.high * 16) / 16}, x.cause};
        if (value.low.real < value.high.real)
            value.cause = cause_worsen(value.cause, RANGE(INTERPOLATED) | f.pool->here);
        if (!(x.low >= -0.5 && x.high <= 0.4375))
            value.cause = cause_worsen(value.cause, LOOSE(IMPLEMENTATION) | f.pool->here);
        column_set(f.pool, snapped, lane, value);
    }
    return snapped;
}

// The input lies on a plane through the whole quad, whichever of its lanes are running.
static Column *at_offset(Wave *wave, Floats f, Column *centre) {
    const Lanes active = f.pool->active;
    Column *result = centre;
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++) {
        Column *const slope = difference(f, centre, axis == AXIS_X ? 1 : 2, 0, 0);
        result = reals_add(
            f, result, reals_multiply(f, slope, snapped_offset(f, wave_operand(wave, 1)[axis])));
    }
    if (wave->program->values[wave->instruction->operands[0]].cell == NONE)
        return column_worsened(f.pool, result, active, LOOSE(INTERPOLATED) | f.pool->here);
    return result;
}

// There is one sample, at the centre. For a pixel that is not covered, the centroid may be
// anywhere.
void interpret_interpolate(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    Column **const results = wave->machine->results;
    wave_load(wave, action->instruction->operands[0], results);
    Lanes unknown = op == OP_InterpolateAtCentroid ? wave->helpers : 0;
    if (op == OP_InterpolateAtSample) {
        const Column *const sample = *wave_operand(wave, 1);
        unknown = ~column_lanes_equal(wave->pool, sample, 0) | sample->inexact;
    }
    for (uint32_t i = 0; i < wave_result_count(wave); i++)
        results[i] = op == OP_InterpolateAtOffset
                         ? at_offset(wave, wave_floats(wave, action), results[i])
                         : column_worsened(wave->pool, results[i], unknown & wave->active,
                                           LOOSE(INTERPOLATED) | wave->pool->here);
}

static Column *is_helper(const Wave *wave) {
    Column *const column = column_new(wave->pool, SCALAR_BOOL);
    for (uint32_t lane = 0; lane < wave->pool->extent; lane++)
        column->nominal.bits[lane] = lanes_have(wave->helpers, lane);
    column_worsen(wave->pool, column, wave->maybe_helpers,
                  LOOSE(UNDECIDED_BRANCH) | wave->pool->here);
    return column;
}

void interpret_helper(Wave *wave, const Action *action) {
    if (action->instruction->op == OP_IsHelperInvocationEXT) {
        wave->machine->results[0] = is_helper(wave);
        return;
    }
    const Lanes certain = (wave->helpers & ~wave->maybe_helpers) | (wave->active & ~wave->forked);
    wave->maybe_helpers = (wave->maybe_helpers | wave->active) & ~certain;
    wave->helpers |= wave->real;
    // Loading the built-in again, as a volatile variable, sees the change.
    const Variable *const builtin =
        entry_point_builtin(wave->program->entry, SpvBuiltInHelperInvocation);
    if (builtin) {
        const Module *const module = wave->program->module;
        const bool is_volatile =
            module_decoration(module, builtin->id, NONE, SpvDecorationVolatile, NONE) != NONE;
        column_blend(wave->pool, &wave->slots[wave->program->values[builtin->id].cell],
                     column_worsened(wave->pool, is_helper(wave), is_volatile ? 0 : wave->active,
                                     LOOSE(IMPLEMENTATION) | wave->pool->here),
                     wave->active);
    }
}
