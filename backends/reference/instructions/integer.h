// Integer operations: each is written once, for exact operands, as a kernel. The bounds for inexact
// operands are found by running that same kernel on the ends of their ranges, or on every member.
#pragma once

#include "backends/reference/instructions/instructions.h"

enum { INTEGER_MAX_OPERANDS = 4 };

typedef struct {
    const uint64_t *operands[INTEGER_MAX_OPERANDS];
    uint64_t *results;
    uint64_t *traps; // the Reason why a lane's result is undefined; written for lanes that have one
    uint64_t width;  // of the first operand
    uint64_t mask;   // of the result
    uint32_t extent;
} IntegerJob;

// Gives the lanes with a trap.
typedef Lanes IntegerKernel(const IntegerJob *job);

// How the result's bounds follow from those of operands with too many members to try.
typedef enum {
    BOUNDS_NONE,
    BOUNDS_UNSIGNED, // it only rises or only falls with each operand, read as unsigned
    BOUNDS_SIGNED,
    BOUNDS_LINEAR, // it moves as far as its operands do, and may wrap
    BOUNDS_EQUALITY,
    BOUNDS_AND,
    BOUNDS_OR,
    BOUNDS_REMAINDER,
} IntegerBounds;

typedef struct {
    IntegerKernel *kernel;
    uint8_t arity;
    uint8_t bounds; // IntegerBounds
    bool divides;
} IntegerRule;

typedef struct {
    const IntegerRule *rule;
    Op op;
    Scalar result;
    Scalar scalars[INTEGER_MAX_OPERANDS];
    uint32_t no_wrap; // ID_NO_SIGNED_WRAP and ID_NO_UNSIGNED_WRAP
} IntegerOperation;

// Sets the job's width and mask, and adds the traps of the no-wrap decorations.
Lanes integer_run(const IntegerOperation *operation, IntegerJob *job);
// For a lane with an inexact operand. It reports any undefined behaviour.
Value integer_bounds(Wave *wave, const IntegerOperation *operation, uint64_t lane,
                     const Value *operands, uint64_t nominal);

INLINE bool is_undefined_behaviour(Reason reason) {
    return reason == REASON_DIVISION_BY_ZERO || reason == REASON_DIVISION_OVERFLOW;
}
