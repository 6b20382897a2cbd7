// Shows verdicts to people and to scripts.
#pragma once

#include "core/results.h"
#include "core/verdict.h"
#include "reports/text.h"

#include <jansson.h>
#include <stdio.h>

// A headline, then whatever the verdict holds: the location, lanes, remarks and the log's end.
void verdict_print(Arena *arena, FILE *out, const Verdict *verdict);
// What verdict_print would write to a file.
const char *verdict_text(Arena *arena, const Verdict *verdict);
// One line, not yet made printable: the message, or what went wrong where, or what was checked.
const char *verdict_summary(Arena *arena, const Verdict *verdict);
// How many representable values a float lies from the nearest allowed one; 0 if that means nothing.
uint64_t mismatch_ulp(const Mismatch *mismatch);
// A row of headings, then the first `most` wrong values.
Table lanes_table(Arena *arena, Stage stage, const Mismatches *lanes, uint32_t most);
// One item of triage's `results`. The caller owns it.
json_t *verdict_json(Arena *arena, const Verdict *verdict);
void json_set_tally(json_t *object, const Tally *tally); // one key for each count

// What `shdiff run` shows of one case. With `cells` (one list a resource, or null), values that are
// poison show as such, and the text gives ranges.
void outputs_print(Arena *arena, FILE *out, const Case *test_case, const Memory *memory,
                   const Cells *cells);
// A row of values for each lane of a step. Neighbours that hold the same share a row.
void lanes_print(Arena *arena, FILE *out, const Case *test_case, const Step *step,
                 const Strings *lanes);
// The `outputs` object of `shdiff run --json`. The caller owns it.
json_t *outputs_json(Arena *arena, const Case *test_case, const Memory *memory, const Cells *cells);
// A number, true or false; "nan", "inf" or "-inf"; or a decimal string for a u64 past INT64_MAX.
json_t *scalar_json(Scalar scalar, uint64_t bits);
// The same, for a number that may not be finite.
json_t *real_json(double value);
// Any bytes as a JSON string, or null for null. What is not UTF-8 becomes U+FFFD.
json_t *text_json(const char *text);
void json_set_count(json_t *object, const char *key, uint64_t count);
// Prints one document and a newline, and releases it.
void json_print(FILE *out, json_t *document);
