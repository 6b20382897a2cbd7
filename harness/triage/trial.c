#include "harness/triage/trial.h"

#include "harness/check/describe.h"
#include "harness/reduction/locate.h"
#include "harness/triage/pair.h"

// A value in a loop is seen the first few times and the last; with many lanes, only the last.
enum { PROBED_OCCURRENCES = 4, MANY_LANES = 4096 };
enum { PASS_LISTS = 8 }; // the fewest that a file is put through

typedef struct {
    Prepared prepared;
    Verdict verdict;
    Evidence evidence;
} Run;

typedef struct {
    Arena *arena;
    Target *target;
    const TriageOptions *options;
    TriageResult result;
    Verdict totals; // its tally and remarks
    bool started;
    // The translators' output, if it is the same for every draw, and its blocks that ran.
    Shader output;
    uint8_t *output_reached;
} Trial;

static void name_probed_places(Arena *arena, const Case *original, const Probes *probes, Run *run) {
    for (uint32_t i = 0; i < run->verdict.mismatches.count; i++) {
        Mismatch *const mismatch = &run->verdict.mismatches.items[i];
        uint32_t occurrence = 0;
        uint32_t leaf = 0;
        if (mismatch->resource != probes->resource)
            continue;
        const Probe *const probe = probe_at(probes, mismatch->offset, &occurrence, &leaf);
        const Scalar scalar = type_leaf(probe->type, leaf)->scalar;
        if (mismatch->allowed.kind == ALLOWED_EXACT && scalar_size(scalar) <= 4 &&
            (scalar_is_float(scalar) || scalar == SCALAR_I32))
            mismatch->allowed.scalar =
                scalar == SCALAR_F16 ? SCALAR_F32 : scalar; // not the buffer's u32
        Text path = {};
        const Leaves leaves = layout_leaves(arena, probe->type->packed, 0);
        layout_find(arena, probe->type->packed, leaves.items[leaf].offset, &(Leaf){}, &path);
        mismatch->place = arena_printf(arena, "%s%s (probed)",
                                       probe_name(arena, original->shaders.items[0].module, probe),
                                       text_string(&path));
    }
}

static bool add_probes(Trial *trial, const Case *original, Probes *probes, Case *probed) {
    if (trial->target->is_pair)
        return pair_probe(trial->arena, trial->target, original, probes, probed);
    probes_find_unobserved(trial->arena, &original->shaders.items[0], probes);
    Error error;
    return probes->list.count > 0 && probes_add(trial->arena, original, probes, probed, &error);
}

static bool run_probed(Trial *trial, const Prepared *draw, uint32_t occurrences, Run *run) {
    const PrepareOptions options = prepare_options_for(trial->target);
    Probes probes = {.occurrences = occurrences};
    Case probed;
    Error error;
    const bool ready = add_probes(trial, &draw->test_case, &probes, &probed) &&
                       prepare_frozen(trial->arena, &probed, &options, &run->prepared, &error);
    const bool sound =
        ready && run->prepared.prediction.faults.count <= draw->prediction.faults.count;
    if (sound) {
        run->verdict = check(trial->arena, &run->prepared, trial->target, &run->evidence);
        name_probed_places(trial->arena, &draw->test_case, &probes, run);
    }
    if (trial->target->is_pair)
        pair_unprobe(trial->target);
    // Beyond an undecided branch the count of occurrences is not exact, and so no good as an index.
    if (ready && !sound && occurrences > 1)
        return run_probed(trial, draw, 1, run);
    return sound && run->verdict.kind != VERDICT_UNSUPPORTED;
}

static bool wants_probes(const Trial *trial, const Run *run) {
    const Case *const test_case = &run->prepared.test_case;
    return (run->verdict.kind == VERDICT_AGREE || run->verdict.kind == VERDICT_INCONCLUSIVE) &&
           test_case->steps.count == 1 && test_case->shaders.count == 1 &&
           test_case->expectations.count == 0 &&
           !prediction_certain_fault(&run->prepared.prediction) &&
           (target_takes_edits(trial->target) || trial->target->is_pair);
}

static void notice_change(Trial *trial, const Run *run) {
    const Prepared translated = {run->evidence.translated, run->evidence.predicted};
    trial->result.changed |= trial->target->is_pair && runs_differ(&run->prepared, &translated);
}

