// Reads a user's file in a child process. The validator and glslang trust their input more than a
// broken compiler's output deserves, so they may crash on it, loop, or take all memory.
#pragma once

#include "corpus/load.h"

// For LoadOptions.predict.
bool load_predict(Arena *arena, const Case *test_case, Prediction *prediction, Error *error);

// As load_file. If the child dies or is late, that is ERROR_UNSUPPORTED.
bool load_file_isolated(Arena *arena, const char *path, const LoadOptions *options,
                        LoadedList *loaded, Error *error);
