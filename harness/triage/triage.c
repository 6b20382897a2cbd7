#include "harness/triage/triage.h"

#include "core/repeats.h"
#include "harness/check/check.h"
#include "harness/isolation/loading.h"
#include "harness/triage/pair.h"
#include "harness/triage/trial.h"
#include "reports/text.h"

typedef struct {
    Arena *arena;
    const TriageOptions *options;
    DrawOptions draw;
    // The draws last made, which serve every target that the reference treats alike.
    const Case *drawn_for;
    PrepareOptions drawn_with;
    PreparedList draws;
} Triage;

VerdictKind verdict_worse(VerdictKind first, VerdictKind second) {
    static const uint8_t rank_by_exit_code[] = {1, 3, 2, 0};
    return rank_by_exit_code[verdict_exit_code(second)] >
                   rank_by_exit_code[verdict_exit_code(first)]
               ? second
               : first;
}

bool triage_load(Arena *arena, const char *path, const TriageOptions *options, LoadedList *loaded,
                 Error *error) {
    if (!load_file_isolated(arena, path, &options->load, loaded, error))
        return false;
    Words last = {};
    for (uint32_t i = 0; options->load.validator && i < loaded->count; i++) {
        const Case *const test_case = &loaded->items[i].test_case;
        for (uint32_t s = 0; s < test_case->shaders.count; s++) {
            const Shader *const shader = &test_case->shaders.items[s];
            if (shader->words.count == 0 || words_equal(shader->words, last))
                continue;
            last = shader->words;
            if (validator_run(arena, options->load.validator, last, DEFAULT_TIMEOUT_SECONDS, error))
                continue;
            if (!shader->glsl || error->kind != ERROR_INVALID)
                return error_prefix(error, "%s", path);
            loaded->items[i].error = *error;
        }
    }
    return true;
}

void key_use_add(KeyUse *use, const Strings *unmatched) {
    for (uint32_t i = 0; !use->any_file && i < unmatched->count; i++)
        LIST_PUSH(use->arena, &use->unmatched, arena_strdup(use->arena, unmatched->items[i]));
    use->any_file = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < use->unmatched.count; i++)
        for (uint32_t k = 0; k < unmatched->count; k++)
            if (strcmp(use->unmatched.items[i], unmatched->items[k]) == 0) {
                use->unmatched.items[kept++] = use->unmatched.items[i];
                break;
            }
    use->unmatched.count = kept;
}

void warn_of_unmatched(Arena *arena, const char *where, const Strings *keys) {
    Text list = {};
    for (uint32_t i = 0; i < keys->count; i++)
        text_append(arena, &list, "%s'%s'", i ? ", " : "", keys->items[i]);
    if (keys->count > 0)
        fprintf(stderr, "shdiff: warning: nothing in %s matches the input%s %s\n",
                text_printable(arena, where), keys->count > 1 ? "s" : "",
                text_printable(arena, text_string(&list)));
}

bool triage_inputs(Arena *arena, const char *path, const LoadedList *loaded,
                   const TriageOptions *options, DrawOptions *draw, Error *error) {
    const char *const inputs = options->inputs ? options->inputs : inputs_default_path(arena, path);
    *draw = options->draw;
    draw->given = inputs_read(arena, inputs, &options->specialisations, error);
    if (!draw->given)
        return false;
    Cases cases = {};
    for (uint32_t i = 0; i < loaded->count; i++)
        if (loaded->items[i].error.kind == ERROR_NONE)
            LIST_PUSH(arena, &cases, loaded->items[i].test_case);
    if (cases.count == 0 || options->quiet)
        return true;
    const Strings unmatched = inputs_unmatched(arena, draw->given, &cases);
    if (options->key_use)
        key_use_add(options->key_use, &unmatched);
    else
        warn_of_unmatched(arena, path, &unmatched);
    return true;
}

static TriageResult refusal(Arena *arena, const Case *test_case, const Target *target,
                            const Error *error, const char *culprit) {
    TriageResult result = {.verdict = verdict_begin(test_case, target), .changed = true};
    result.verdict.kind = verdict_of_error(error->kind);
    result.verdict.obstructed = error->kind == ERROR_INPUT;
    result.verdict.message = arena_strdup(arena, error->message);
    if (verdict_is_finding(result.verdict.kind))
        result.verdict.culprit = culprit;
    return result;
}

