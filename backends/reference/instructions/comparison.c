// Comparisons of floats. Each gives the correct result, which is undecided if the ranges of its
// operands allow both answers.
#include "backends/reference/instructions/instructions.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

// The relations in which each is true. IsNan compares with itself, and IsInf with infinity.
static const uint8_t relations[OP_COUNT] = {
    [OP_FOrdEqual] = EQUAL,
    [OP_FOrdNotEqual] = LESS | GREATER,
    [OP_FOrdLessThan] = LESS,
    [OP_FOrdGreaterThan] = GREATER,
    [OP_FOrdLessThanEqual] = LESS | EQUAL,
    [OP_FOrdGreaterThanEqual] = GREATER | EQUAL,
    [OP_FUnordEqual] = UNORDERED | EQUAL,
    [OP_FUnordNotEqual] = UNORDERED | LESS | GREATER,
    [OP_FUnordLessThan] = UNORDERED | LESS,
    [OP_FUnordGreaterThan] = UNORDERED | GREATER,
    [OP_FUnordLessThanEqual] = UNORDERED | LESS | EQUAL,
    [OP_FUnordGreaterThanEqual] = UNORDERED | GREATER | EQUAL,
    [OP_IsNan] = UNORDERED,
    [OP_IsInf] = EQUAL,
};

INLINE uint64_t possible_relations(double a_low, double a_high, double b_low, double b_high) {
    const uint64_t ordered = (a_low < b_high ? LESS : UINT64_C(0)) |
                             (a_high > b_low ? GREATER : UINT64_C(0)) |
                             ((a_low <= b_high) & (a_high >= b_low) ? EQUAL : UINT64_C(0));
    return ordered != 0 ? ordered : UNORDERED;
}

// Gives the lanes that are undecided or worse.
VECTORISED static Lanes compare_lanes(const Column *first, const Column *second, uint64_t holds,
                                      Plane *results, uint32_t extent) {
    const Bounds *const firsts = first->bounds;
    const Bounds *const seconds = second->bounds;
    Lanes doubtful = 0;
    FOR_EXTENT (lane, extent) {
        const Real a = real_load(first, firsts, lane);
        const Real b = real_load(second, seconds, lane);
        const uint64_t possible = possible_relations(a.low, a.high, b.low, b.high);
        const uint64_t nominal = possible_relations(a.value, a.value, b.value, b.value);
        results->bits[lane] = (nominal & holds) != 0 ? UINT64_C(1) : 0;
        doubtful |= lanes_if_each((((possible & holds) != 0) & ((possible & ~holds) != 0)) |
                                      !cause_is_bounded(MAX(a.cause, b.cause)),
                                  lane);
    }
    return doubtful;
}

Column *reals_compare(Floats f, Op op, Column *a, Column *b) {
    a = reals_vet(f, a);
    b = reals_vet(f, b);
    Column *const result = column_new(f.pool, SCALAR_BOOL);
    const Lanes doubtful = compare_lanes(a, b, relations[op], &result->nominal, f.pool->extent);
    result->uniform = a->uniform && b->uniform;
    FOR_LANES (lane, doubtful & f.pool->active) {
        const Cause cause = cause_join(a->bounds->cause[lane], b->bounds->cause[lane]);
        column_set(f.pool, result, lane,
                   (Value){{.integer = result->nominal.bits[lane]},
                           {.integer = 0},
                           {.integer = 1},
                           cause_worsen(cause, LOOSE(UNDECIDED) | f.pool->here)});
    }
    return result;
}

// Infinity is no operand of the shader's, so it is not vetted as one.
static Column *infinities(Floats f) {
    Column *const column =
        column_of(f.pool, f.rules->environment.scalar, value_of_real(INFINITY, CAUSE_OWN));
    column->vetted = f.rules->operand_key;
    return column;
}

void interpret_comparison(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    if (!relations[op]) {
        interpret_integer(wave, action);
        return;
    }
    const Floats f = wave_floats(wave, action);
    for (uint32_t i = 0; i < wave_result_count(wave); i++) {
        Column *const a = wave_component(wave, 0, i);
        wave->machine->results[i] =
            op == OP_IsInf ? reals_compare(f, op, reals_unary(f, OP_FAbs, a), infinities(f))
                           : reals_compare(f, op, a, wave_component(wave, op != OP_IsNan, i));
    }
}
