// What running a case gives: a backend's observation, and the reference's prediction and trace.
#pragma once

#include "core/case.h"

typedef struct {
    uint8_t *data; // as large as the resource
    // Nonzero for each byte that this backend cannot read back, and so is not compared; or null.
    const uint8_t *unobserved;
} Memory;

typedef struct {
    Memory *memory;  // after the last step, one for each resource; null if nothing ran
    const char *log; // what the compiler printed, or null
    double compile_seconds, run_seconds;
} Observation;

enum { MEMORY_SLACK = 64 };
// A copy of every resource as it starts, each followed by MEMORY_SLACK spare bytes.
Memory *memory_create(Arena *arena, const Case *test_case);
// Does a STEP_COPY or STEP_RESOLVE, which no shader compiler has a part in.
void memory_transfer(const Case *test_case, const Step *step, Memory *memory);

// A scalar that the case wrote. A packed word is one cell for each field.
typedef struct {
    Allowed allowed;
    uint32_t offset;
    uint32_t lane;   // that wrote it last
    uint32_t store;  // the instruction that did, or NONE
    uint32_t shader; // that `store` and `allowed.origin` are in
} Cell;

// In order of offset, not overlapping. A dropped fragment has only its RECORD_COVERED.
typedef LIST(Cell) Cells;

// Something that a lane did which keeps the case from a driver.
typedef struct {
    uint32_t step, lane, instruction;
    Reason reason;
    bool certain; // false if it only might happen, beyond an undecided branch or an inexact index
    bool endless; // it ran out of steps
} Fault;

typedef struct {
    uint32_t step, instruction, lane;
    uint32_t occurrence;               // how often this lane ran the instruction before
    uint32_t first_value, value_count; // the result's leaves, in Trace.values
} TraceEvent;

// An event for each label, and each result made of scalars, in the order that they ran.
typedef struct {
    LIST(TraceEvent) events;
    LIST(Allowed) values;
    bool truncated;
} Trace;

typedef struct {
    Memory *memory;     // nominal, one for each resource
    Cells *cells;       // one list for each resource
    LIST(Fault) faults; // the first of each lane that has one; memory means little if there are any
    uint8_t **blocks_run; // for each shader and block of its module: whether some lane ran it
    uint64_t steps;       // the most instructions that one lane ran
    Trace trace;          // if asked for
} Prediction;

// A frozen case with what the reference says of it.
typedef struct {
    Case test_case;
    Prediction prediction;
} Prepared;

const Cell *cells_find(const Cells *cells, uint32_t offset); // the one that holds a byte, or null
const Fault *prediction_certain_fault(const Prediction *prediction); // the first, or null