static bool draws_suit(const Triage *triage, const Case *loaded, const PrepareOptions *options) {
    const Profile *const old = &triage->drawn_with.profile;
    return triage->drawn_for == loaded &&
           triage->drawn_with.tolerance.kind == options->tolerance.kind &&
           old->subgroup_size == options->profile.subgroup_size &&
           old->subgroup_stages == options->profile.subgroup_stages &&
           old->sub_texel_bits == options->profile.sub_texel_bits &&
           old->mipmap_bits == options->profile.mipmap_bits;
}

// Fails only if the user's inputs do not fit the shader.
static bool try_case(Triage *triage, const Case *loaded, Target *target, TriageResult *result,
                     Error *error) {
    const PrepareOptions options = prepare_options_for(target);
    if (!draws_suit(triage, loaded, &options)) {
        triage->drawn_for = nullptr;
        Case seeded = *loaded;
        seeded.seed = triage->draw.seed;
        if (!prepare_loaded(triage->arena, &seeded, &triage->draw, MAX_DRAWS, &options,
                            &triage->draws, error)) {
            if (error->kind == ERROR_INPUT)
                return error_prefix(error, "%s", loaded->name);
            error->kind = ERROR_UNSUPPORTED;
            *result = refusal(triage->arena, loaded, target, error, nullptr);
            error->kind = ERROR_NONE;
            return true;
        }
        triage->drawn_for = loaded;
        triage->drawn_with = options;
    }
    PreparedList draws = triage->draws;
    if (target->is_recorded && target->translators.count > 0)
        draws.count = 1; // their passes differ from draw to draw
    *result = trial(triage->arena, &draws, target, triage->options, &triage->draw);
    return true;
}

// GLSL that the linked glslang gets wrong has no truth, but the target's own front end can still
// show that it makes a valid module of it.
static bool try_front_end(Triage *triage, const Case *loaded, Target *target, TriageResult *result,
                          Error *error) {
    Translator *const front_end = target->translators.items[0];
    const TranslateRequest request = {&loaded->shaders.items[0], nullptr, target->spec.timeout};
    Translation translation = {};
    Case *const compiled = NEW(triage->arena, Case);
    Error failure;
    if (!front_end->translate(front_end, triage->arena, &request, &translation, &failure) ||
        !target_validate(triage->arena, target, translation.words, &failure) ||
        !case_from_words(triage->arena, translation.words, nullptr, compiled, &failure) ||
        (!target->spec.validator &&
         !module_repeats_no_decoration(triage->arena, compiled->shaders.items[0].module,
                                       &failure))) {
        *result = refusal(triage->arena, loaded, target, &failure, front_end->name);
        result->verdict.log = translation.log;
        return true;
    }
    compiled->name = loaded->name;
    compiled->shaders.items[0].glsl = request.shader->glsl;
    return try_case(triage, compiled, target, result, error);
}

static bool try_loaded(Triage *triage, const Loaded *loaded, Target *target, TriageResult *result,
                       Error *error) {
    const Case *const test_case = &loaded->test_case;
    if (loaded->error.kind == ERROR_NONE)
        return try_case(triage, test_case, target, result, error);
    if (loaded->error.kind == ERROR_INVALID && target->reads_glsl &&
        test_case->shaders.count == 1 && test_case->shaders.items[0].glsl)
        return try_front_end(triage, test_case, target, result, error);
    *result = refusal(triage->arena, test_case, target, &loaded->error, "glslang");
    return true;
}

bool triage_file(Arena *arena, const char *path, const TriageOptions *options,
                 Target *const *targets, uint32_t target_count, TriageResults *results,
                 Error *error) {
    Triage triage = {.arena = arena, .options = options};
    LoadedList loaded = {};
    if (!triage_load(arena, path, options, &loaded, error) ||
        !triage_inputs(arena, path, &loaded, options, &triage.draw, error))
        return false;
    for (uint32_t i = 0; i < loaded.count; i++)
        for (uint32_t t = 0; t < target_count; t++) {
            TriageResult result;
            if (!try_loaded(&triage, &loaded.items[i], targets[t], &result, error))
                return false;
            result.target = t;
            LIST_PUSH(arena, results, result);
        }
    return true;
}

