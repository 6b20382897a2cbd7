// A failure is old only if the base fails the same case in the same way. So a bug that both have
// never hides one that only the candidate has.
#include "harness/gate/compare.h"

#include "harness/campaign/failure.h"
#include "harness/campaign/stored.h"
#include "harness/check/check.h"
#include "harness/reduction/signature.h"
#include "harness/triage/folders.h"

#include <inttypes.h>

enum { TRIES = 3 }; // on each side, before a failure is called new

typedef struct {
    Arena *arena;
    const Gate *gate;
    Target *const *targets;
    Origin origin;
    uint32_t index;
    Comparisons *comparisons;
    double since;
} Comparer;

void codec_comparison(Codec *codec, Comparison *comparison) {
    CODEC_FIELD(codec, comparison->origin);
    CODEC_FIELD(codec, comparison->index);
    CODEC_FIELD(codec, comparison->target);
    codec_string(codec, &comparison->name);
    codec_string(codec, &comparison->key);
    CODEC_FIELD(codec, comparison->outcome);
    codec_string(codec, &comparison->message);
    codec_bool(codec, &comparison->known_by_signature);
    codec_bool(codec, &comparison->was_checked_before);
    codec_verdict(codec, &comparison->verdict);
    codec_bytes(codec, &comparison->failure);
    CODEC_FIELD(codec, comparison->seconds);
}

TargetSpecs gate_targets(Arena *arena, const Gate *gate) {
    TargetSpecs specs = {};
    for (uint32_t i = 0; i < gate->candidates.count; i++)
        LIST_PUSH(arena, &specs, gate->candidates.items[i]);
    for (uint32_t i = 0; i < gate->bases.count; i++)
        LIST_PUSH(arena, &specs, gate->bases.items[i]);
    return specs;
}

Target common_target(const Target *candidate, const Target *base) {
    Target common = *candidate;
    if (base) {
        common.profile = profile_intersect(&candidate->profile, &base->profile);
        common.reads_glsl |= base->reads_glsl;
    }
    return common;
}

static bool has_mismatch_at(const Verdict *verdict, const Mismatch *wrong) {
    for (uint32_t i = 0; i < verdict->mismatches.count; i++)
        if (verdict->mismatches.items[i].resource == wrong->resource &&
            verdict->mismatches.items[i].offset == wrong->offset)
            return true;
    return false;
}

bool fails_no_worse(Arena *arena, const Verdict *candidate, const Verdict *base) {
    if (candidate->kind == VERDICT_WEAKENED && base->kind == VERDICT_MISMATCH)
        return true;
    if (candidate->kind != base->kind)
        return false;
    if (candidate->kind == VERDICT_MISMATCH) {
        const bool all_listed = base->mismatch_count == base->mismatches.count;
        for (uint32_t i = 0; all_listed && i < candidate->mismatches.count; i++)
            if (!has_mismatch_at(base, &candidate->mismatches.items[i]))
                return false;
        return candidate->mismatch_count <= base->mismatch_count;
    }
    Verdict renamed = *base;
    renamed.target = candidate->target;
    renamed.culprit = candidate->culprit;
    renamed.culprit_index = candidate->culprit_index;
    return strcmp(signature_key(arena, candidate), signature_key(arena, &renamed)) == 0;
}

static Target *base_of(const Comparer *comparer, uint32_t target) {
    const Gate *gate = comparer->gate;
    return gate->bases.count ? comparer->targets[gate->candidates.count + target] : nullptr;
}

static bool has_known_signature(const Comparer *comparer, Comparison *comparison) {
    Diagnosis diagnosis;
    Error error;
    const KnownBugs known = {.signatures = comparer->gate->known.signatures};
    comparison->known_by_signature =
        known.signatures.count &&
        diagnose(comparer->arena, comparison->failure, comparer->targets[comparison->target],
                 &known, nullptr, &diagnosis, &error) &&
        !diagnosis.smallest.size;
    return comparison->known_by_signature;
}

// If a tool of either side has gone missing, that is all there is to say of the case.
static bool is_obstructed(Comparison *comparison, const Verdict *verdict) {
    if (verdict && verdict->obstructed)
        comparison->verdict = *verdict;
    return comparison->verdict.obstructed;
}

