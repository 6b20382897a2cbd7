// Reads a user's file in a child process. The validator and glslang trust their input more than a
// broken compiler's output deserves, so they may crash on it, loop, or take all memory.
#pragma once

#include "corpus/load.h"

// As load_file. If the child dies or is late, that is ERROR_UNSUPPORTED.
bool load_file_isolated(Arena *arena, const char *path, const LoadOptions *options,
                        LoadedList *loaded, Error *error);
