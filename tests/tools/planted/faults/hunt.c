#include "tests/tools/planted/faults/hunt.h"

#include "harness/check/check.h"

bool faults_would_strike(Arena *arena, const Case *test_case, const PlantedFaults *faults) {
    Struck struck = {};
    Words words;
    Error error;
    return !faults_plant(arena, test_case->shaders.items[0].module, faults, &words, &struck,
                         &error) ||
           struck.count > 0;
}

static bool try_seed(Arena *arena, Target *target, const PlantedFaults *faults,
                     const GenerateOptions *options, Catch *caught) {
    const PrepareOptions prepare = prepare_options_for(target);
    Case generated;
    Error error;
    if (!generate_from_seed(arena, caught->seed, options, &generated, &error) ||
        (faults && !faults_would_strike(arena, &generated, faults)) ||
        !prepare_generated(arena, &generated, &prepare, &caught->prepared, &error))
        return false;
    target_draw_passes(arena, target, &caught->prepared.test_case);
    caught->verdict = check(arena, &caught->prepared, target, nullptr);
    return verdict_is_finding(caught->verdict.kind);
}

bool hunt(Arena *arena, Target *target, const PlantedFaults *faults, const GenerateOptions *options,
          uint64_t first, uint64_t end, Catch *caught) {
    for (caught->seed = first; caught->seed < end; caught->seed++) {
        arena_reset(arena);
        if (try_seed(arena, target, faults, options, caught))
            return true;
    }
    return false;
}
