// The steps from choices to a case, which generate.c takes in this order.
#pragma once

#include "corpus/generate.h"
#include "corpus/generator/chooser.h"
#include "corpus/generator/tree.h"

const Program *program_build(Arena *arena, Chooser *structure, const GenerateOptions *options);
Words program_print_spirv(Arena *arena, const Program *program, Chooser *spelling);
const char *program_print_glsl(Arena *arena, const Program *program, Chooser *spelling);

// Values for some of the specialisation constants.
Specialisations program_draw_specialisations(Arena *arena, const Program *program, Random *random);
// Adds the step and its resources to a case whose shader is parsed.
void program_draw_inputs(Arena *arena, const Program *program, Random *random, Case *test_case);
