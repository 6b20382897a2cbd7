// The results that Skia and Tint state for their own shaders, checked on any backend.
#pragma once

#include "harness/triage/triage.h"

#include <jansson.h>

// Each fails, saying what was wrong, unless every entry point gives the answer.
bool answer_is_green(Arena *arena, const char *path, const char *uniforms, Target *target,
                     Error *error);
// `answer` is the file's entry in answers.json.
bool answer_is_right(Arena *arena, const char *path, const json_t *answer, Target *target,
                     Error *error);
