// The search. Each attempt costs a run of the target, so the aim is few of them, on small modules:
// every pass tries to take half of its sites before any pass tries a quarter. Candidates are tried
// in a fixed order and the first that fails wins, so the result does not depend on the batch size.
#include "core/spirv_tools.h"
#include "reducers/passes.h"

#include <xxhash.h>

enum { MAX_BATCH = 64, MAX_PASSES = 32 };

typedef struct {
    Draft draft;
    Case realised;
    Cost cost;
} Candidate;

typedef struct {
    const Judge *judge;
    Arena *best_arena; // holds `best`, and what is known of it
    Candidate best;
    const Held *held[2]; // of all lanes and of the wrong one, once asked for
    uint32_t generation; // how many candidates have been accepted
    uint32_t tidiness;
    bool was_weakened; // at first
    bool stopped;
    Arena *arena, *scratch;
    LIST(uint64_t) tried; // a hash set
    uint32_t tried_count;
} Search;

// Whether the hash was there already.
static bool remember(Search *search, uint64_t hash) {
    if (2 * search->tried_count >= search->tried.count) {
        const typeof(search->tried) old = search->tried;
        search->tried.count = MAX(4 * old.count, 1024);
        search->tried.items = NEW_ARRAY(search->arena, uint64_t, search->tried.count);
        search->tried_count = 0;
        for (uint32_t i = 0; i < old.count; i++)
            if (old.items[i])
                remember(search, old.items[i]);
    }
    for (uint64_t at = hash;; at++) {
        uint64_t *const slot = &search->tried.items[at % search->tried.count];
        if (*slot == hash)
            return true;
        if (*slot == 0) {
            *slot = hash;
            search->tried_count++;
            return false;
        }
    }
}

// A null symptom leaves the draft's own.
static void adopt(Search *search, const Draft *draft, const Symptom *symptom) {
    Arena *const arena = arena_create();
    Candidate best = {.draft = draft_clone(arena, draft)};
    draft_realise(arena, &best.draft, &search->judge->profile, &best.realised);
    if (symptom)
        draft_set_symptom(&best.draft, &best.realised, *symptom);
    best.cost = draft_cost(&best.draft);
    if (search->best_arena)
        arena_destroy(search->best_arena);
    search->best_arena = arena;
    search->best = best;
    search->held[0] = search->held[1] = nullptr;
    search->generation++;
}

static const Held *held_for(Search *search, const Pass *pass) {
    if (!(pass->flags & (PASS_TRACE_ALL | PASS_TRACE_WRONG)))
        return nullptr;
    const bool one = pass->flags & PASS_TRACE_WRONG;
    const Draft *const draft = &search->best.draft;
    if (!search->held[one])
        search->held[one] = held_trace(search->best_arena, draft, &search->best.realised,
                                       search->judge, one ? draft->lane : NONE);
    return search->held[one];
}

static bool rewrite_draft(Search *search, const Pass *pass, const Site *sites, uint32_t count,
                          Rewrite *rewrite) {
    rewrite_begin(rewrite, search->scratch, &search->best.draft);
    rewrite->judge = search->judge;
    rewrite->held = held_for(search, pass);
    rewrite->realised = &search->best.realised;
    rewrite->draft.is_weakened &= !(pass->flags & PASS_WRONG_VALUE);
    if (setjmp(rewrite->bailout.jump))
        return false;
    pass->apply(rewrite, sites, count);
    if (!(pass->flags & PASS_UNTIDY))
        rewrite_tidy(rewrite, draft_shader(&search->best.draft)->module, search->tidiness);
    return true;
}

// False unless the candidate is smaller, new and valid.
static bool build(Search *search, const Pass *pass, const Site *sites, uint32_t count,
                  Candidate *candidate) {
    Rewrite rewrite;
    if (!rewrite_draft(search, pass, sites, count, &rewrite))
        return false;
    candidate->draft = rewrite.draft;
    candidate->cost = draft_cost(&candidate->draft);
    Error error;
    if (!cost_is_lower(&candidate->cost, &search->best.cost) ||
        !draft_realise(search->scratch, &candidate->draft, &search->judge->profile,
                       &candidate->realised) ||
        !case_is_bound(&candidate->realised, &error))
        return false;
    Case content = candidate->realised;
    content.choices = (Choices){};
    const Bytes encoded = case_encode(search->scratch, &content);
    const Words words = content.shaders.items[candidate->draft.shader].words;
    return !remember(search, XXH3_64bits_withSeed(encoded.data, encoded.size,
                                                  candidate->draft.is_weakened) |
                                 1) &&
           spirv_validate(words, &error);
}

