// The built-in variables that programs use, and what each printer must declare for them.
#pragma once

#include "core/profile.h"
#include "corpus/generator/fact.h"

typedef struct {
    SpvBuiltIn spirv;
    const char *name; // in GLSL
    uint32_t stages;  // 1 << Stage
    Scalar scalar;
    uint8_t count;    // of components
    uint8_t elements; // of an array, or 0
    bool is_output;
    bool is_desktop_only; // in GLSL
    Level level;
    double low, high;         // of an input
    uint32_t features;        // that it needs
    SpvCapability capability; // or 0. One that has a capability needs SPIR-V 1.3.
    const char *extension;    // of GLSL, or null
} Builtin;

extern const Builtin builtins[];
extern const uint32_t builtin_count;
