// One reader for each kind of file. They are shared with corpus/amber/, whose scripts hold shaders.
#pragma once

#include "corpus/load.h"

typedef struct {
    Arena *arena;
    const char *path;
    const LoadOptions *options;
    uint32_t version; // of SPIR-V, from --target-env or a script; or 0 to work it out
    Error *error;
} Reader;

typedef LIST(Words) Modules;

// "vulkan1.1", "vulkan1.1spv1.4", "spv1.3" and so on, as the SPIR-V version that they mean.
bool version_from_environment(const char *name, uint32_t *version, Error *error);

bool is_spirv_binary(Bytes bytes);
bool is_spirv_text(const char *text);
// Each gives valid modules, or fails. With a validator of the user's, they may be invalid.
bool read_spirv_binary(const Reader *reader, Bytes bytes, Words *words);
bool read_spirv_text(const Reader *reader, char *text, Modules *modules);

// Validates a module, first taking out any debug information that the linked SPIRV-Tools refuses.
bool accept_module(Arena *arena, Words *words, Error *error);
// Says, before a message of SPIRV-Tools, whether the module is invalid or too new. Gives false.
bool blame_module(Error *error);

// Whether variables that cannot share a binding did; `words` then has them apart.
bool separate_bindings(Arena *arena, const Module *module, Words *words);

// By the file's name, or else by `#pragma shader_stage`.
bool glsl_stage_of(const Reader *reader, const char *source, Stage *stage);
// Sets the shader's words and GLSL, for its stage. The words are not validated.
bool read_glsl(const Reader *reader, const char *source, Shader *shader);
bool has_glsl_name(const char *path);
