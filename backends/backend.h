// What runs a case. A backend is a folder here whose backend.c defines `backend_kind_FOLDER`.
#pragma once

#include "core/profile.h"
#include "core/results.h"
#include "core/system.h"

#include <stdio.h>

typedef struct {
    bool compile_only;   // build the pipelines, and leave Observation.memory null
    bool may_reuse;      // what an earlier run compiled from the same shader
    double timeout;      // seconds
    uint64_t lane_steps; // what the reference needed; 0 if unknown, which means LIMIT_LANE_STEPS
    uint32_t repeats;    // for benchmarks: run this many more times, and report the fastest
    const char *dump;    // a listing to print, such as "ir" or "asm"; or null
    FILE *dump_file;
    const char *skipped_pass; // one of Backend.passes to leave out, or null
} RunOptions;

typedef struct Backend Backend;
struct Backend {
    const char *name; // with no version in it: "jit:avx2", "vulkan:llvmpipe"
    const char *version;
    Profile profile;
    Strings passes; // optional ones of its own, in order
    // The case is parsed and bound. Failure is ERROR_UNSUPPORTED, REJECTED, CRASH or TIMEOUT.
    bool (*run)(Backend *backend, Arena *arena, const Case *test_case, const RunOptions *options,
                Observation *observation, Error *error);
    void (*close)(Backend *backend); // may be null
};

typedef struct {
    const char *name; // what -b takes, before any colon
    bool foreign;     // runs code that is not shdiff's, so never in the harness's own process
    // `argument` is what follows the colon, or null. The arena outlives the backend.
    Backend *(*open)(Arena *arena, const char *argument, Error *error);
    // Adds each -b value worth trying on this machine. May be null.
    void (*list)(Arena *arena, Strings *names);
} BackendKind;

extern const BackendKind *const backend_kinds[]; // ends with null
