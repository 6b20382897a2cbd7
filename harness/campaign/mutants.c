// Loads the shaders to mutate, and looks for a mutant whose behaviour is defined.
#include "harness/campaign/mutants.h"

#include "corpus/mutate.h"
#include "harness/isolation/loading.h"
#include "harness/triage/folders.h"
#include "reports/text.h"

enum { LANE_STEPS = 1 << 16 }; // a mutant that needs more is given up, since many never end

// False if it has none to add.
static bool add_parents(Arena *arena, const char *path, uint32_t stages, Cases *parents,
                        Error *error) {
    LoadedList loaded;
    if (!load_file_isolated(arena, path, &(LoadOptions){}, &loaded, error))
        return false;
    bool any = false;
    for (const Loaded *each = loaded.items; each < loaded.items + loaded.count; each++) {
        if (each->error.kind != ERROR_NONE) {
            error_set(error, each->error.kind, "%s: %s", path, each->error.message);
            continue;
        }
        any = true;
        if (each->test_case.shaders.count &&
            (!stages || stages >> each->test_case.shaders.items[0].stage & 1))
            LIST_PUSH(arena, parents, each->test_case);
    }
    return any;
}

bool mutants_load_parents(Arena *arena, const char *folder, uint32_t stages, Cases *parents,
                          Error *error) {
    Strings names = {};
    if (!folder_shaders(arena, folder, &names, error))
        return false;
    uint32_t left_out = 0;
    Error first = {};
    for (uint32_t i = 0; i < names.count; i++)
        left_out += !add_parents(arena, path_join(arena, folder, names.items[i]), stages, parents,
                                 left_out ? &(Error){} : &first);
    if (left_out)
        fprintf(stderr, "shdiff: warning: %s left out of the corpus; the first: %s\n",
                text_count(arena, left_out, "file"), text_printable(arena, first.message));
    return parents->count > 0 ||
           fail(error, ERROR_INPUT, "there is no shader to mutate in %s", folder);
}

bool mutant_prepare(Arena *arena, const Cases *parents, uint64_t seed, const Target *target,
                    Prepared *prepared, Error *error) {
    if (target->reads_glsl)
        return fail(error, ERROR_UNSUPPORTED, "%s reads GLSL, and mutants are SPIR-V",
                    target->name);
    PrepareOptions options = prepare_options_for(target);
    options.lane_steps = LANE_STEPS;
    bool is_prepared = false;
    for (uint32_t attempt = 0; attempt < MUTATE_ATTEMPTS; attempt++) {
        Case mutant;
        if (!mutate_from_seed(arena, parents, seed, attempt, &target->profile, &mutant, error))
            return false;
        mutant.seed = seed;
        PreparedList draws;
        is_prepared = prepare_loaded(arena, &mutant, &(DrawOptions){.seed = seed}, 1, &options,
                                     &draws, error);
        if (is_prepared)
            *prepared = draws.items[0];
        if (is_prepared && prepared->prediction.faults.count == 0)
            break;
    }
    if (!is_prepared)
        error->kind = ERROR_UNSUPPORTED;
    return is_prepared;
}
