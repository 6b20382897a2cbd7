// The parts of a signature, shared by signature.c, which writes them, and recognise.c.
#pragma once

#include "core/verdict.h"
#include "reducers/essence.h"

#define CAUSE_SEPARATOR " | "
#define CAUSE_FOLDING "folding" // the rules that several of spirv-opt's passes share

// The first field. It is known before reduction.
const char *cause_symptom(Arena *arena, const Verdict *verdict);

// Whether that and a pass are all that tell its bugs apart.
bool cause_is_in_message(const Verdict *verdict);

// The other two.
typedef struct {
    const char *pass; // or null
    Ingredients ingredients;
} Cause;

Cause cause_parse(Arena *arena, const char *signature);
// Whether it is one of those that CAUSE_FOLDING stands for.
bool cause_pass_folds(const char *pass);
// Whether a pass may hold a rule for each operation, so that operations tell its bugs apart. So
// may a whole recipe, and a target with no passes.
bool cause_pass_has_rules(const char *pass);
