// What turns a shader into other SPIR-V: a user's command, or a linked library.
#pragma once

#include "core/case.h"
#include "core/profile.h"
#include "core/random.h"
#include "core/system.h"

typedef struct {
    const Shader *shader;
    const char *passes; // for {passes}, separated by spaces; null means -O
    double timeout;     // seconds
} TranslateRequest;

typedef struct {
    Words words;     // not validated
    const char *log; // what the tool printed, capped, on failure too; or null
} Translation;

typedef struct Translator Translator;
struct Translator {
    const char *name; // as the user gave it
    const char *version;
    bool reads_glsl;   // takes Shader.glsl, not the words
    bool takes_passes; // has {passes}, or is the linked spirv-opt
    Profile profile;   // what can pass through it
    // Failure is ERROR_REJECTED, CRASH or TIMEOUT; UNSUPPORTED if the tool says that the shader is
    // beyond it; INVALID if its output is no module; INPUT if it cannot be started.
    bool (*translate)(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error);
    void (*close)(Translator *translator); // may be null
};

// `description` is the value of --via. The arena outlives the translator.
Translator *translator_open(Arena *arena, const char *description, Error *error);
// Whether it runs in the caller's process, and so can take it down. A command cannot.
bool translator_is_linked(const char *description);

// Makes a compiler that the program links a value of --via, by its name. It must stay alive.
void translator_register(Translator *translator);

// The spirv-opt flags that {passes} may become for one tool.
typedef struct PassPool PassPool;
// `only` and `skip` are the values of --passes and --skip-passes, or null.
const PassPool *pass_pool_create(Arena *arena, const char *description, const char *only,
                                 const char *skip, Error *error);
// The passes of the first that the second has too; or the first, if they share none.
const PassPool *pass_pool_intersect(Arena *arena, const PassPool *first, const PassPool *second);
const char *pass_pool_draw(Arena *arena, const PassPool *pool, Random *random);
// The same list with -O, -Os and --legalize-hlsl written out as single passes.
const char *passes_expand(Arena *arena, const char *passes);

// Runs the command of --validator on the words. Fails with ERROR_INVALID and its message.
bool validator_run(Arena *arena, const char *command, Words words, double timeout, Error *error);
