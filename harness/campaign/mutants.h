// Cases that are made from a user's shaders, for `fuzz --corpus`.
#pragma once

#include "core/system.h"
#include "harness/check/prepare.h"

// Every entry point below the folder that shdiff can run, of those stages (1 << Stage; 0 for all).
// Says on standard error how many files it left out.
bool mutants_load_parents(Arena *arena, const char *folder, uint32_t stages, Cases *parents,
                          Error *error);
// Fails with ERROR_UNSUPPORTED if the reference cannot run it.
bool mutant_prepare(Arena *arena, const Cases *parents, uint64_t seed, const Target *target,
                    Prepared *prepared, Error *error);