// A compiler that fails only now and then must not make the gate do so.
static GateOutcome judge_failure(const Comparer *comparer, Comparison *comparison,
                                 const Case *test_case) {
    Arena *arena = comparer->arena;
    Target *base = base_of(comparer, comparison->target);
    for (uint32_t i = 0; base && i < TRIES; i++) {
        const Verdict before = check_frozen(arena, test_case, base);
        if (is_obstructed(comparison, &before))
            return GATE_SKIPPED;
        if (fails_no_worse(arena, &comparison->verdict, &before))
            return GATE_KNOWN;
    }
    comparison->failure = failure_pack(arena, test_case, &comparison->verdict);
    if (has_known_signature(comparer, comparison))
        return GATE_KNOWN;
    for (uint32_t i = 0; i < TRIES; i++) {
        const Verdict again = check_frozen(arena, test_case, comparer->targets[comparison->target]);
        if (is_obstructed(comparison, &again))
            return GATE_SKIPPED;
        if (verdict_is_finding(again.kind))
            return GATE_FAILED;
    }
    comparison->message = arena_printf(arena, "%s once, and then not in %d more tries",
                                       verdict_name(comparison->verdict.kind), TRIES);
    return GATE_SKIPPED;
}

// `test_case` has no steps if none could be made. `before` is the base's verdict, which is needed
// only if the candidate's is no finding or there is no case; it is otherwise null.
static void conclude(Comparer *comparer, uint32_t target, const char *name, const Verdict *verdict,
                     const Case *test_case, const Verdict *before) {
    Arena *arena = comparer->arena;
    Comparison comparison = {.origin = comparer->origin,
                             .index = comparer->index,
                             .target = target,
                             .name = name,
                             .verdict = *verdict};
    comparison.key = known_name(
        arena, comparer->gate->candidates.count > 1
                   ? arena_printf(arena, "%s on %s", name, comparer->targets[target]->name)
                   : name);
    const KnownCase *listed = known_find(&comparer->gate->known, comparison.key);
    const VerdictKind was = listed ? listed->kind : before ? before->kind : VERDICT_AGREE;
    if (is_obstructed(&comparison, before)) {
        comparison.outcome = GATE_SKIPPED;
    } else if (verdict->kind == VERDICT_AGREE) {
        comparison.outcome = verdict_is_finding(was) ? GATE_FIXED : GATE_PASSED;
        if (comparison.outcome == GATE_FIXED)
            comparison.message = arena_printf(arena, "was %s", verdict_name(was));
    } else if (!verdict_is_finding(verdict->kind)) {
        comparison.outcome = GATE_SKIPPED;
        comparison.was_checked_before = before && before->kind == VERDICT_AGREE;
    } else if (listed && listed->kind == verdict->kind) {
        comparison.outcome = GATE_KNOWN;
    } else if (!test_case->steps.count) {
        comparison.outcome =
            before && fails_no_worse(arena, verdict, before) ? GATE_KNOWN : GATE_FAILED;
    } else {
        comparison.outcome = judge_failure(comparer, &comparison, test_case);
    }
    if (comparison.outcome != GATE_FAILED)
        comparison.failure = (Bytes){};
    const double now = clock_seconds();
    comparison.seconds = now - comparer->since;
    comparer->since = now;
    LIST_PUSH(arena, comparer->comparisons, comparison);
}

static bool compare_seed(Comparer *comparer, Error *error) {
    Arena *arena = comparer->arena;
    const Gate *gate = comparer->gate;
    const uint64_t seed = gate->first_seed + comparer->index;
    const char *name = arena_printf(arena, "seed %" PRIu64, seed);
    Target *commons = NEW_ARRAY(arena, Target, gate->candidates.count);
    SeedCase made = {};
    for (uint32_t i = 0; i < gate->candidates.count; i++) {
        Target *base = base_of(comparer, i);
        commons[i] = common_target(comparer->targets[i], base);
        Verdict verdict;
        if (!seed_case(arena, &gate->recipe, seed, &commons[i], &made, error) ||
            !seed_check(arena, &made, comparer->targets[i], &verdict, error))
            return error_prefix(error, "%s", name);
        const bool ask_base = base && !verdict_is_finding(verdict.kind);
        const Verdict before = ask_base ? check(arena, &made.prepared, base, nullptr) : (Verdict){};
        conclude(comparer, i, name, &verdict, &made.prepared.test_case,
                 ask_base ? &before : nullptr);
    }
    return true;
}

