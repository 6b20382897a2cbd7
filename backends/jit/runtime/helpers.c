// The few operations that no vector instruction does: 64-bit division, and atomics. One thread runs
// all lanes, so an atomic need only take them one at a time.
#include "backends/jit/runtime/frame.h"

#include "core/scalar.h"

static uint64_t operand(const Frame *frame, uint32_t row, uint32_t lane, Scalar scalar) {
    const uint64_t high = frame->exchange[row + 1][lane];
    return (high << 32 | frame->exchange[row][lane]) & scalar_mask(scalar);
}

static uint64_t combine(Helper helper, Scalar scalar, uint64_t old, uint64_t value,
                        uint64_t comparand) {
    const bool is_less = scalar_sign_extend(scalar, value) < scalar_sign_extend(scalar, old);
    switch (helper) {
    case HELPER_COMPARE_EXCHANGE: return old == comparand ? value : old;
    case HELPER_ADD: return old + value;
    case HELPER_SMIN: return is_less ? value : old;
    case HELPER_SMAX: return is_less ? old : value;
    case HELPER_UMIN: return MIN(old, value);
    case HELPER_UMAX: return MAX(old, value);
    case HELPER_AND: return old & value;
    case HELPER_OR: return old | value;
    case HELPER_XOR: return old ^ value;
    default: return value;
    }
}

void jit_help(Frame *frame, uint8_t *memory, Helper helper, uint32_t size, uint64_t lanes) {
    const Scalar scalar = size == 8 ? SCALAR_U64 : SCALAR_U32;
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(lanes);
        const uint64_t value = operand(frame, EXCHANGE_VALUE, lane, scalar);
        const uint64_t other = operand(frame, EXCHANGE_OTHER, lane, scalar);
        uint64_t result;
        if (helper == HELPER_DIVIDE) {
            result = other ? value / other : UINT64_MAX;
        } else {
            uint8_t *place = memory + frame->exchange[EXCHANGE_ADDRESS][lane];
            result = scalar_load(scalar, place);
            scalar_store(scalar, place, combine(helper, scalar, result, value, other));
        }
        frame->exchange[EXCHANGE_VALUE][lane] = (uint32_t)result;
        frame->exchange[EXCHANGE_VALUE + 1][lane] = (uint32_t)(result >> 32);
    }
}
