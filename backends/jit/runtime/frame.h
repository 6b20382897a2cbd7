// What compiled code and the C around it agree on.
#pragma once

#include "backends/jit/ir/ir.h"

// A row that holds any word in bounds is accessed whole, so this much on either side of a buffer
// must be the JIT's own.
enum { GUARD_BYTES = 1024 };

typedef struct Frame Frame;

// Work that is done lane by lane, in C. Operands and results are in Frame.exchange.
typedef enum {
    HELPER_DIVIDE, // unsigned 64-bit VALUE by OTHER, into VALUE
    // The rest are atomic: memory at ADDRESS is combined with VALUE, which gets what was there.
    HELPER_EXCHANGE,
    HELPER_COMPARE_EXCHANGE, // if it equals OTHER
    HELPER_ADD,
    HELPER_SMIN,
    HELPER_UMIN,
    HELPER_SMAX,
    HELPER_UMAX,
    HELPER_AND,
    HELPER_OR,
    HELPER_XOR,
} Helper;

// A 64-bit operand takes two rows, the low words first.
enum { EXCHANGE_VALUE = 0, EXCHANGE_OTHER = 2, EXCHANGE_ADDRESS = 4, EXCHANGE_ROWS = 5 };

// `size` is of the operands in bytes, and `lanes` has a bit for each lane to work on.
typedef void HelpFunction(Frame *frame, uint8_t *memory, Helper helper, uint32_t size,
                          uint64_t lanes);
HelpFunction jit_help;

// All the state of one vector of lanes. Its private variables follow, then its spilled values.
struct Frame {
    int64_t fuel; // how many more times its loops may go round
    HelpFunction *help;
    uint32_t workgroup[3];
    uint32_t first_lane; // in the workgroup, or in the draw
    alignas(64) uint32_t exchange[EXCHANGE_ROWS][MAX_LANES];
    uint32_t scratch[2][MAX_WIDTH]; // for the machine code of one node
};

// Runs from the start of the code, or from after a barrier. The result is one of these two, or else
// the vector is at a barrier, and it is the offset in the code to go on from.
enum { CODE_FINISHED = 0, CODE_OUT_OF_FUEL = -1 };
typedef int32_t CompiledCode(Frame *frame, uint8_t *memory, const void *literals);
