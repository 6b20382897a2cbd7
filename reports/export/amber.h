// Writes a case as an AmberScript whose expectations are the allowed sets. amber.c lays out the
// script; the other amber_*.c files each write one part of it.
#pragma once

#include "core/stage_io.h"
#include "reports/export/export.h"

// The module of a script that had to change it, and what the translators make of that module.
#define AMBER_SHADER_FILE "script.spv"
#define TRANSLATED_FILE "translated.spv"

typedef struct {
    const char *text;
    // The same with its shader read from TRANSLATED_FILE; null if the case has several shaders.
    const char *translated;
    // The module under test as the script runs it. If `changed`, it is not the case's own, and
    // `changed` says how; it must then be written as AMBER_SHADER_FILE.
    Words module;
    const char *changed;
    bool rejects_actual; // some expectation excludes a wrong value that the target gave
} AmberScript;

// Fails with ERROR_UNSUPPORTED, naming what AmberScript cannot say.
bool amber_script(Arena *arena, const Export *export, AmberScript *script, Error *error);

// The script so far, in the order that its parts will have.
typedef struct {
    Arena *arena;
    Bailout *bailout;
    const Export *export;
    const Case *test_case;
    Text features, helpers, resources, pipelines, commands, expectations;
    Words *modules; // for each shader
    AmberScript *script;
} Script;

#define REFUSE(script, ...) bail((script)->bailout, ERROR_UNSUPPORTED, __VA_ARGS__)

// amber.c
void amber_shader(Script *script, Text *text, const char *name, Stage stage, Words words,
                  const char *file);

// amber_features.c
void amber_require(Script *script, const char *line); // once, however often called
void amber_require_module(Script *script, Words words);

// amber_resources.c
const char *amber_resource_name(Script *script, uint32_t resource);
void amber_declare_resource(Script *script, uint32_t index);
void amber_declare_buffer(Script *script, const char *name, Scalar element, Bytes data);
void amber_bind_resources(Script *script, const Step *step);

// amber_draw.c: the inside of a pipeline, its commands, and the expectations of its outputs.
void amber_draw(Script *script, const Step *step, const char *pipeline);

// amber_expect.c
// Amber compares a buffer's contents as the one type that it was declared with, and only from the
// start of a texel.
typedef struct {
    const char *name;
    Scalar element;
    uint32_t channels; // 1, but for an image
} AmberView;

// A scalar of the script's memory and what is known of it.
typedef struct {
    uint32_t offset;
    Allowed allowed;
    const Mismatch *wrong; // what the target made of it, if that was not allowed; or null
    uint64_t actual;       // of a wrong one
} Claim;

typedef LIST(Claim) Claims;

// All that a sound target is certain to satisfy.
Claims amber_claims(Script *script, uint32_t resource);
// The integer type in which these claims tell the wrong values apart best.
Scalar amber_element_for(const Claims *claims);
void amber_expect(Script *script, AmberView view, Claims *claims); // sorts them
// A number as Amber's tokenizer wants it for this type.
const char *amber_number(Arena *arena, Scalar scalar, uint64_t bits);
