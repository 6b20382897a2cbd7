// Measures one built-in's error on a target: a one-instruction kernel is run over many inputs, and
// each result is held against the set that the reference allows.
#pragma once

#include "harness/check/target.h"
#include "reports/sweep_report.h"

typedef struct {
    Scalar scalar;
    uint8_t rows, columns; // 1 and 1 for a scalar
} Shape;

static inline uint32_t shape_scalars(Shape shape) {
    return (uint32_t)shape.rows * shape.columns;
}

// A built-in on one float type. Modf and Frexp have two results.
typedef struct {
    Op op;
    Scalar type;
    uint32_t operand_count, result_count;
    Shape operands[3], results[2];
} Builtin;

// False if the operation is no float built-in, or is not defined on the type.
bool builtin_describe(Op op, Scalar type, Builtin *builtin);
// By its name in SPIR-V or GLSL; OP_UNKNOWN if there is none.
Op builtin_named(const char *name);
// The bits of all its operands together.
uint32_t builtin_input_bits(const Builtin *builtin);

enum { KERNEL_GROUP_LANES = 64 };

// Operand i is in the buffer at binding i and the results follow, each a flat array of scalars.
Words builtin_kernel(Arena *arena, const Builtin *builtin);

// Fills `values` with every scalar of every operand of input number `index`. If `exhaustive`, the
// index is the bits themselves. Otherwise the first 65,536 give an f16 operand every value.
void builtin_inputs(const Builtin *builtin, uint64_t seed, uint64_t index, bool exhaustive,
                    uint64_t *values);

typedef LIST(Builtin) Builtins;

typedef struct {
    uint64_t samples, seed;
    bool exhaustive; // try every input of a built-in that takes 32 bits or fewer
    uint32_t jobs;
    // Called with the share of all the work that is done; may be null.
    void (*progress)(const Builtin *builtin, double share);
} SweepOptions;

// Appends one result for each built-in. What the target does is in their verdicts, so this fails
// only if the target cannot be opened or shdiff itself goes wrong.
bool sweep_target(Arena *arena, const TargetSpec *spec, const Builtins *builtins,
                  const SweepOptions *options, SweepResults *results, Error *error);

// A result with no samples yet.
SweepResult sweep_begin(const Builtin *builtin, const SweepOptions *options);
// Checks `lanes` inputs from number `first`, and adds them to `result`.
bool sweep_batch(Arena *arena, const Builtin *builtin, Target *target, uint64_t seed,
                 uint64_t first, uint32_t lanes, SweepResult *result, Error *error);
void sweep_add_sample(SweepResult *result, const Allowed *allowed, uint64_t actual,
                      const uint64_t *operands);
// Adds the samples of one result to those of another.
void sweep_merge(SweepResult *sum, const SweepResult *part);
