// Shows findings and runs to people and to scripts.
#pragma once

#include "reports/target_text.h"

#include <jansson.h>
#include <stdio.h>

void findings_print(Arena *arena, FILE *out, const Findings *findings);
json_t *finding_json(Arena *arena, const Finding *finding); // the caller owns it

typedef struct {
    Finding finding;
    FindingCase shown;
    Sightings sightings;
    StateChanges history;
} FindingDetails;

void finding_details_print(Arena *arena, FILE *out, const FindingDetails *details);
json_t *finding_details_json(Arena *arena, const FindingDetails *details);

// "1000 agree, 3 mismatch; checked 97.1% of 81920 values, 94.0% of 30720 floats".
const char *totals_text(Arena *arena, const Totals *totals);
// Sets a count for each verdict, and those of the tally.
void totals_set_json(json_t *object, const Totals *totals);

const char *duration_text(Arena *arena, double seconds); // "4.2s", "3m05s", "8h00m"
// Rounded down, so that 100% means all.
const char *share_text(Arena *arena, uint64_t checked, uint64_t unchecked);
const char *time_text(Arena *arena, double time); // "2027-01-02T17:36:21Z"
