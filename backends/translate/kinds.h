// The kinds of translator, and what they share.
#pragma once

#include "backends/translate/translator.h"
#include "core/process.h"

// Each fills in all but the name. The linked ones take the words that follow their name.
Translator *command_open(Arena *arena, const char *description, Error *error);
Translator *linked_spirv_opt_open(Arena *arena, Strings options, Error *error);
Translator *linked_glslang_open(Arena *arena, Strings options, Error *error);
Translator *linked_spirv_cross_open(Arena *arena, Strings options, Error *error);

bool linked_spirv_opt_knows(const char *flag);

// What a command prints for --help, asked of the words before its first placeholder; or "".
const char *command_help(Arena *arena, const char *description);

// The same if it names spirv-opt's passes, and otherwise "".
const char *passes_help(Arena *arena, const char *description);
// The words with {passes} replaced by the request's passes. Each must be a pass that `help`, from
// passes_help, names, or that the linked library has.
bool passes_substitute(Arena *arena, Strings words, const char *help, const char *passes,
                       Strings *out, Error *error);

// The module to hand to a tool that is run with these arguments.
Words words_for_arguments(Arena *arena, const Shader *shader, Strings arguments);

// Fails with the line of a tool's log that gives its reason: as ERROR_UNSUPPORTED if the tool says
// that it lacks a feature, otherwise as ERROR_REJECTED. `fallback` stands in for an empty log.
bool refusal_from_log(Arena *arena, const char *log, const char *fallback, Error *error);
const char *log_error_line(Arena *arena, const char *log); // or null if it is blank

// What a shader can use and still be said in GLSL.
Profile glsl_profile(bool es);
// Compiles the GLSL that a tool made of `shader`. Fails with ERROR_INVALID.
bool glsl_output_compile(Arena *arena, const Shader *shader, const char *glsl,
                         Translation *translation, Error *error);
