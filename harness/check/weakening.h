// Finds where a translation promises less than its original, though the values agree.
#pragma once

#include "core/verdict.h"
#include "harness/check/prepare.h"

typedef struct {
    const char *message;              // null if nothing was lost
    const char *instruction, *source; // in the translation
    Op op;
    Mismatches places;           // each with the original's set
    bool rests_on_rearrangement; // so it counts only once confirmed
} Weakening;

// `can_retry` says that the caller can translate the case again with NoContraction added.
Weakening find_weakening(Arena *arena, const Prepared *original, const Prepared *translation,
                         const PrepareOptions *options, bool can_retry);
