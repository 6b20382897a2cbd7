// The JIT's settings that are not RunOptions.
#pragma once

#include "backends/backend.h"

typedef struct {
    bool validates;  // its IR after each stage; a fault is an ERROR_CRASH
    bool always_hot; // it compiles every step as it would a large one
} JitChecks;

// For tests.
void jit_set_checks(Backend *backend, JitChecks checks);