// Of the draws of one entry point, any that checks something makes the others' silence harmless.
static bool outranks(VerdictKind kind, VerdictKind other) {
    return verdict_is_finding(kind) || (kind == VERDICT_AGREE && other != VERDICT_AGREE);
}

static bool draws_passes(const Target *target, const Case *test_case) {
    return target->pass_pool && !target_keeps_passes(target, test_case);
}

// What people run comes first, and then other lists.
static void choose_passes(const Trial *trial, uint32_t round, Case *test_case) {
    static const char *const usual[] = {"-O", "-Os"};
    const TargetSpec *const spec = &trial->target->spec;
    if (!draws_passes(trial->target, test_case))
        return;
    test_case->seed += round;
    if (round < COUNT_OF(usual) && !spec->passes && !spec->skip_passes)
        test_case->passes = usual[round];
    else
        target_draw_passes(trial->arena, trial->target, test_case);
}

// Returns whether any of them is new.
static bool note_output_blocks(Trial *trial, const Case *translated, const Prediction *predicted) {
    const Shader *const shader = &translated->shaders.items[0];
    if (!trial->output_reached) {
        trial->output = *shader;
        trial->output_reached = NEW_ARRAY(trial->arena, uint8_t, shader->module->blocks.count);
    }
    bool found = false;
    for (uint32_t b = 0;
         words_equal(shader->words, trial->output.words) && b < shader->module->blocks.count; b++) {
        found |= predicted->blocks_run[0][b] && !trial->output_reached[b];
        trial->output_reached[b] |= predicted->blocks_run[0][b];
    }
    return found;
}

static bool has_own_output(const Trial *trial, const Run *run) {
    const Case *const original = &run->prepared.test_case;
    return (run->verdict.kind == VERDICT_AGREE || run->verdict.kind == VERDICT_INCONCLUSIVE) &&
           !trial->target->pass_pool && original->shaders.count == 1 &&
           run->evidence.observation.memory &&
           !words_equal(original->shaders.items[0].words,
                        run->evidence.translated.shaders.items[0].words);
}

static void take_draw(Trial *trial, const Prepared *draw, uint32_t round) {
    Run run = {.prepared = *draw};
    choose_passes(trial, round, &run.prepared.test_case);
    run.verdict = check(trial->arena, &run.prepared, trial->target, &run.evidence);
    notice_change(trial, &run);
    if (has_own_output(trial, &run))
        note_output_blocks(trial, &run.evidence.translated, &run.evidence.predicted);
    // The probed run writes all that the other does, so it is the one to count.
    Run probed;
    if (wants_probes(trial, &run) &&
        run_probed(trial, &run.prepared, run.verdict.lanes > MANY_LANES ? 1 : PROBED_OCCURRENCES,
                   &probed)) {
        run = probed;
        notice_change(trial, &run);
    }
    tally_add(&trial->totals.tally, &run.verdict.tally);
    if (trial->options->explain &&
        (!trial->options->brief || verdict_is_finding(run.verdict.kind) ||
         run.verdict.tally.unconfirmed > 0))
        describe_run(trial->arena, &run.evidence, trial->target, &trial->totals);
    if (!trial->started || outranks(run.verdict.kind, trial->result.verdict.kind)) {
        trial->result.verdict = run.verdict;
        trial->result.witness = run.prepared;
    }
    trial->result.verdict.tally = trial->totals.tally;
    trial->started = true;
}

static bool has_given_inputs(const Trial *trial, const Case *test_case) {
    bool given = test_case->expectations.count > 0 || test_case->steps.count != 1 ||
                 trial->options->specialisations.count > 0;
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        given |= test_case->resources.items[i].given;
    return given;
}

