// Takes bytes as a user's file through loading, drawing, the reference and the JIT. The property is
// that nothing crashes or hangs, and that every refusal has a message.
#pragma once

#include "core/random.h"
#include "corpus/load.h"

// Each gives whether a case ran. `name` tells GLSL's stage.
bool exercise_file(const char *name, Bytes bytes);
// The bytes are an inputs file, for shaders that have every kind of input.
bool exercise_inputs(Bytes bytes);
// The bytes are a gate's file of known failures. Once updated, it must read back with the update.
bool exercise_known(Bytes bytes);

// Changes a module so that it often stays valid: an operand becomes another, or a telling number.
void mutate_module(Random *random, uint32_t *words, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
