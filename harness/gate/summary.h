// What a gate's run comes to: its report, and whether it passed.
#pragma once

#include "harness/gate/gate.h"

#include <jansson.h>

// Seeds that passed are one item for each candidate. `report->problem` says why the gate cannot
// pass even if nothing failed, and `*unchecked` whether that is because nothing was checked.
void gate_summarise(Arena *arena, const Gate *gate, const GateResult *result, GateReport *report,
                    bool *unchecked);
uint64_t gate_count(const GateReport *report, GateOutcome outcome);
void gate_print(Arena *arena, FILE *out, const GateReport *report);
json_t *gate_json(Arena *arena, const GateReport *report); // the caller owns it
