// Compares the files of one name in two folders, such as a compiler's golden outputs.
#pragma once

#include "harness/triage/triage.h"

typedef enum {
    FILE_ALONE, // not part of a comparison of folders
    FILE_IDENTICAL,
    FILE_CHANGED, // in nominal values, precision or interface
    FILE_ADDED,
    FILE_REMOVED,
    FILE_FIXED, // the old one held an error or was invalid
    FILE_BROKEN,
    FILE_BOTH_INVALID,
    FILE_STATE_COUNT
} FileState;

const char *file_state_name(FileState state);

// The shaders below a folder, relative to it, added to a sorted list without repeats.
bool folder_shaders(Arena *arena, const char *folder, Strings *names, Error *error);

// Never fails: what cannot be read or run is a result too.
FileState compare_files(Arena *arena, const char *old_path, const char *new_path,
                        const TriageOptions *options, Target *const *targets, uint32_t target_count,
                        TriageResults *results);
// A result that says why a whole file could not run.
TriageResult unreadable_result(Arena *arena, const char *path, const Error *error);
