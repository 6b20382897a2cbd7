#include "harness/check/prepare.h"

#include "backends/reference/reference.h"

enum {
    QUICK_LANE_STEPS = 1 << 17, // drawn inputs that need more are drawn again
    LEAST_DRAWS = 4,            // one of each style that inputs_draw has
    GENERATED_ATTEMPTS = 6,
    LANE_ATTEMPTS = 2,       // within one draw of a file's inputs
    FAILURES_A_TAMENESS = 2, // before the draws get tamer for good
    STALE_DRAWS = 10,        // in a row that show nothing new
    LANE_WORK = 1 << 10,     // what keeping a lane's results costs
    DRAWING_WORK = 1 << 25,  // in lane steps, of which a byte of memory costs two
};

PrepareOptions prepare_options_for(const Target *target) {
    return (PrepareOptions){.profile = target->profile, .tolerance = target->spec.tolerance};
}

bool prepare_frozen(Arena *arena, const Case *test_case, const PrepareOptions *options,
                    Prepared *prepared, Error *error) {
    const ReferenceOptions reference = {.profile = &options->profile,
                                        .ignore_relaxed =
                                            options->tolerance.kind != TOLERANCE_VULKAN,
                                        .lane_steps = options->lane_steps};
    *prepared = (Prepared){.test_case = *test_case};
    return reference_run(arena, &prepared->test_case, &reference, &prepared->prediction, error);
}

// Lanes are drawn again alone, or by quads.
typedef struct {
    uint32_t lanes_each, count, faulty_count;
    bool *faulty;
} Units;

static Units find_faulty_units(Arena *arena, const Prepared *prepared) {
    const Case *const test_case = &prepared->test_case;
    Units units = {.lanes_each = test_case->shaders.items[0].stage == STAGE_FRAGMENT ? 4 : 1};
    units.count = step_lane_count(test_case, &test_case->steps.items[0]) / units.lanes_each;
    units.faulty = NEW_ARRAY(arena, bool, units.count);
    for (uint32_t i = 0; i < prepared->prediction.faults.count; i++) {
        const uint32_t unit = prepared->prediction.faults.items[i].lane / units.lanes_each;
        if (unit < units.count && !units.faulty[unit]) {
            units.faulty[unit] = true;
            units.faulty_count++;
        }
    }
    return units;
}

static bool has_drawn_lanes(const Resource *resource) {
    return resource->lane_stride && !resource->given && resource->kind != RESOURCE_OUTPUTS;
}

// Gives each faulty unit the donor's inputs; with no donor, those of a sound unit of its own case.
static Case replace_faulty_units(Arena *arena, const Case *test_case, const Units *units,
                                 const Case *donor) {
    Case copy = case_copy(arena, test_case);
    for (uint32_t r = 0; r < copy.resources.count; r++) {
        Resource *const resource = &copy.resources.items[r];
        const Bytes source = (donor ? donor : test_case)->resources.items[r].data;
        if (!has_drawn_lanes(resource) || source.size != resource->data.size)
            continue;
        uint8_t *const data = arena_copy(arena, resource->data.data, resource->data.size);
        const size_t size = (size_t)resource->lane_stride * units->lanes_each;
        uint32_t from = 0;
        for (uint32_t unit = 0; unit < units->count; unit++) {
            if (!units->faulty[unit])
                continue;
            do
                from = donor ? unit : (from + 1) % units->count;
            while (!donor && units->faulty[from]);
            if (resource->lane_offset + (MAX(unit, from) + 1) * size <= source.size)
                memcpy(data + resource->lane_offset + unit * size,
                       source.data + resource->lane_offset + from * size, size);
        }
        resource->data.data = data;
    }
    return copy;
}

// A few faulty lanes borrow inputs known to be sound, which nearly always ends it in one more run.
static bool are_few(const Units *units) {
    return units->faulty_count <= units->count / 4;
}

static PrepareOptions quick_options(const PrepareOptions *options) {
    PrepareOptions quick = *options;
    if (quick.lane_steps == 0)
        quick.lane_steps = QUICK_LANE_STEPS;
    return quick;
}

