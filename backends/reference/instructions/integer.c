// Integer, bit and logical instructions, and comparisons of integers.
#include "backends/reference/instructions/integer.h"

// The expressions see the operands a to d, the signed readings sa to sc, and the width.
#define TRAPPING_KERNEL(name, expression, trap)                                                    \
    VECTORISED static Lanes name(const IntegerJob *job) {                                          \
        const uint64_t *const first = job->operands[0], *const second = job->operands[1],          \
                              *const third = job->operands[2], *const fourth = job->operands[3];   \
        uint64_t *const results = job->results, *const traps = job->traps;                         \
        const uint64_t width = job->width, mask = job->mask;                                       \
        Lanes trapped = 0;                                                                         \
        FOR_EXTENT (lane, job->extent) {                                                           \
            [[maybe_unused]] const uint64_t a = first[lane], b = second[lane], c = third[lane],    \
                                            d = fourth[lane];                                      \
            [[maybe_unused]] const int64_t sa = as_signed(a, width), sb = as_signed(b, width),     \
                                           sc = as_signed(c, width);                               \
            const uint64_t reason = (trap);                                                        \
            results[lane] = (uint64_t)(expression) & mask;                                         \
            if (!__builtin_constant_p(reason))                                                     \
                traps[lane] = reason;                                                              \
            trapped |= lanes_if_each(reason != REASON_NONE, lane);                                 \
        }                                                                                          \
        return trapped;                                                                            \
    }
#define KERNEL(name, expression) TRAPPING_KERNEL(name, expression, REASON_NONE)

