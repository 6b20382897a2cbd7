#include "harness/check/target.h"

#include "core/spirv_tools.h"
#include "core/suggest.h"
#include "harness/isolation/isolated.h"

#include <xxhash.h>

static const BackendKind *find_kind(Arena *arena, const char *name, Error *error) {
    Strings names = {};
    for (const BackendKind *const *kind = backend_kinds; *kind; kind++) {
        if (strcmp((*kind)->name, name) == 0)
            return *kind;
        LIST_PUSH(arena, &names, (*kind)->name);
    }
    const char *const hint = suggestion(arena, name, &names);
    error_set(error, ERROR_INPUT, "there is no backend '%s'%s", name,
              hint[0] ? hint : "; `shdiff backends` lists them");
    return nullptr;
}

static bool open_backend(Arena *arena, Target *target, Isolation isolation, Error *error) {
    const char *const given = target->spec.backend;
    const char *const colon = strchr(given, ':');
    const char *const argument = colon ? colon + 1 : nullptr;
    const BackendKind *const kind =
        find_kind(arena, arena_strndup(arena, given, strcspn(given, ":")), error);
    if (!kind)
        return false;
    target->is_reference = strcmp(kind->name, "ref") == 0;
    target->is_foreign = kind->foreign;
    target->is_recorded = strcmp(kind->name, "recorded") == 0;
    if (!target->is_reference &&
        (isolation == ISOLATE_ALL || (isolation == ISOLATE_FOREIGN && kind->foreign))) {
        target->backend = isolated_backend_open(arena, kind, argument, &target->spec.env, error);
    } else {
        environment_apply(arena, &target->spec.env);
        target->backend = kind->open(arena, argument, error);
    }
    return target->backend != nullptr;
}

static bool add_translator(Arena *arena, Target *target, const char *description,
                           Isolation isolation, Error *error) {
    Translator *const translator = translator_is_linked(description) && isolation != ISOLATE_NOTHING
                                       ? isolated_translator_open(arena, description, error)
                                       : translator_open(arena, description, error);
    if (!translator)
        return false;
    LIST_PUSH(arena, &target->translators, translator);
    if (translator->reads_glsl && target->translators.count > 1)
        return fail(error, ERROR_INPUT, "'%s' reads GLSL, so it must be the first --via",
                    description);
    target->reads_glsl |= translator->reads_glsl;
    // Subgroups are the backend's affair: a translator's own size means nothing.
    Profile offered = translator->profile;
    offered.subgroup_size = target->profile.subgroup_size;
    target->profile = profile_intersect(&target->profile, &offered);
    if (translator->takes_passes && !target->pass_pool) {
        target->pass_pool = pass_pool_create(arena, description, target->spec.passes,
                                             target->spec.skip_passes, error);
        return target->pass_pool != nullptr;
    }
    return true;
}

static void describe(Arena *arena, Target *target) {
    Text name = {};
    Text version = {};
    for (uint32_t i = 0; i < target->translators.count; i++) {
        const Translator *const translator = target->translators.items[i];
        text_append(arena, &name, "%s | ", translator->name);
        text_append(arena, &version, "%s | ", translator->version ? translator->version : "?");
    }
    text_append(arena, &name, "%s", target->backend->name);
    text_append(arena, &version, "%s", target->backend->version ? target->backend->version : "?");
    target->name = target->spec.label ? target->spec.label : text_string(&name);
    target->version = text_string(&version);
}

static bool open_links(Arena *arena, Target *target, Isolation isolation, Error *error) {
    if (!open_backend(arena, target, isolation, error))
        return false;
    target->profile = target->backend->profile;
    for (uint32_t i = 0; i < target->spec.via.count; i++)
        if (!add_translator(arena, target, target->spec.via.items[i], isolation, error))
            return false;
    if ((target->spec.passes || target->spec.skip_passes) && !target->pass_pool)
        return fail(error, ERROR_INPUT,
                    "--passes and --skip-passes need --via spirv-opt, or a command with {passes}");
    return true;
}

Target *target_open(Arena *arena, const TargetSpec *spec, Isolation isolation, Error *error) {
    Target *const target = NEW(arena, Target);
    target->spec = *spec;
    if (spec->timeout <= 0)
        target->spec.timeout = DEFAULT_TIMEOUT_SECONDS;
    if (!spec->backend)
        target->spec.backend = spec->via.count ? "ref" : "jit";
    if (!open_links(arena, target, isolation, error)) {
        target_close(target);
        return nullptr;
    }
    describe(arena, target);
    return target;
}

void target_close(Target *target) {
    if (!target)
        return;
    for (uint32_t i = 0; i < target->translators.count; i++)
        if (target->translators.items[i]->close)
            target->translators.items[i]->close(target->translators.items[i]);
    if (target->backend && target->backend->close)
        target->backend->close(target->backend);
}

Target **targets_open(Arena *arena, const TargetSpecs *specs, Isolation isolation, Error *error) {
    Target **const targets = NEW_ARRAY(arena, Target *, specs->count);
    for (uint32_t i = 0; i < specs->count; i++) {
        targets[i] = target_open(arena, &specs->items[i], isolation, error);
        if (!targets[i]) {
            targets_close(targets, i);
            return nullptr;
        }
    }
    return targets;
}

void targets_close(Target *const *targets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        target_close(targets[i]);
}

bool target_takes_edits(const Target *target) {
    return !target->reads_glsl && !target->is_recorded && !target->is_pair;
}

bool target_validate(Arena *arena, const Target *target, Words words, Error *error) {
    const TargetSpec *const spec = &target->spec;
    if (!spec->validator)
        return spirv_validate(words, error);
    return spirv_is_whole(words, error) &&
           validator_run(arena, spec->validator, words, spec->timeout, error);
}

void target_draw_passes(Arena *arena, const Target *target, Case *test_case) {
    if (!target->pass_pool)
        return;
    const Bytes choices = test_case->choices.streams[STREAM_PASSES];
    Random random = random_seeded(
        choices.size ? XXH3_64bits(choices.data, choices.size) : test_case->seed, STREAM_PASSES);
    test_case->passes = pass_pool_draw(arena, target->pass_pool, &random);
}

bool target_keeps_passes(const Target *target, const Case *test_case) {
    return test_case->passes && !target->spec.passes && !target->spec.skip_passes;
}

void target_settle_passes(Arena *arena, const Target *target, Case *test_case) {
    if (!target_keeps_passes(target, test_case))
        target_draw_passes(arena, target, test_case);
}
