// Copies of a case with NoContraction put on or taken off, to learn what rests on it.
#pragma once

#include "core/case.h"

// Each is false if there is nothing to change, or the module's own float controls forbid it.
bool case_with_no_contraction(Arena *arena, const Case *original, Case *out);
// Only from the arithmetic operators, which are what every source language can mark as precise.
bool case_without_no_contraction(Arena *arena, const Case *original, Case *out);