static const Shader *shader_of(const Loaded *loaded) {
    return &loaded->test_case.shaders.items[0];
}

static uint32_t count_of_stage(const LoadedList *list, Stage stage) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++)
        count +=
            list->items[i].test_case.shaders.count && shader_of(&list->items[i])->stage == stage;
    return count;
}

// By name, or by stage where each file has only one entry point of it.
static const Loaded *counterpart(const LoadedList *firsts, const Loaded *first,
                                 const LoadedList *seconds) {
    const Shader *const wanted = shader_of(first);
    const bool sole =
        count_of_stage(firsts, wanted->stage) == 1 && count_of_stage(seconds, wanted->stage) == 1;
    for (uint32_t i = 0; i < seconds->count; i++) {
        const Loaded *const second = &seconds->items[i];
        if (second->test_case.shaders.count && shader_of(second)->stage == wanted->stage &&
            (sole ||
             (shader_of(second)->entry && strcmp(shader_of(second)->entry, wanted->entry) == 0)))
            return second;
    }
    return nullptr;
}

typedef struct {
    const char *path;
    LoadedList loaded;
    Error error; // if the file as a whole is invalid
} Second;

static bool try_pair(Triage *triage, const LoadedList *firsts, const Loaded *first,
                     const Second *second, Target *target, TriageResult *result, Error *error) {
    Error failure = first->error;
    const Loaded *other = nullptr;
    if (failure.kind != ERROR_NONE)
        failure.kind = ERROR_UNSUPPORTED;
    else if (first->test_case.steps.count > 0)
        error_set(&failure, ERROR_UNSUPPORTED, "a script cannot be compared with another file");
    else if (second->error.kind != ERROR_NONE)
        failure = second->error;
    else if (!(other = counterpart(firsts, first, &second->loaded)))
        error_set(&failure, ERROR_UNSUPPORTED, "%s has no %s entry point named %s", second->path,
                  stage_name(shader_of(first)->stage), shader_of(first)->entry);
    else
        failure = other->error;
    if (!other || failure.kind != ERROR_NONE) {
        *result = refusal(triage->arena, &first->test_case, target, &failure, second->path);
        result->verdict.target = second->path;
        return true;
    }
    // A front end under test is given the second file's GLSL, with the first as its truth.
    if (target->reads_glsl) {
        Case *const truth = NEW(triage->arena, Case);
        *truth = case_copy(triage->arena, &first->test_case);
        truth->shaders.items[0].glsl = shader_of(other)->glsl;
        return try_case(triage, truth, target, result, error);
    }
    return try_case(triage, &first->test_case,
                    pair_target(triage->arena, target, &other->test_case), result, error);
}

bool triage_pair(Arena *arena, const char *first, const char *second, const TriageOptions *options,
                 Target *const *targets, uint32_t target_count, TriageResults *results,
                 Error *error) {
    Triage triage = {.arena = arena, .options = options};
    LoadedList firsts = {};
    Second compiled = {.path = second};
    TriageOptions settled = *options;
    if (!settled.inputs && !inputs_default_path(arena, first))
        settled.inputs = inputs_default_path(arena, second);
    if (!triage_load(arena, first, options, &firsts, error) ||
        !triage_inputs(arena, first, &firsts, &settled, &triage.draw, error))
        return false;
    if (triage_load(arena, second, options, &compiled.loaded, &compiled.error)) {
        compiled.error.kind = ERROR_NONE;
    } else if (compiled.error.kind == ERROR_INPUT) {
        *error = compiled.error;
        return false;
    }
    for (uint32_t i = 0; i < firsts.count; i++)
        for (uint32_t t = 0; t < target_count; t++) {
            TriageResult result;
            if (!try_pair(&triage, &firsts, &firsts.items[i], &compiled, targets[t], &result,
                          error))
                return false;
            result.target = t;
            result.changed |= compiled.loaded.count != firsts.count;
            LIST_PUSH(arena, results, result);
        }
    return true;
}
