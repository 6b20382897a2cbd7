// The few operations that no vector instruction does: 64-bit division, and atomics. One thread runs
// all lanes, so an atomic need only take them one at a time.
#include "backends/jit/runtime/frame.h"

#include <string.h>

static inline uint64_t operand(const Frame *frame, uint32_t row, uint32_t lane, uint32_t size) {
    const uint64_t high = size == 8 ? frame->exchange[row + 1][lane] : 0;
    return high << 32 | frame->exchange[row][lane];
}

static inline uint64_t combine(Helper helper, uint32_t size, uint64_t old, uint64_t value,
                               uint64_t comparand) {
    const uint64_t sign = UINT64_C(1) << (8 * size - 1);
    const bool is_less = (value ^ sign) < (old ^ sign);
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

[[gnu::always_inline]] static inline void help_lanes(Frame *frame, uint8_t *memory, Helper helper,
                                                     uint32_t size, uint64_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctzll(lanes);
        const uint64_t value = operand(frame, EXCHANGE_VALUE, lane, size);
        const uint64_t other = operand(frame, EXCHANGE_OTHER, lane, size);
        uint64_t result = 0;
        if (helper == HELPER_DIVIDE) {
            result = other ? value / other : UINT64_MAX;
        } else {
            uint8_t *place = memory + frame->exchange[EXCHANGE_ADDRESS][lane];
            memcpy(&result, place, size);
            const uint64_t combined = combine(helper, size, result, value, other);
            memcpy(place, &combined, size);
        }
        frame->exchange[EXCHANGE_VALUE][lane] = (uint32_t)result;
        if (size == 8)
            frame->exchange[EXCHANGE_VALUE + 1][lane] = (uint32_t)(result >> 32);
    }
}

// Each call is compiled for its constants. Counting is what most atomics do.
void jit_help(Frame *frame, uint8_t *memory, Helper helper, uint32_t size, uint64_t lanes) {
    if (size == 8)
        help_lanes(frame, memory, helper, 8, lanes);
    else if (helper == HELPER_ADD)
        help_lanes(frame, memory, HELPER_ADD, 4, lanes);
    else
        help_lanes(frame, memory, helper, 4, lanes);
}
