// What `shdiff sweep` measured of one built-in on one type, and how it is shown and stored.
#pragma once

#include "core/system.h"
#include "core/verdict.h"

#include <jansson.h>
#include <stdio.h>

enum {
    SWEEP_MAX_OPERANDS = 9, // scalars: three vectors, or a matrix
    SWEEP_BANDS = 84,
};

// One evaluation. Errors are in units in the last place of the nominal result.
typedef struct {
    uint64_t operands[SWEEP_MAX_OPERANDS];
    Allowed allowed;
    uint64_t actual;
    double error; // from the nominal result
    double bound; // the furthest allowed value in the direction of the error
} SweepSample;

// The inputs whose first operand has one sign and lies within a band of exponents.
typedef struct {
    double from, to;     // of the first operand
    double error, bound; // the greatest error, and the bound at the input that had it
    bool used, exceeded;
} SweepBand;

typedef struct {
    const char *builtin; // Operation.name
    Scalar type;
    const char *target, *version;
    VerdictKind verdict;
    const char *message; // why it did not run, or null
    uint32_t operand_count;
    Scalar operand_types[SWEEP_MAX_OPERANDS];
    bool exhaustive;
    // Results: those with a bound, those with none, and those of the first kind outside it.
    uint64_t checked, unchecked, outside;
    bool has_worst;
    SweepSample worst;            // the greatest error; one outside its bound, if there is any
    double bound_used;            // the greatest share of its bound that an allowed error took
    SweepBand bands[SWEEP_BANDS]; // from the most negative
} SweepResult;

typedef LIST(SweepResult) SweepResults;

void sweep_print(Arena *arena, FILE *out, const SweepResults *results);
// One item of `results`. With `bands`, it is also what the database keeps and the report plots.
json_t *sweep_json(Arena *arena, const SweepResult *result, bool bands);
