// A rule of SPIR-V that spirv-val checks only since 2024.2: no id or member has a decoration twice.
// It is asked of what a compiler makes, and not of a user's module, which still runs.
#pragma once

#include "core/module.h"

// Fails with ERROR_INVALID, naming the decoration.
bool module_repeats_no_decoration(Arena *arena, const Module *module, Error *error);
