// Reads a user's file into cases: SPIR-V binary or text, GLSL, or an Amber script.
#pragma once

#include "core/results.h"
#include "core/system.h"

typedef struct {
    const char *entry;      // --entry, or null for every entry point
    const char *target_env; // --target-env, or null
    const char *validator;  // if set, the caller validates with it and the linked one is not asked
    Strings defines, include_folders;
    // The reference, which runs the vertex shader of a script's draw; with null they are refused.
    bool (*predict)(Arena *arena, const Case *test_case, Prediction *prediction, Error *error);
} LoadOptions;

// One for each entry point of each module, or one for a script.
typedef struct {
    // Parsed. A script's has its steps and resources; the others get theirs from corpus/inputs.h.
    Case test_case;
    // Why this one cannot run, or ERROR_NONE; the case then has its name, entry and stage alone.
    // ERROR_INVALID here means that glslang made an invalid module of valid GLSL: a finding.
    Error error;
} Loaded;

typedef LIST(Loaded) LoadedList;

// Fails if the file as a whole is unreadable, is no shader, or is invalid.
bool load_file(Arena *arena, const char *path, const LoadOptions *options, LoadedList *loaded,
               Error *error);
// The same for bytes in memory; `path` names them, and anchors the files that they mention.
bool load_bytes(Arena *arena, const char *path, Bytes bytes, const LoadOptions *options,
                LoadedList *loaded, Error *error);
// Whether a file met in a folder looks like one to load, by its name.
bool load_wants(const char *path);
