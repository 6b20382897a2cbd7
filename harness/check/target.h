// A target: translators, then a backend. Whatever might crash or hang runs in a child process that
// is replaced when it dies, so the caller sees only a failed call.
#pragma once

#include "backends/backend.h"
#include "backends/translate/translator.h"

typedef struct {
    Strings via;
    const char *backend; // as given to -b
    Strings env;         // "K=V", for the backend
    const char *label;   // or null
    const char *validator, *passes, *skip_passes;
    bool compile_only;
    double timeout; // seconds, for each compile and run
    Tolerance tolerance;
} TargetSpec;

typedef LIST(TargetSpec) TargetSpecs;

typedef enum {
    ISOLATE_ALL,     // the JIT too
    ISOLATE_FOREIGN, // for a caller that is itself a worker that may die
    ISOLATE_NOTHING, // for a debugger or a coverage-guided fuzzer
} Isolation;

typedef struct {
    TargetSpec spec;
    const char *name;    // the label, or the links joined by " | "; holds no version
    const char *version; // of each link
    Profile profile;     // what every link can take
    bool reads_glsl;
    bool is_reference; // the backend is `ref`
    bool is_foreign;   // the backend is a driver, or another's results
    bool is_recorded;  // the backend has the results of one case, and can run no other
    bool is_pair;      // the first translator gives a second module, whatever it is asked
    LIST(Translator *) translators;
    Backend *backend;
    const PassPool *pass_pool; // null unless a translator takes passes
} Target;

enum { DEFAULT_TIMEOUT_SECONDS = 10 };

// The arena outlives the target. A target belongs to the process that opened it.
Target *target_open(Arena *arena, const TargetSpec *spec, Isolation isolation, Error *error);
void target_close(Target *target);
// Opens them all, or none.
Target **targets_open(Arena *arena, const TargetSpecs *specs, Isolation isolation, Error *error);
void targets_close(Target *const *targets, uint32_t count);
// Whether a case that shdiff has changed, by probes for one, can be put to the target.
bool target_takes_edits(const Target *target);
// With --validator, or else the linked one.
bool target_validate(Arena *arena, const Target *target, Words words, Error *error);
// Sets the case's passes from its seed, or its choices, if the target takes any.
void target_draw_passes(Arena *arena, const Target *target, Case *test_case);
// The same, but a reproducer keeps its own passes unless the user has named some.
void target_settle_passes(Arena *arena, const Target *target, Case *test_case);
bool target_keeps_passes(const Target *target, const Case *test_case);
