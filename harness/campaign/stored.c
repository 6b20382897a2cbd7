// Matches stored targets to open ones. A database may come from anyone, so a target is opened from
// it only if it names nothing but what is built into shdiff or installed on this machine.
#include "harness/campaign/stored.h"

#include "core/process.h"
#include "harness/check/check.h"
#include "harness/check/prepare.h"

#include <fnmatch.h>

static Verdict check_settled(Arena *arena, const Case *test_case, Target *target, bool *defined) {
    const PrepareOptions options = prepare_options_for(target);
    Prepared prepared;
    Error error;
    if (prepare_frozen(arena, test_case, &options, &prepared, &error)) {
        *defined = prepared.prediction.faults.count == 0;
        return check(arena, &prepared, target, nullptr);
    }
    Verdict verdict = verdict_begin(test_case, target);
    verdict.kind = VERDICT_UNSUPPORTED;
    verdict.message = arena_strdup(arena, error.message);
    return verdict;
}

Verdict check_frozen(Arena *arena, const Case *test_case, Target *target) {
    return check_settled(arena, test_case, target, &(bool){false});
}

Verdict check_stored(Arena *arena, const Case *test_case, VerdictKind found, Target *target) {
    bool defined = false;
    Verdict verdict = check_settled(arena, test_case, target, &defined);
    const bool about_values = finding_verdicts_alike(found, VERDICT_MISMATCH);
    if (verdict.kind == VERDICT_INCONCLUSIVE && defined && !about_values) {
        verdict.kind = VERDICT_AGREE;
        verdict.message = nullptr;
    }
    return verdict;
}

static bool same_command(Arena *arena, const char *first, const char *second) {
    if (!first || !second)
        return first == second;
    Strings a = {}, b = {};
    Error error;
    if (!process_split(arena, first, &a, &error) || !process_split(arena, second, &b, &error) ||
        a.count != b.count)
        return false;
    for (uint32_t i = 0; i < a.count; i++)
        if (strcmp(i ? a.items[i] : basename(a.items[i]), i ? b.items[i] : basename(b.items[i])) !=
            0)
            return false;
    return true;
}

bool target_is_recorded_one(Arena *arena, const Target *target, const TargetRecord *record) {
    if (record->label || target->spec.label)
        return strcmp(record->name, target->name) == 0;
    if (record->via.count != target->spec.via.count)
        return false;
    for (uint32_t i = 0; i < record->via.count; i++)
        if (!same_command(arena, record->via.items[i], target->spec.via.items[i]))
            return false;
    const char *last_link = strrchr(record->name, '|');
    last_link = record->via.count && last_link ? last_link + 1 : record->name;
    return strcmp(last_link + strspn(last_link, " "), target->backend->name) == 0;
}

static bool includes(const Strings *all, const Strings *some) {
    for (uint32_t i = 0; i < some->count; i++) {
        bool found = false;
        for (uint32_t j = 0; j < all->count; j++)
            found |= strcmp(all->items[j], some->items[i]) == 0;
        if (!found)
            return false;
    }
    return true;
}

static bool same_kind(const char *backend, const char *other) {
    const size_t length = strcspn(backend, ":");
    return length == strcspn(other, ":") && strncmp(backend, other, length) == 0;
}

const char *target_difference(Arena *arena, const Target *target, const TargetRecord *record,
                              VerdictKind found) {
    const TargetSpec *spec = &target->spec;
    if (!target_is_recorded_one(arena, target, record))
        return "another target";
    // A label vouches for a changed command, but not for a link left out or another kind of
    // backend.
    if (record->via.count != spec->via.count || !same_kind(spec->backend, record->backend))
        return "another target under that label";
    if (target->profile.subgroup_size != record->profile.subgroup_size)
        return "another subgroup size";
    if (!includes(&spec->env, &record->env) || !includes(&record->env, &spec->env))
        return "another --env";
    if (spec->compile_only && !record->compile_only)
        return "--compile-only";
    if (spec->tolerance.kind != record->tolerance.kind ||
        spec->tolerance.ulp != record->tolerance.ulp)
        return "another --tolerance";
    if (found == VERDICT_INVALID && !same_command(arena, spec->validator, record->validator))
        return "another --validator";
    if (found == VERDICT_TIMEOUT && spec->timeout > record->timeout)
        return "a longer --timeout";
    return nullptr;
}

static bool is_installed_backend(const char *backend) {
    static const char *const patterns[] = {"ref", "jit", "jit:*", "vulkan", "vulkan:*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], backend, FNM_PATHNAME) == 0)
            return !strcasestr(backend, ".json");
    return false;
}

bool target_spec_of_record(const TargetRecord *record, TargetSpec *spec) {
    for (uint32_t i = 0; i < record->via.count; i++)
        if (!translator_is_linked(record->via.items[i]))
            return false;
    *spec = (TargetSpec){.via = record->via,
                         .backend = record->backend,
                         .label = record->label,
                         .compile_only = record->compile_only,
                         .timeout = record->timeout,
                         .tolerance = record->tolerance};
    return is_installed_backend(record->backend) && !record->env.count && !record->validator;
}
