// The generator: choices, then a program tree, then SPIR-V and GLSL.
#pragma once

#include "core/case.h"
#include "core/profile.h"

typedef struct {
    Profile profile;
    bool glsl;             // keep to what GLSL can say, and print it too
    uint32_t stages;       // 1 << Stage, or 0 for all
    uint32_t instructions; // about how many in the whole module, or 0 to draw a size
    OpSet avoided;         // operations to leave out, to steer away from known bugs
} GenerateOptions;

// Each gives a parsed, bound case of at least 64 lanes, with inputs and with its choices. Failure
// is a fault of shdiff's. `spans` may be null.
bool generate_from_seed(Arena *arena, uint64_t seed, const GenerateOptions *options, Case *out,
                        Error *error);
bool generate_from_choices(Arena *arena, const Choices *choices, const GenerateOptions *options,
                           Case *out, Spans *spans, Error *error);
// Splits a fuzzer's bytes into streams.
Choices choices_from_bytes(Arena *arena, Bytes bytes);
// Bytes that split into the choices of a seed, or into others that give the same case.
Bytes choices_to_bytes(Arena *arena, const Choices *choices);

// The same case with other inputs, tamer as `attempt` grows from 1: what undefined lanes are
// drawn again from.
Case generate_other_inputs(Arena *arena, const Case *generated, uint32_t attempt);
