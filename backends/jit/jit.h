// The JIT's settings that are not RunOptions.
#pragma once

#include "backends/backend.h"

typedef enum {
    JIT_VALIDATES = 1 << 0,  // its IR after each stage; a fault is an ERROR_CRASH
    JIT_ALWAYS_HOT = 1 << 1, // compiles every step as it would a large one
} JitChecks;

// For tests.
void jit_set_checks(Backend *backend, JitChecks checks);