static void compare_finding(Comparer *comparer) {
    Arena *arena = comparer->arena;
    const GateFinding *finding = &comparer->gate->findings.items[comparer->index];
    const char *name = arena_printf(arena, "finding %" PRId64, finding->id);
    for (uint32_t i = 0; i < comparer->gate->candidates.count; i++) {
        Target *base = base_of(comparer, i);
        const Verdict verdict =
            check_stored(arena, &finding->test_case, finding->verdict, comparer->targets[i]);
        const bool ask_base = base && !verdict_is_finding(verdict.kind);
        const Verdict before =
            ask_base ? check_frozen(arena, &finding->test_case, base) : (Verdict){};
        conclude(comparer, i, name, &verdict, &finding->test_case, ask_base ? &before : nullptr);
    }
}

// A file may hold several modules whose entry points have one name.
static const char *entry_name(Arena *arena, const char *path, const TriageResults *results,
                              uint32_t index, uint32_t stride) {
    const char *entry = results->items[index].verdict.entry;
    if (!entry || results->count == stride)
        return path;
    uint32_t namesakes = 0;
    for (uint32_t i = index % stride; i < index; i += stride)
        namesakes +=
            results->items[i].verdict.entry && strcmp(results->items[i].verdict.entry, entry) == 0;
    return namesakes ? arena_printf(arena, "%s %s (%u)", path, entry, namesakes + 1)
                     : arena_printf(arena, "%s %s", path, entry);
}

static void compare_file(Comparer *comparer) {
    Arena *arena = comparer->arena;
    const Gate *gate = comparer->gate;
    const GateFile *file = &gate->files.items[comparer->index];
    const uint32_t candidates = gate->candidates.count, stride = candidates + gate->bases.count;
    TriageOptions options = gate->triage;
    options.inputs = options.inputs ? options.inputs : file->inputs;
    options.quiet = true;
    TriageResults results = {};
    Error error;
    if (!triage_file(arena, file->path, &options, comparer->targets, stride, &results, &error)) {
        const TriageResult unreadable = unreadable_result(arena, file->path, &error);
        for (uint32_t i = 0; i < candidates; i++)
            conclude(comparer, i, file->path, &unreadable.verdict, &(Case){}, nullptr);
        return;
    }
    for (uint32_t i = 0; i < results.count; i++) {
        const TriageResult *result = &results.items[i];
        if (result->target < candidates)
            conclude(comparer, result->target, entry_name(arena, file->path, &results, i, stride),
                     &result->verdict, &result->witness.test_case,
                     gate->bases.count ? &result[candidates].verdict : nullptr);
    }
}

// A tool of another age may not know every pass.
static void share_passes(const Gate *gate, Target *const *targets) {
    static Arena *pools; // they live as long as this worker's targets
    for (uint32_t i = 0; i < gate->bases.count; i++) {
        Target *candidate = targets[i], *base = targets[gate->candidates.count + i];
        if (candidate->pass_pool && base->pass_pool && candidate->pass_pool != base->pass_pool) {
            pools = pools ? pools : arena_create();
            candidate->pass_pool = base->pass_pool =
                pass_pool_intersect(pools, candidate->pass_pool, base->pass_pool);
        }
    }
}

bool compare_case(Arena *arena, const Gate *gate, Target *const *targets, Origin origin,
                  uint32_t index, Comparisons *comparisons, Error *error) {
    Comparer comparer = {arena, gate, targets, origin, index, comparisons, clock_seconds()};
    share_passes(gate, targets);
    if (origin == FROM_SEED)
        return compare_seed(&comparer, error);
    if (origin == FROM_FINDING)
        compare_finding(&comparer);
    else
        compare_file(&comparer);
    return true;
}
