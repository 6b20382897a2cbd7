// Makes a case ready to check: draws its inputs, runs the reference, and draws undefined lanes
// again. A prediction that still has faults gives the verdict `undefined` or `inconclusive`.
#pragma once

#include "corpus/generate.h"
#include "corpus/inputs.h"
#include "harness/check/target.h"

typedef struct {
    Profile profile;
    Tolerance tolerance;
    uint64_t lane_steps; // 0 for the default
} PrepareOptions;

PrepareOptions prepare_options_for(const Target *target);

// For a case whose inputs are settled: stored, reduced, or from a script. Nothing is drawn.
bool prepare_frozen(Arena *arena, const Case *test_case, const PrepareOptions *options,
                    Prepared *prepared, Error *error);
// For what the generator gave.
bool prepare_generated(Arena *arena, const Case *generated, const PrepareOptions *options,
                       Prepared *prepared, Error *error);

typedef LIST(Prepared) PreparedList;

// For what load_file gave: at least one draw, and more while they show something new, up to
// `max_draws`. Either none of them has faults, or there is just one.
bool prepare_loaded(Arena *arena, const Case *loaded, const DrawOptions *draw, uint32_t max_draws,
                    const PrepareOptions *options, PreparedList *draws, Error *error);