static Sites find_sites(Search *search, Arena *arena, const Pass *pass) {
    Survey survey = {.arena = arena,
                     .judge = search->judge,
                     .draft = &search->best.draft,
                     .realised = &search->best.realised,
                     .module = draft_shader(&search->best.draft)->module,
                     .held = pass->flags & PASS_TRACE_SITES ? held_for(search, pass) : nullptr};
    pass->find(&survey);
    return survey.sites;
}

// Tries runs of `length` sites, from `*end` downwards, until one is accepted or the batch is spent.
static bool try_batch(Search *search, const Pass *pass, Sites sites, uint32_t length,
                      uint32_t *end) {
    const Judge *const judge = search->judge;
    Candidate candidates[MAX_BATCH];
    Case cases[MAX_BATCH];
    uint32_t starts[MAX_BATCH];
    uint32_t count = 0;
    arena_reset(search->scratch);
    do {
        const uint32_t start = *end - MIN(length, *end);
        if (build(search, pass, sites.items + start, *end - start, &candidates[count])) {
            cases[count] = candidates[count].realised;
            starts[count++] = start;
        }
        *end = start;
    } while (*end > 0 && count > 0 && count < MIN(judge->batch, MAX_BATCH));
    const Demand demand = {search->was_weakened && count && !candidates[0].draft.is_weakened,
                           pass->flags & PASS_SAME_RESULT ? &search->best.draft.actual : nullptr};
    Symptom symptom = NO_SYMPTOM;
    const uint32_t first =
        count ? judge->first_failing(judge->context, cases, count, demand, &symptom) : NONE;
    if (first == NONE)
        return false;
    adopt(search, &candidates[first].draft, &symptom);
    *end = starts[first];
    return true;
}

// One sweep of a pass, with its sites in so many pieces. Returns whether it could go finer.
static bool run_pass(Search *search, const Pass *pass, uint32_t pieces) {
    Arena *const arena = arena_create();
    Sites sites = find_sites(search, arena, pass);
    const bool singly = pass->flags & PASS_SINGLY;
    const uint32_t length = singly ? 1 : (sites.count + pieces - 1) / pieces;
    const bool waits = singly && sites.count > 2 * pieces;
    for (uint32_t end = waits ? 0 : sites.count; end > 0 && !search->stopped;) {
        search->stopped =
            !search->judge->proceed(search->judge->context, pass->name, &search->best.realised);
        if (search->stopped || !try_batch(search, pass, sites, length, &end))
            continue;
        arena_reset(arena);
        sites = find_sites(search, arena, pass);
        end = pass->flags & PASS_AGAIN ? sites.count : MIN(end, sites.count);
    }
    arena_destroy(arena);
    return waits || length > 1;
}

static void find_whole(Survey *survey) {
    survey_add(survey, 0, 0);
}

static void change_nothing(Rewrite *, const Site *, uint32_t) {
}

// Sets how much every candidate is tidied: as much as the best case bears.
static void choose_tidiness(Search *search) {
    static const Pass tidy = {"remove dead code", 0, find_whole, change_nothing};
    static const uint32_t levels[] = {TIDY_ALL, TIDY_DEAD_CODE, TIDY_BLOCKS};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        search->tidiness = levels[i];
        const uint32_t generation = search->generation;
        run_pass(search, &tidy, 1);
        Rewrite rewrite;
        if (generation != search->generation ||
            (rewrite_draft(search, &tidy, nullptr, 0, &rewrite) &&
             words_equal(draft_shader(&rewrite.draft)->words,
                         draft_shader(&search->best.draft)->words)))
            return;
    }
    search->tidiness = 0;
}

// Runs the passes in turn, ever finer up to `max_pieces`, until none of them gains anything.
static void run_passes(Search *search, const Pass *const *passes, uint32_t max_pieces) {
    struct {
        uint32_t generation, pieces;
        bool could_go_finer;
    } last[MAX_PASSES] = {};
    uint32_t pieces = 1;
    for (bool more = true; more && pieces <= max_pieces && !search->stopped;) {
        const uint32_t generation = search->generation;
        const uint64_t code = search->best.cost.parts[COST_CODE];
        bool could_go_finer = false;
        if (search->tidiness != TIDY_ALL && !(passes[0]->flags & PASS_UNTIDY))
            choose_tidiness(search);
        for (uint32_t p = 0; passes[p] && !search->stopped; p++) {
            const bool is_spent = last[p].generation == search->generation &&
                                  (last[p].pieces == pieces || !last[p].could_go_finer);
            if (!is_spent) {
                last[p].generation = search->generation;
                last[p].pieces = pieces;
                last[p].could_go_finer = run_pass(search, passes[p], pieces);
            }
            could_go_finer |= last[p].could_go_finer;
        }
        more = could_go_finer || generation != search->generation;
        // While the case shrinks fast, so do the pieces.
        if (could_go_finer && 4 * search->best.cost.parts[COST_CODE] >= 3 * code)
            pieces *= 2;
    }
}