// A compiler may add a branch that the original's constants never open, so inputs are drawn for its
// output too. Given inputs go by name, which the output may have lost, so this leaves them alone.
static void pursue_output(Trial *trial, const Case *original, const DrawOptions *draw) {
    if (!trial->output_reached || verdict_is_finding(trial->result.verdict.kind) ||
        trial->target->is_recorded ||
        shader_count_blocks(&trial->output, trial->output_reached) >=
            shader_count_blocks(&trial->output, nullptr) ||
        has_given_inputs(trial, original))
        return;
    Shader output = trial->output;
    output.specialisations.count = 0;
    const Case shader_only = {
        .name = original->name, .seed = original->seed, .shaders = {&output, 1, 1}};
    const PrepareOptions options = prepare_options_for(trial->target);
    PreparedList draws = {};
    Error error;
    if (!shader_parse(trial->arena, &output, &error) ||
        !prepare_loaded(trial->arena, &shader_only, draw, MAX_DRAWS, &options, &draws, &error))
        return;
    for (uint32_t i = 0; i < draws.count && !verdict_is_finding(trial->result.verdict.kind); i++) {
        Case test_case = case_copy(trial->arena, &draws.items[i].test_case);
        Shader *const shader = &test_case.shaders.items[0];
        const Specialisations specialisations = shader->specialisations;
        *shader = original->shaders.items[0];
        shader->specialisations = specialisations;
        Prepared prepared;
        if (shader_parse(trial->arena, shader, &error) && case_is_bound(&test_case, &error) &&
            prepare_frozen(trial->arena, &test_case, &options, &prepared, &error) &&
            prepared.prediction.faults.count == 0 &&
            note_output_blocks(trial, &draws.items[i].test_case, &draws.items[i].prediction))
            take_draw(trial, &prepared, 0);
    }
}

static void describe_output_blocks(const Trial *trial, Verdict *verdict) {
    const uint32_t first = verdict->blocks_not_run.count;
    Shader output = trial->output;
    describe_blocks_not_run(trial->arena, &(Case){.shaders = {&output, 1, 1}},
                            &trial->output_reached, verdict);
    for (uint32_t i = first; i < verdict->blocks_not_run.count; i++)
        verdict->blocks_not_run.items[i] =
            arena_printf(trial->arena, "%s of the translation", verdict->blocks_not_run.items[i]);
}

static void count_blocks(const Trial *trial, const Prepared *draws, uint32_t count,
                         Verdict *verdict) {
    const Case *const test_case = &draws[0].test_case;
    uint8_t **const reached = NEW_ARRAY(trial->arena, uint8_t *, test_case->shaders.count);
    verdict->blocks_run = 0;
    for (uint32_t s = 0; s < test_case->shaders.count; s++) {
        const Shader *const shader = &test_case->shaders.items[s];
        reached[s] = NEW_ARRAY(trial->arena, uint8_t, shader->module->blocks.count);
        for (uint32_t d = 0; d < count; d++)
            for (uint32_t b = 0; b < shader->module->blocks.count; b++)
                reached[s][b] |= draws[d].prediction.blocks_run[s][b];
        verdict->blocks_run += shader_count_blocks(shader, reached[s]);
    }
    if (!trial->options->explain || (trial->options->brief && !trial->target->is_pair))
        return;
    describe_blocks_not_run(trial->arena, test_case, reached, verdict);
    if (trial->output_reached && !verdict_is_finding(verdict->kind))
        describe_output_blocks(trial, verdict);
}

TriageResult trial(Arena *arena, const PreparedList *draws, Target *target,
                   const TriageOptions *options, const DrawOptions *draw) {
    Trial state = {.arena = arena, .target = target, .options = options};
    Verdict *const verdict = &state.result.verdict;
    const uint32_t rounds =
        MAX(draws->count, draws_passes(target, &draws->items[0].test_case) ? PASS_LISTS : 1U);
    uint32_t taken = 0;
    do
        take_draw(&state, &draws->items[taken % draws->count], taken);
    while (++taken < rounds && !verdict_is_finding(verdict->kind) &&
           verdict->kind != VERDICT_UNSUPPORTED && !verdict->compile_only);
    pursue_output(&state, &draws->items[0].test_case, draw);
    count_blocks(&state, draws->items, MIN(taken, draws->count), verdict);
    verdict->unchecked = state.totals.unchecked;
    verdict->differences = state.totals.differences;
    verdict->unconfirmed = state.totals.unconfirmed;
    if (options->explain && !target->is_pair && !target->is_recorded)
        locate(arena, &state.result.witness, target, verdict);
    return state.result;
}
