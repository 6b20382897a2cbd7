// The reference as a backend, "ref" or "ref:N" for subgroups of N. It gives the nominal values.
#include "backends/backend.h"
#include "backends/reference/reference.h"
#include "core/cpu_clock.h"

#include <stdlib.h>

static bool run(Backend *backend, Arena *arena, const Case *test_case, const RunOptions *options,
                Observation *observation, Error *error) {
    *observation = (Observation){};
    if (options->compile_only)
        return true;
    const ReferenceOptions reference = {.profile = &backend->profile};
    Prediction prediction;
    Arena *const scratch = options->repeats ? arena_create() : nullptr;
    bool ran = true;
    for (uint32_t i = 0; ran && i <= options->repeats; i++) {
        if (scratch)
            arena_reset(scratch);
        const double start = cpu_seconds();
        ran = reference_run(i < options->repeats ? scratch : arena, test_case, &reference,
                            &prediction, error);
        const double seconds = cpu_seconds() - start;
        observation->run_seconds = i == 0 ? seconds : MIN(observation->run_seconds, seconds);
    }
    if (scratch)
        arena_destroy(scratch);
    if (!ran)
        return false;
    for (uint32_t i = 0; i < prediction.faults.count; i++)
        if (prediction.faults.items[i].endless)
            return fail(error, ERROR_TIMEOUT, "%s", reason_text(REASON_ENDLESS));
    observation->memory = prediction.memory;
    return true;
}

static Backend *open_reference(Arena *arena, const char *argument, Error *error) {
    Backend *const backend = NEW(arena, Backend);
    *backend =
        (Backend){.name = "ref", .version = SHDIFF_VERSION, .profile = profile_full(), .run = run};
    if (!argument)
        return backend;
    char *end;
    const unsigned long size = strtoul(argument, &end, 10);
    if (*end || size < 4 || size > 64 || (size & (size - 1))) {
        error_set(error, ERROR_INPUT, "ref:%s: the subgroup size must be 4, 8, 16, 32 or 64",
                  argument);
        return nullptr;
    }
    backend->name = arena_printf(arena, "ref:%lu", size);
    backend->profile.subgroup_size = (uint32_t)size;
    return backend;
}

static void list(Arena *arena, Strings *names) {
    LIST_PUSH(arena, names, "ref");
}

extern const BackendKind backend_kind_reference;
const BackendKind backend_kind_reference = {.name = "ref", .open = open_reference, .list = list};
