// Puts what the reference knows into words: why values went unchecked, why a backend may differ.
#pragma once

#include "harness/check/check.h"

// The instruction's text, source line, operation and id; zero for NONE.
Location describe_instruction(Arena *arena, const Module *module, uint32_t instruction);
// Adds to the verdict's remarks, merging with those that it has, commonest first.
void describe_run(Arena *arena, const Evidence *evidence, const Target *target, Verdict *verdict);
// Lists the blocks that no mark covers. `reached` has one array for each shader.
void describe_blocks_not_run(Arena *arena, const Case *test_case, uint8_t *const *reached,
                             Verdict *verdict);
