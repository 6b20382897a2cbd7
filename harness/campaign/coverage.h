// Which operations ran, on which types, and which of them a checked value depended on.
#pragma once

#include "core/finding.h"
#include "core/results.h"

// The last column is for operations with no scalar type.
typedef struct {
    struct {
        uint64_t exercised, checked;
    } cases[OP_COUNT][SCALAR_COUNT + 1];
} CoverageTable;

// One operation and type that a case exercised.
typedef struct {
    uint16_t op;
    uint8_t type;
    bool checked;
} Use;

typedef LIST(Use) Uses;

// Appends each of the case's uses once. `uses` is in `lasting`.
void coverage_measure(Arena *arena, const Prepared *prepared, Arena *lasting, Uses *uses);
void coverage_add(CoverageTable *table, const Uses *uses);
Coverages coverage_rows(Arena *arena, const CoverageTable *table);
