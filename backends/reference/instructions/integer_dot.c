// The integer dot products of SPV_KHR_integer_dot_product.
#include "backends/reference/instructions/instructions.h"

typedef struct {
    __int128 components[4];
    Cause cause;
} Vector;

// A scalar operand is four packed bytes.
static Vector read_vector(const Wave *wave, uint32_t operand, bool is_signed, uint64_t lane) {
    const Type *const type = wave_operand_type(wave, operand);
    const bool is_packed = type->kind == TYPE_SCALAR;
    const Scalar scalar = is_packed ? SCALAR_U8 : type->scalar;
    Vector vector = {};
    for (uint32_t i = 0; i < (is_packed ? 4 : type->count); i++) {
        const Value value = column_get(wave_component(wave, operand, i), lane);
        const uint64_t bits =
            value.nominal.integer >> (is_packed ? 8 * i : 0) & scalar_mask(scalar);
        vector.components[i] = is_signed ? (__int128)scalar_sign_extend(scalar, bits) : bits;
        vector.cause = cause_join(vector.cause, value_scrambled(value, wave->pool->here));
    }
    return vector;
}

static Value dot(const Wave *wave, Op op, uint64_t lane) {
    const Scalar scalar = wave_result_type(wave)->scalar;
    const bool is_signed = op != OP_UDot && op != OP_UDotAccSat;
    const Vector a = read_vector(wave, 0, is_signed, lane);
    const Vector b = read_vector(wave, 1, op == OP_SDot || op == OP_SDotAccSat, lane);
    const __int128 most = scalar_mask(scalar) >> is_signed;
    const __int128 least = is_signed ? -most - 1 : 0;
    Cause cause = cause_join(a.cause, b.cause);
    uint64_t wrapped = 0;
    __int128 positive = 0;
    __int128 negative = 0;
    bool overflows = false;
    for (uint32_t i = 0; i < 4; i++) {
        __int128 product;
        overflows |= __builtin_mul_overflow(a.components[i], b.components[i], &product);
        __int128 *const side = product < 0 ? &negative : &positive;
        overflows |= __builtin_add_overflow(*side, product, side);
        wrapped += (uint64_t)product;
    }
    if (op == OP_SDot || op == OP_UDot || op == OP_SUDot)
        return value_of_bits(wrapped & scalar_mask(scalar), cause);

    // Only the final accumulation saturates. If any sum before it overflows, in whatever order, the
    // result is undefined.
    const Value given = column_get(*wave_operand(wave, 2), lane);
    cause = cause_join(cause, value_scrambled(given, wave->pool->here));
    if (overflows || positive > most || negative < least)
        return value_of_bits(wrapped & scalar_mask(scalar),
                             cause_worsen(cause, POISON(UNDEFINED_OPERAND) | wave->pool->here));
    const __int128 sum = positive + negative +
                         (is_signed ? (__int128)scalar_sign_extend(scalar, given.nominal.integer)
                                    : given.nominal.integer);
    return value_of_bits((uint64_t)MIN(MAX(sum, least), most) & scalar_mask(scalar), cause);
}

void interpret_integer_dot(Wave *wave, const Action *action) {
    Column *const result = column_new(wave->pool, wave_result_type(wave)->scalar);
    FOR_LANES (lane, wave->active)
        column_set(wave->pool, result, lane, dot(wave, action->instruction->op, lane));
    wave->machine->results[0] = result;
}
