// Finds stretches of GLSL text that might be deleted. It knows brackets and little else: whether
// what is left is GLSL is for a compiler to say.
#pragma once

#include "reducers/passes.h"

// In each site `at` is where a stretch starts, and `detail` where it ends.
// Statements, declarations, comments and directives, each before those that are inside it.
Sites glsl_statements(Arena *arena, const char *text);
// Operands with their operators, qualifiers, the names of calls, and the heads of ifs and loops.
// These overlap.
Sites glsl_fragments(Arena *arena, const char *text);
// A stretch that reaches beyond the last is a parent of the rest, and stays.
const char *glsl_without(Arena *arena, const char *text, const Site *sites, uint32_t count);