bool prepare_generated(Arena *arena, const Case *generated, const PrepareOptions *options,
                       Prepared *prepared, Error *error) {
    Case test_case = *generated;
    for (uint32_t attempt = 1;; attempt++) {
        if (!prepare_frozen(arena, &test_case, options, prepared, error))
            return false;
        if (prepared->prediction.faults.count == 0 || attempt == GENERATED_ATTEMPTS)
            return true;
        const Units units = find_faulty_units(arena, prepared);
        if (are_few(&units) && attempt % 2 == 1) {
            test_case = replace_faulty_units(arena, &test_case, &units, nullptr);
            continue;
        }
        const Case donor = generate_other_inputs(arena, generated, attempt);
        test_case = units.faulty_count == units.count
                        ? donor
                        : replace_faulty_units(arena, &test_case, &units, &donor);
    }
}

// The most that any draw showed of what an instruction stores.
typedef enum : uint8_t { SIGHT_NONE, SIGHT_UNCHECKED, SIGHT_CHECKED } Sight;

// The search for a file's inputs.
typedef struct {
    Arena *arena, *scratch;
    const Case *loaded;
    const PrepareOptions *options;
    DrawOptions draw;
    bool drew; // something was left to chance
    uint64_t work;
    Tameness wildest; // that is still worth drawing
    uint32_t failures, stale;
    bool heeds_bounds; // since a draw that ignored them was undefined
    uint8_t *reached;  // by block
    Sight *sights;     // by instruction
    Error *error;
} Search;

static bool run_counted(Search *search, Arena *arena, const Case *test_case, Prepared *prepared) {
    const PrepareOptions quick = quick_options(search->options);
    if (!prepare_frozen(arena, test_case, &quick, prepared, search->error))
        return false;
    size_t bytes = 0;
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        bytes += test_case->resources.items[i].data.size;
    search->work +=
        2 * bytes + (LANE_WORK + prepared->prediction.steps) * case_lane_count(test_case);
    return true;
}

static bool mend_lanes(Search *search, Arena *arena, Prepared *prepared) {
    // The tamest draw may cover one pixel alone, and the others are then no sound example.
    if (search->draw.tameness == TAME_FULLY)
        return true;
    bool has_lanes = false;
    for (uint32_t i = 0; i < prepared->test_case.resources.count; i++)
        has_lanes |= has_drawn_lanes(&prepared->test_case.resources.items[i]);
    for (uint32_t attempt = 0; has_lanes && attempt < LANE_ATTEMPTS; attempt++) {
        const Units units = find_faulty_units(arena, prepared);
        if (units.faulty_count == 0 || units.faulty_count == units.count)
            break;
        const Case mended = replace_faulty_units(arena, &prepared->test_case, &units, nullptr);
        if (!run_counted(search, arena, &mended, prepared))
            return false;
    }
    return true;
}

static bool make_draw(Search *search, Arena *arena, Prepared *prepared) {
    Case drawn;
    return inputs_draw(arena, search->loaded, &search->draw, &drawn, &search->drew,
                       search->error) &&
           run_counted(search, arena, &drawn, prepared) && mend_lanes(search, arena, prepared);
}

// Whether the draw runs a block, or checks what an instruction stores, that no other did.
static bool makes_progress(Search *search, const Prepared *prepared) {
    const Prediction *const prediction = &prepared->prediction;
    bool found = false;
    for (uint32_t b = 0; b < search->loaded->shaders.items[0].module->blocks.count; b++) {
        found |= prediction->blocks_run[0][b] && !search->reached[b];
        search->reached[b] |= prediction->blocks_run[0][b];
    }
    for (uint32_t r = 0; r < prepared->test_case.resources.count; r++) {
        for (uint32_t i = 0; i < prediction->cells[r].count; i++) {
            const Cell *const cell = &prediction->cells[r].items[i];
            if (cell->store == NONE || search->sights[cell->store] == SIGHT_CHECKED)
                continue;
            const bool is_checked = allowed_is_checked(&cell->allowed);
            search->sights[cell->store] = is_checked ? SIGHT_CHECKED : SIGHT_UNCHECKED;
            found |= is_checked;
        }
    }
    return found;
}

static bool has_blocks_left(const Search *search) {
    const Shader *const shader = &search->loaded->shaders.items[0];
    return shader_count_blocks(shader, search->reached) < shader_count_blocks(shader, nullptr);
}

