// What Vulkan lets one floating-point instruction do: how it rounds, and whether it must keep
// denormals, NaN, infinity, the sign of zero and its place in the expression.
#pragma once

#include "backends/reference/values/column.h"
#include "core/module.h"

typedef enum {
    ROUND_EITHER_WAY,
    ROUND_NEAREST_EVEN,
    ROUND_TOWARD_ZERO,
    ROUND_NOT, // the bounds are reals, and already hold every error
} Rounding;

typedef enum { DENORMALS_MAY_FLUSH, DENORMALS_KEPT, DENORMALS_FLUSHED } Denormals;
typedef enum { SPECIALS_POISON, SPECIALS_LOOSE, SPECIALS_KEPT } Specials; // NaN and infinity

typedef enum {
    EVALUATE_AS_WRITTEN, // NoContraction
    EVALUATE_FREELY,     // it may be rearranged with its neighbours
    EVALUATE_FORMULA,    // a step of a formula that precision is inherited from, in any order
} Evaluation;

typedef struct {
    uint8_t scalar, rounding, denormals, specials, evaluation;
    bool relaxed, keeps_zero;
    bool tracks_zero; // some instruction of the shader keeps the sign of zero
} FloatEnvironment;

struct FloatRules {
    FloatEnvironment environment;
    // The precision that is promised: the step at 1, the least normal and the greatest value.
    double epsilon, tiny, huge;
    // The rows of the precision table that differ for halves.
    double wave_error, logarithm_error, exponential_ulps, arc_tangent_ulps;
    double stated_one; // 1 if a logarithm of it must be exactly 0, and otherwise a NaN
    // Like the first three, for nominal values, which always have the whole precision of the type.
    double nominal_epsilon, nominal_tiny, nominal_huge;
    double nominal_overflow;   // what a greater one becomes
    double nominal_truncation; // 1 to round toward zero, and otherwise 0
    double nominal_flush;      // a nominal value below this becomes zero
    Cause special;             // of NaN and infinity, or 0 if they are kept
    Cause rounded;             // of a rounded result
    Cause zero;                // of a zero result
    Cause reordered_zero;      // and of one that another order of operations could give
    Cause taint;               // CAUSE_REARRANGED if it may be combined with its operands
    Cause ends;                // CAUSE_ENDS if no extra precision may be kept
    Cause marks;               // the flags that every inexact result has
    Cause here;                // Pool.here, in the copy that a loop over lanes works with
    uint8_t operand_key;       // equal for rules that treat operands alike
    bool half;                 // the precision table's second column applies
};

// Equal environments give the same pointer.
const FloatRules *float_rules(Pool *pool, FloatEnvironment environment);
// For the floats of type `scalar` that an instruction takes or gives; null is a load or a store.
FloatEnvironment float_environment(const Module *module, const EntryPoint *entry,
                                   const Instruction *instruction, Scalar scalar);