INLINE int64_t as_signed(uint64_t bits, uint64_t width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

INLINE uint64_t trap_if(bool condition, Reason reason) {
    return condition ? reason : REASON_NONE;
}

INLINE uint64_t signed_division_trap(int64_t a, int64_t b, uint64_t width) {
    const bool overflows = (b == -1) & (a == INT64_MIN >> (64 - width));
    return b == 0 ? REASON_DIVISION_BY_ZERO : trap_if(overflows, REASON_DIVISION_OVERFLOW);
}

// Vulkan: "if either operand to OpSRem and OpSMod is negative the result is poison".
INLINE uint64_t remainder_trap(int64_t a, int64_t b, uint64_t width) {
    const uint64_t trap = signed_division_trap(a, b, width);
    return trap ? trap : trap_if((a | b) < 0, REASON_NEGATIVE_REMAINDER);
}

INLINE int64_t signed_remainder(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}

INLINE int64_t signed_modulus(int64_t a, int64_t b) {
    const int64_t remainder = signed_remainder(a, b);
    return remainder != 0 && (remainder ^ b) < 0 ? remainder + b : remainder;
}

INLINE uint64_t field_mask(uint64_t count) {
    return count > 63 ? UINT64_MAX : ~(UINT64_MAX << (count & 63));
}

INLINE uint64_t field_trap(uint64_t offset, uint64_t count, uint64_t width) {
    return trap_if((offset > width) | (count > width) | (offset + count > width), REASON_SHIFT);
}

INLINE uint64_t insert_field(uint64_t base, uint64_t insert, uint64_t offset, uint64_t count) {
    const uint64_t field = field_mask(count) << (offset & 63);
    return (base & ~field) | (insert << (offset & 63) & field);
}

INLINE uint64_t signed_field(uint64_t base, uint64_t offset, uint64_t count) {
    const uint64_t field = base >> (offset & 63) & field_mask(count);
    const uint64_t sign = field_mask(count) ^ field_mask(count) >> 1;
    return (field ^ sign) - sign;
}

INLINE uint64_t swap_bits(uint64_t bits, uint64_t mask, uint64_t distance) {
    return (bits & mask) << distance | (bits >> distance & mask);
}

INLINE uint64_t reversed(uint64_t bits) {
    bits = swap_bits(bits, 0x5555555555555555U, 1);
    bits = swap_bits(bits, 0x3333333333333333U, 2);
    return __builtin_bswap64(swap_bits(bits, 0x0f0f0f0f0f0f0f0fU, 4));
}

INLINE uint64_t highest_bit(uint64_t bits) {
    return bits ? 63 - (uint64_t)__builtin_clzll(bits) : UINT64_MAX;
}

KERNEL(negate, -a)
KERNEL(add, a + b)
KERNEL(subtract, a - b)
KERNEL(multiply, (a * b))
TRAPPING_KERNEL(unsigned_divide, b ? a / b : 0, trap_if(b == 0, REASON_DIVISION_BY_ZERO))
TRAPPING_KERNEL(unsigned_modulus, b ? a % b : 0, trap_if(b == 0, REASON_DIVISION_BY_ZERO))
TRAPPING_KERNEL(divide, sb == 0 || sb == -1 ? a * b : (uint64_t)(sa / sb),
                signed_division_trap(sa, sb, width))
TRAPPING_KERNEL(remainder_of, signed_remainder(sa, sb), remainder_trap(sa, sb, width))
TRAPPING_KERNEL(modulus, signed_modulus(sa, sb), remainder_trap(sa, sb, width))
KERNEL(carry, a + b < a || (a + b) > field_mask(width))
KERNEL(unsigned_product_high, (unsigned __int128)a *b >> width)
KERNEL(signed_product_high, (__int128)sa *sb >> width)
KERNEL(absolute, sa < 0 ? -a : a)
KERNEL(sign, sa < 0 ? UINT64_MAX : sa > 0)
KERNEL(signed_minimum, MIN(sa, sb))
KERNEL(signed_maximum, MAX(sa, sb))
KERNEL(unsigned_minimum, MIN(a, b))
KERNEL(unsigned_maximum, MAX(a, b))
TRAPPING_KERNEL(signed_clamp, MIN(MAX(sa, sb), sc), trap_if(sb > sc, REASON_BOUNDS_REVERSED))
TRAPPING_KERNEL(unsigned_clamp, MIN(MAX(a, b), c), trap_if(b > c, REASON_BOUNDS_REVERSED))
KERNEL(zero_extend, a)
KERNEL(sign_extend, sa)

KERNEL(complement, ~a)
KERNEL(conjunction, (a & b))
KERNEL(disjunction, a | b)
KERNEL(exclusive, a ^ b)
TRAPPING_KERNEL(shift_left, a << (b & 63), trap_if(b >= width, REASON_SHIFT))
TRAPPING_KERNEL(shift_right, a >> (b & 63), trap_if(b >= width, REASON_SHIFT))
TRAPPING_KERNEL(shift_right_signed, sa >> (b & 63), trap_if(b >= width, REASON_SHIFT))
TRAPPING_KERNEL(insert, insert_field(a, b, c, d), field_trap(c, d, width))
TRAPPING_KERNEL(extract_signed, signed_field(a, b, c), field_trap(b, c, width))
TRAPPING_KERNEL(extract, a >> (b & 63) & field_mask(c), field_trap(b, c, width))
KERNEL(reverse, reversed(a) >> (64 - width))
KERNEL(count_bits, __builtin_popcountll(a))
KERNEL(lowest, highest_bit(a & -a))
KERNEL(highest_signed, highest_bit((uint64_t)(sa < 0 ? ~sa : sa)))
KERNEL(highest, highest_bit(a))

KERNEL(equal, a == b)
KERNEL(not_equal, a != b)
KERNEL(below, a < b)
KERNEL(above, a > b)
KERNEL(not_above, a <= b)
KERNEL(not_below, a >= b)
KERNEL(less, sa < sb)
KERNEL(more, sa > sb)
KERNEL(not_more, sa <= sb)
KERNEL(not_less, sa >= sb)

// For the operations with two results, this is the second.
static const IntegerRule rules[OP_COUNT] = {
    [OP_SNegate] = {negate, 1, BOUNDS_LINEAR},
    [OP_IAdd] = {add, 2, BOUNDS_LINEAR},
    [OP_ISub] = {subtract, 2, BOUNDS_LINEAR},
    [OP_IMul] = {multiply, 2, BOUNDS_LINEAR},
    [OP_UDiv] = {unsigned_divide, 2, BOUNDS_UNSIGNED, true},
    [OP_UMod] = {unsigned_modulus, 2, BOUNDS_REMAINDER, true},
    [OP_SDiv] = {divide, 2, BOUNDS_SIGNED, true},
    [OP_SRem] = {remainder_of, 2, BOUNDS_REMAINDER, true},
    [OP_SMod] = {modulus, 2, BOUNDS_REMAINDER, true},
    [OP_IAddCarry] = {carry, 2, BOUNDS_UNSIGNED},
    [OP_ISubBorrow] = {below, 2, BOUNDS_UNSIGNED},
    [OP_UMulExtended] = {unsigned_product_high, 2, BOUNDS_UNSIGNED},
    [OP_SMulExtended] = {signed_product_high, 2, BOUNDS_SIGNED},
    [OP_SAbs] = {absolute, 1},
    [OP_SSign] = {sign, 1, BOUNDS_SIGNED},
    [OP_SMin] = {signed_minimum, 2, BOUNDS_SIGNED},
    [OP_SMax] = {signed_maximum, 2, BOUNDS_SIGNED},
    [OP_UMin] = {unsigned_minimum, 2, BOUNDS_UNSIGNED},
    [OP_UMax] = {unsigned_maximum, 2, BOUNDS_UNSIGNED},
    [OP_SClamp] = {signed_clamp, 3, BOUNDS_SIGNED},
    [OP_UClamp] = {unsigned_clamp, 3, BOUNDS_UNSIGNED},
    [OP_UConvert] = {zero_extend, 1, BOUNDS_UNSIGNED},
    [OP_SConvert] = {sign_extend, 1, BOUNDS_SIGNED},
    [OP_Not] = {complement, 1, BOUNDS_LINEAR},
    [OP_BitwiseAnd] = {conjunction, 2, BOUNDS_AND},
    [OP_BitwiseOr] = {disjunction, 2, BOUNDS_OR},
    [OP_BitwiseXor] = {exclusive, 2},
    [OP_ShiftLeftLogical] = {shift_left, 2},
    [OP_ShiftRightLogical] = {shift_right, 2, BOUNDS_UNSIGNED},
    [OP_ShiftRightArithmetic] = {shift_right_signed, 2, BOUNDS_SIGNED},
    [OP_BitFieldInsert] = {insert, 4},
    [OP_BitFieldSExtract] = {extract_signed, 3},
    [OP_BitFieldUExtract] = {extract, 3},
    [OP_BitReverse] = {reverse, 1},
    [OP_BitCount] = {count_bits, 1},
    [OP_FindILsb] = {lowest, 1},
    [OP_FindSMsb] = {highest_signed, 1},
    [OP_FindUMsb] = {highest, 1},
    [OP_LogicalNot] = {complement, 1},
    [OP_LogicalAnd] = {conjunction, 2},
    [OP_LogicalOr] = {disjunction, 2},
    [OP_LogicalEqual] = {equal, 2},
    [OP_LogicalNotEqual] = {not_equal, 2},
    [OP_IEqual] = {equal, 2, BOUNDS_EQUALITY},
    [OP_INotEqual] = {not_equal, 2, BOUNDS_EQUALITY},
    [OP_ULessThan] = {below, 2, BOUNDS_UNSIGNED},
    [OP_UGreaterThan] = {above, 2, BOUNDS_UNSIGNED},
    [OP_ULessThanEqual] = {not_above, 2, BOUNDS_UNSIGNED},
    [OP_UGreaterThanEqual] = {not_below, 2, BOUNDS_UNSIGNED},
    [OP_SLessThan] = {less, 2, BOUNDS_SIGNED},
    [OP_SGreaterThan] = {more, 2, BOUNDS_SIGNED},
    [OP_SLessThanEqual] = {not_more, 2, BOUNDS_SIGNED},
    [OP_SGreaterThanEqual] = {not_less, 2, BOUNDS_SIGNED},
};

// Whether the operation, on operands read one way, gives a number that the type cannot hold.
static bool wraps(Op op, Scalar scalar, bool is_signed, uint64_t first, uint64_t second) {
    const __int128 a = is_signed ? (__int128)scalar_sign_extend(scalar, first) : first;
    const __int128 b = is_signed ? (__int128)scalar_sign_extend(scalar, second) : second;
    const __int128 most = scalar_mask(scalar) >> is_signed;
    __int128 result = 0;
    switch (op) {
    case OP_IAdd: result = a + b; break;
    case OP_ISub: result = a - b; break;
    case OP_SNegate: result = -a; break;
    case OP_SAbs: result = a < 0 ? -a : a; break;
    case OP_IMul:
    case OP_ShiftLeftLogical:
        if (__builtin_mul_overflow(a, op == OP_IMul ? b : (__int128)1 << (second & 63), &result))
            return true;
        break;
    default: break;
    }
    return result > most || result < (is_signed ? -most - 1 : 0);
}

Lanes integer_run(const IntegerOperation *operation, IntegerJob *job) {
    const Scalar scalar = operation->scalars[0];
    job->width = scalar_width(scalar);
    job->mask = value_mask(operation->result);
    for (uint32_t i = operation->rule->arity; i < INTEGER_MAX_OPERANDS; i++)
        job->operands[i] = job->operands[0];
    Lanes trapped = operation->rule->kernel(job);
    FOR_LANES (lane, operation->no_wrap ? lanes_below(job->extent) & ~trapped : 0) {
        const uint64_t a = job->operands[0][lane];
        const uint64_t b = job->operands[1][lane];
        if (((operation->no_wrap & ID_NO_SIGNED_WRAP) &&
             wraps(operation->op, scalar, true, a, b)) ||
            ((operation->no_wrap & ID_NO_UNSIGNED_WRAP) &&
             wraps(operation->op, scalar, false, a, b))) {
            job->traps[lane] = REASON_WRAP;
            trapped |= lanes_only(lane);
        }
    }
    return trapped;
}

static Column *apply(Wave *wave, const IntegerOperation *operation, Column *const *operands) {
    Pool *const pool = wave->pool;
    const uint32_t arity = operation->rule->arity;
    Column *const result = column_new(pool, operation->result);
    uint64_t traps[WAVE_LANES];
    IntegerJob job = {.results = result->nominal.bits, .traps = traps, .extent = pool->extent};
    Lanes inexact = 0;
    result->uniform = true;
    for (uint32_t i = 0; i < arity; i++) {
        job.operands[i] = operands[i]->nominal.bits;
        inexact |= operands[i]->inexact;
        result->uniform &= operands[i]->uniform;
    }
    const Lanes trapped = integer_run(operation, &job);
    FOR_LANES (lane, trapped & ~inexact & wave->active) {
        if (is_undefined_behaviour((Reason)traps[lane]))
            wave_fault(wave, lanes_only(lane), (Reason)traps[lane], true);
        column_worsen(pool, result, lanes_only(lane),
                      CAUSE(ALLOWED_POISON, traps[lane]) | pool->here);
    }
    FOR_LANES (lane, inexact & wave->active) {
        Value values[INTEGER_MAX_OPERANDS];
        for (uint32_t i = 0; i < arity; i++)
            values[i] = column_get(operands[i], lane);
        column_set(pool, result, lane,
                   integer_bounds(wave, operation, lane, values, result->nominal.bits[lane]));
    }
    return result;
}

Column *integers_apply(Wave *wave, Op op, Scalar result, Scalar scalar, Column *const *operands) {
    const IntegerOperation operation = {
        &rules[op], op, result, {scalar, scalar, scalar, scalar}, 0};
    return apply(wave, &operation, operands);
}

uint64_t integer_evaluate(Op op, Scalar scalar, uint64_t a, uint64_t b) {
    const uint64_t first[VECTOR_LANES] = {a};
    const uint64_t second[VECTOR_LANES] = {b};
    uint64_t results[VECTOR_LANES];
    uint64_t traps[VECTOR_LANES];
    IntegerJob job = {{first, second}, results, traps, .extent = VECTOR_LANES};
    integer_run(&(IntegerOperation){&rules[op], op, scalar, {scalar, scalar}, 0}, &job);
    return results[0];
}

VECTORISED static Lanes beyond_16_bits(const Plane *plane, uint64_t bias, uint32_t extent) {
    Lanes beyond = 0;
    FOR_EXTENT (lane, extent)
        beyond |= lanes_if_each(((plane->bits[lane] + bias) & 0xffff0000U) != 0, lane);
    return beyond;
}

Column *integers_relaxed(Pool *pool, Column *column, bool is_signed) {
    const uint64_t bias = is_signed ? 0x8000 : 0;
    Lanes beyond = beyond_16_bits(&column->nominal, bias, pool->extent);
    FOR_LANES (lane, column->inexact & pool->active) {
        const Value range = value_as_range(SCALAR_U32, column_get(column, lane));
        const uint32_t low = (uint32_t)(range.low.integer + bias);
        const uint32_t high = (uint32_t)(range.high.integer + bias);
        beyond |= lanes_if(low > high || high > 0xffff, lane);
    }
    return column_worsened(pool, column, beyond & pool->active, LOOSE(RELAXED_RANGE) | pool->here);
}

// "Executed as though its type were N bits in size", for N from 16 to 32. With operands that fit,
// every N gives the same if the two extremes do.
static Column *apply_relaxed(Wave *wave, const IntegerOperation *operation, Column **operands) {
    Pool *const pool = wave->pool;
    IntegerOperation narrow = *operation;
    uint64_t halves[INTEGER_MAX_OPERANDS + 2][WAVE_LANES];
    IntegerJob job = {.results = halves[INTEGER_MAX_OPERANDS],
                      .traps = halves[INTEGER_MAX_OPERANDS + 1],
                      .extent = pool->extent};
    for (uint32_t i = 0; i < operation->rule->arity; i++) {
        const Scalar scalar = operation->scalars[i];
        if (scalar_is_integer(scalar) && scalar_size(scalar) == 4)
            operands[i] = integers_relaxed(pool, operands[i], scalar_is_signed(scalar));
        for (uint32_t lane = 0; lane < pool->extent; lane++)
            halves[i][lane] = operands[i]->nominal.bits[lane] & 0xffff;
        job.operands[i] = halves[i];
    }
    Column *const result = apply(wave, operation, operands);
    if (!scalar_is_integer(operation->scalars[0]) || scalar_size(operation->scalars[0]) != 4)
        return result;
    narrow.scalars[0] = SCALAR_U16;
    Lanes differ = integer_run(&narrow, &job);
    FOR_LANES (lane, wave->active)
        differ |= lanes_if((job.results[lane] ^ result->nominal.bits[lane]) & 0xffff, lane);
    column_worsen(pool, result, differ & wave->active, LOOSE(RELAXED_RANGE) | pool->here);
    return result;
}

// Gives each component of the instruction's operands, or `op` of them, in `results`.
static void apply_to_components(Wave *wave, const Action *action, Op op, const Type *type,
                                Column **results) {
    const uint32_t flags = wave->program->module->ids[action->instruction->result].flags;
    IntegerOperation operation = {
        &rules[op], op, type->scalar, {}, flags & (ID_NO_SIGNED_WRAP | ID_NO_UNSIGNED_WRAP)};
    const uint32_t arity = operation.rule->arity;
    for (uint32_t i = 0; i < arity; i++)
        operation.scalars[i] = wave_operand_type(wave, i)->scalar;
    for (uint32_t component = 0; component < type->leaf_count; component++) {
        Column *operands[INTEGER_MAX_OPERANDS];
        for (uint32_t i = 0; i < arity; i++)
            operands[i] = wave_component(wave, i, component);
        results[component] = action->relaxed ? apply_relaxed(wave, &operation, operands)
                                             : apply(wave, &operation, operands);
    }
}

void interpret_integer(Wave *wave, const Action *action) {
    apply_to_components(wave, action, action->instruction->op, wave_result_type(wave),
                        wave->machine->results);
}

void interpret_integer_pair(Wave *wave, const Action *action) {
    const Op op = action->instruction->op;
    const Op low = op == OP_IAddCarry ? OP_IAdd : op == OP_ISubBorrow ? OP_ISub : OP_IMul;
    const Type *const type = wave_operand_type(wave, 0);
    apply_to_components(wave, action, low, type, wave->machine->results);
    apply_to_components(wave, action, op, type, wave->machine->results + type->leaf_count);
}

void interpret_any_all(Wave *wave, const Action *action) {
    const Op op = action->instruction->op == OP_Any ? OP_LogicalOr : OP_LogicalAnd;
    Column *result = wave_operand(wave, 0)[0];
    for (uint32_t i = 1; i < wave_operand_count(wave, 0); i++)
        result = integers_apply(wave, op, SCALAR_BOOL, SCALAR_BOOL,
                                (Column *const[]){result, wave_operand(wave, 0)[i]});
    wave->machine->results[0] = result;
}
