// A case runs one stage at a time, so a script's vertex shader must be one that computes nothing:
// each output is an input or a constant. This finds out which.
#pragma once

#include "corpus/amber/script.h"

typedef struct {
    enum { WIRE_UNSET, WIRE_CONSTANT, WIRE_INPUT } kind;
    uint32_t value; // a 32-bit constant, or the index of a word of the input record
} Wire;

// One for each word of the output record.
const Wire *trace_wiring(Script *script, const Shader *vertex_shader);
