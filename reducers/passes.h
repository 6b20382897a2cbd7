// A pass lists the sites where it could make a draft smaller, and rewrites any run of them. The
// search in reduce.c tries long runs first, and then ever shorter ones.
#pragma once

#include "reducers/rewrite.h"

// Their meaning is the pass's own; most often an instruction, and what to do with it.
typedef struct {
    uint32_t at, detail;
} Site;

typedef LIST(Site) Sites;

// What a pass may look at to find its sites.
typedef struct {
    Arena *arena;
    const Judge *judge;
    const Draft *draft;
    const Case *realised;
    const Module *module; // the draft's
    const Held *held;     // null unless the pass has PASS_TRACE_SITES
    Sites sites;
} Survey;

typedef enum {
    PASS_SINGLY = 1 << 0,      // its sites cannot be combined
    PASS_TRACE_ALL = 1 << 1,   // needs Held for every lane
    PASS_TRACE_WRONG = 1 << 2, // or for the wrong lane alone
    PASS_TRACE_SITES = 1 << 3, // and needs it to find its sites
    PASS_UNTIDY = 1 << 4,      // edits no SPIR-V, or none that needs tidying
    PASS_SAME_RESULT = 1 << 5, // might wake another bug, so the wrong result may not change
    PASS_AGAIN = 1 << 6,       // a success makes new sites, so it starts over
    PASS_WRONG_VALUE = 1 << 7, // must turn a weakened case into one with a wrong value
} PassFlag;

typedef struct {
    const char *name;
    uint32_t flags; // PassFlag
    void (*find)(Survey *survey);
    void (*apply)(Rewrite *rewrite, const Site *sites, uint32_t count);
} Pass;

static inline void survey_add(Survey *survey, uint32_t at, uint32_t detail) {
    LIST_PUSH(survey->arena, &survey->sites, (Site){at, detail});
}

// Each is in the file of reducers/passes/ that its comment names.
extern const Pass pass_delete_choices, pass_zero_choices, pass_lower_choices; // choices.c
extern const Pass pass_hoist_choices, pass_even_spelling;                     // choices.c
extern const Pass pass_delete_statements, pass_shorten_source;                // source.c
extern const Pass pass_drop_steps, pass_one_step;                             // recipe.c
extern const Pass pass_expand_passes, pass_drop_passes;                       // recipe.c
extern const Pass pass_one_lane, pass_fewer_lanes;                            // lanes.c
extern const Pass pass_slice, pass_drop_outputs, pass_cut, pass_cut_counters; // cut.c
extern const Pass pass_cut_to_wrong_value;                                    // cut.c
extern const Pass pass_path_taken, pass_loops_once, pass_force_branches;      // control.c
extern const Pass pass_skip_constructs, pass_join_blocks;                     // control.c
extern const Pass pass_flatten, pass_sharpen;                                 // flatten.c
extern const Pass pass_inline;                                                // inline.c
extern const Pass pass_bypass, pass_fold, pass_plain_operations;              // values.c
extern const Pass pass_inputs_to_constants, pass_plain_data;                  // data.c
extern const Pass pass_plain_scalars, pass_fewer_components;                  // types.c
extern const Pass pass_plain_scalars_afresh;                                  // types.c
extern const Pass pass_plain_images;                                          // images.c
extern const Pass pass_drop_members;                                          // members.c
extern const Pass pass_drop_unused, pass_drop_annotations;                    // declarations.c
extern const Pass pass_drop_hints, pass_drop_capabilities;                    // declarations.c
