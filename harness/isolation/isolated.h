// A backend or a linked translator that lives in a child process, behind its usual interface.
#pragma once

#include "backends/backend.h"
#include "backends/translate/translator.h"

// `env` holds "K=V" settings, made in the child before the backend opens.
Backend *isolated_backend_open(Arena *arena, const BackendKind *kind, const char *argument,
                               const Strings *env, Error *error);
Translator *isolated_translator_open(Arena *arena, const char *description, Error *error);
// Makes those settings in this process.
void environment_apply(Arena *arena, const Strings *env);
