// The only wrapper of glslang.
#pragma once

#include "core/module.h"
#include "core/system.h"

typedef struct {
    Stage stage;
    uint32_t version; // of SPIR-V; 0 means 1.3
    const char *path; // names the source in messages and anchors #include; may be null
    Strings defines;  // "NAME" or "NAME=VALUE"
    Strings include_folders;
    bool lines; // add OpLine
} GlslOptions;

// Fails with ERROR_REJECTED and glslang's message. The result is not validated.
bool glsl_compile(Arena *arena, const char *source, const GlslOptions *options, Words *words,
                  Error *error);
// The source after preprocessing, which needs no defines and no other files; or null.
const char *glsl_expand(Arena *arena, const char *source, const GlslOptions *options, Error *error);
bool glsl_has_include(const char *source);
const char *glsl_compiler_version(void);