// Exact results come from the tamest draws alone, and a few of those have every kind.
static bool is_finished(const Search *search, uint32_t kept) {
    const uint32_t instructions = search->loaded->shaders.items[0].module->instruction_count;
    if (!search->drew || search->stale >= STALE_DRAWS || (kept > 0 && search->work > DRAWING_WORK))
        return true;
    return kept >= LEAST_DRAWS && !has_blocks_left(search) &&
           (search->stale >= LEAST_DRAWS || !memchr(search->sights, SIGHT_UNCHECKED, instructions));
}

// The first draws get tamer in turn, since tame ones make float arithmetic exact. After those the
// wildest, which take constants from the shader, share the work with the tamest.
static void choose_tameness(Search *search, uint32_t kept) {
    DrawOptions *const draw = &search->draw;
    const bool rests = kept >= LEAST_DRAWS && (draw->attempt % 3 == 1 || !has_blocks_left(search));
    draw->tameness = (Tameness)MAX(search->wildest, rests               ? TAME_FULLY
                                                    : kept < TAME_FULLY ? kept
                                                                        : TAME_NOT);
    draw->ignores_bounds = kept > 0 && draw->tameness == TAME_NOT && !search->heeds_bounds;
}

static bool is_endless(const Prepared *prepared) {
    for (uint32_t i = 0; i < prepared->prediction.faults.count; i++)
        if (prepared->prediction.faults.items[i].endless)
            return true;
    return false;
}

static void learn_from_fault(Search *search, const Prepared *faulty, uint32_t kept) {
    if (search->draw.ignores_bounds) {
        search->heeds_bounds = true;
        search->draw.attempt--; // the same draw again, within them
    } else if (kept >= LEAST_DRAWS && search->draw.tameness > search->wildest) {
        search->stale++;
    } else if (++search->failures % FAILURES_A_TAMENESS == 0 || is_endless(faulty)) {
        search->stale += search->wildest == TAME_FULLY ? STALE_DRAWS / 2 : 0;
        search->wildest = MIN(search->wildest + 1, TAME_FULLY);
    }
}

// Keeps sound draws in `draws`; if there is none, `last` is a faulty one. Few of the later draws
// are kept, so they are tried in memory that is used again, and made anew if they are wanted.
static bool search_draws(Search *search, uint32_t max_draws, PreparedList *draws, Prepared *last) {
    for (; draws->count < max_draws && !is_finished(search, draws->count); search->draw.attempt++) {
        const bool is_trial = draws->count >= LEAST_DRAWS;
        Prepared prepared;
        choose_tameness(search, draws->count);
        arena_reset(search->scratch);
        if (!make_draw(search, is_trial ? search->scratch : search->arena, &prepared)) {
            // Drawn specialisation constants can take a shader past a limit; its defaults cannot.
            if (search->draw.attempt == 0)
                return false;
            search->stale++;
        } else if (prepared.prediction.faults.count > 0) {
            *last = prepared;
            learn_from_fault(search, &prepared, draws->count);
        } else if ((makes_progress(search, &prepared) || !is_trial) &&
                   (!is_trial || make_draw(search, search->arena, &prepared))) {
            LIST_PUSH(search->arena, draws, prepared);
            search->stale = 0;
        } else {
            search->stale++;
        }
    }
    return true;
}

bool prepare_loaded(Arena *arena, const Case *loaded, const DrawOptions *draw, uint32_t max_draws,
                    const PrepareOptions *options, PreparedList *draws, Error *error) {
    *draws = (PreparedList){};
    Prepared last = {.test_case = *loaded};
    if (loaded->steps.count == 0 && loaded->expectations.count == 0) {
        Search search = {
            .arena = arena,
            .scratch = arena_create(),
            .loaded = loaded,
            .drew = true,
            .options = options,
            .draw = *draw,
            .wildest = draw->tameness,
            .reached = NEW_ARRAY(arena, uint8_t, loaded->shaders.items[0].module->blocks.count),
            .sights = NEW_ARRAY(arena, Sight, loaded->shaders.items[0].module->instruction_count),
            .error = error};
        const bool searched = search_draws(&search, MAX(max_draws, 1), draws, &last);
        arena_destroy(search.scratch);
        if (!searched)
            return false;
        error->kind = ERROR_NONE;
        if (draws->count > 0)
            return true;
    }
    // A script has not run yet, and a long loop gets its full time now.
    const Case settled = last.test_case;
    if ((!last.prediction.memory || is_endless(&last)) &&
        !prepare_frozen(arena, &settled, options, &last, error))
        return false;
    LIST_PUSH(arena, draws, last);
    return true;
}