#define PASSES(...) ((const Pass *const[]){__VA_ARGS__, nullptr})

static void reduce_glsl(Search *search) {
    enum { COARSELY = 8 };
    run_passes(search, PASSES(&pass_delete_choices, &pass_zero_choices), COARSELY);
    run_passes(search, PASSES(&pass_even_spelling), NONE);
    run_passes(
        search,
        PASSES(&pass_delete_choices, &pass_zero_choices, &pass_expand_passes, &pass_drop_passes),
        NONE);
    run_passes(search, PASSES(&pass_hoist_choices, &pass_lower_choices, &pass_delete_choices),
               NONE);
    run_passes(search, PASSES(&pass_delete_statements, &pass_shorten_source), NONE);
}

static void reduce_code(Search *search) {
    run_passes(search,
               PASSES(&pass_slice, &pass_one_lane, &pass_path_taken, &pass_drop_outputs, &pass_cut,
                      &pass_slice, &pass_loops_once, &pass_skip_constructs, &pass_join_blocks,
                      &pass_drop_unused, &pass_expand_passes, &pass_drop_passes, &pass_fewer_lanes,
                      &pass_inline, &pass_bypass, &pass_force_branches, &pass_cut_counters,
                      &pass_fold, &pass_fewer_components, &pass_plain_scalars,
                      &pass_drop_annotations),
               NONE);
}

// For a pass that is worth trying only on what the others have left, and opens new ways for them.
static void run_and_follow_up(Search *search, const Pass *pass) {
    const uint32_t generation = search->generation;
    run_passes(search, PASSES(pass), NONE);
    if (search->generation != generation)
        reduce_code(search);
}

// The operation that gives the wrong value of a case with no branches; or OP_UNKNOWN.
static Op last_operation(const Draft *draft) {
    const Module *const module = draft_shader(draft)->module;
    const Instruction *const last = module->ids[draft->wrong_value].definition;
    return last && module->blocks.count == 1 ? last->op : OP_UNKNOWN;
}

// The target may get a plain operation wrong too, and that bug would then take this one's place.
static void make_operations_plain(Search *search) {
    Arena *const arena = arena_create();
    const Draft before = draft_clone(arena, &search->best.draft);
    run_and_follow_up(search, &pass_plain_operations);
    const Op last = last_operation(&search->best.draft);
    if (last != OP_UNKNOWN && last != last_operation(&before))
        adopt(search, &before, nullptr);
    arena_destroy(arena);
}

static void reduce_spirv(Search *search) {
    search->tidiness = 0;
    reduce_code(search);
    run_and_follow_up(search, &pass_sharpen);
    run_and_follow_up(search, &pass_cut_to_wrong_value);
    run_and_follow_up(search, &pass_flatten);
    make_operations_plain(search);
    run_and_follow_up(search, &pass_plain_scalars_afresh);
    run_passes(search,
               PASSES(&pass_inputs_to_constants, &pass_drop_members, &pass_drop_hints,
                      &pass_plain_images, &pass_plain_data, &pass_drop_unused),
               NONE);
    run_passes(search, PASSES(&pass_drop_capabilities), NONE);
}

uint32_t case_body_size(const Case *test_case) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        size += module_body_size(test_case->shaders.items[i].module);
    return size;
}

Case reduce_case(Arena *arena, const Case *original, Symptom symptom, const Judge *judge) {
    Search search = {.judge = judge,
                     .was_weakened = symptom.is_weakened,
                     .arena = arena_create(),
                     .scratch = arena_create()};
    Draft first = {.test_case = *original};
    first.test_case.expectations.count = 0; // they speak of the shaders as they were
    adopt(&search, &first, &symptom);
    run_passes(&search, PASSES(&pass_drop_steps, &pass_one_step), NONE);
    for (uint32_t shader = 0; shader < search.best.draft.test_case.shaders.count; shader++) {
        search.best.draft.shader = shader;
        search.held[0] = search.held[1] = nullptr;
        if (judge->keep_glsl)
            reduce_glsl(&search);
        else
            reduce_spirv(&search);
    }
    const Draft result = {.test_case = search.best.realised};
    // Ports take instructions, so a case that came small can end larger.
    const bool gained =
        search.generation > 1 &&
        (judge->keep_glsl || case_body_size(&result.test_case) <= case_body_size(original));
    const Case reduced = gained ? draft_clone(arena, &result).test_case : *original;
    arena_destroy(search.best_arena);
    arena_destroy(search.scratch);
    arena_destroy(search.arena);
    return reduced;
}
