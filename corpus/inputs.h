// Gives a loaded shader its step and resources: what the user gave, and the rest drawn by type.
#pragma once

#include "core/case.h"
#include "core/system.h"

typedef struct GivenInputs GivenInputs;

// `path` is an inputs file or null; `specialisations` holds each --spec NAME=VALUE.
const GivenInputs *inputs_read(Arena *arena, const char *path, const Strings *specialisations,
                               Error *error);
// NAME.json beside a shader, if it exists; otherwise null.
const char *inputs_default_path(Arena *arena, const char *shader_path);
// The keys that match nothing in any of the cases.
Strings inputs_unmatched(Arena *arena, const GivenInputs *given, const Cases *cases);

typedef enum {
    TAME_NOT,   // edge values, the shader's own constants and ordinary values, mixed
    TAME_SOME,  // ordinary values
    TAME_VERY,  // small and positive
    TAME_FULLY, // as likely as can be to stay in bounds, to end, and to have exact results
    TAME_COUNT
} Tameness;

typedef struct {
    const GivenInputs *given; // or null
    uint64_t seed;
    uint32_t attempt; // each gives other values; 0 keeps specialisation constants at their defaults
    Tameness tameness;
    bool ignores_bounds; // what looks like an index takes any value, in case the shader guards it
    uint32_t groups[3];  // --groups, or zeros
    uint32_t size[2];    // --size, or zeros
} DrawOptions;

// `shader_only` has one shader and no steps. `out` is parsed and bound, and its resources depend in
// number and size only on the shader, its specialisation and the extent. `*drew` says whether
// anything that the shader reads was left to chance, so that another attempt could differ.
bool inputs_draw(Arena *arena, const Case *shader_only, const DrawOptions *options, Case *out,
                 bool *drew, Error *error);

// Whether it has memory that it could write and that lanes share.
bool entry_point_stores(const EntryPoint *entry);

// An inputs file from which inputs_draw rebuilds this one-step case exactly, extent included.
const char *inputs_write(Arena *arena, const Case *test_case);
