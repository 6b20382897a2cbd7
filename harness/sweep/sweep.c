// Cuts a sweep into batches and runs them in worker processes. They are merged in order, so the
// result is the same for any number of workers.
#include "harness/sweep/sweep.h"

#include "harness/isolation/parallel.h"

enum { BATCH_SCALARS = 1 << 16 }; // of operands: few enough for the reference to stay in the cache

typedef struct {
    uint32_t builtin, lanes;
    uint64_t first;
} Piece;

typedef struct {
    Arena *arena;
    const TargetSpec *spec;
    const Builtins *builtins;
    const SweepOptions *options;
    LIST(Piece) pieces;
    SweepResult *results;
    Error *error;
    // In a worker.
    Target *target;
    uint32_t given_up; // the built-in that last failed to run, or NONE
} Sweep;

static uint64_t input_count(const Builtin *builtin, const SweepResult *result, uint64_t samples) {
    if (result->exhaustive)
        return UINT64_C(1) << builtin_input_bits(builtin);
    samples = MAX(samples, builtin->type == SCALAR_F16 ? 1U << 16 : 1U);
    return ((samples - 1) / KERNEL_GROUP_LANES + 1) * KERNEL_GROUP_LANES;
}

static void add_pieces(Sweep *sweep, uint32_t index) {
    const SweepResult *result = &sweep->results[index];
    const uint64_t total =
        input_count(&sweep->builtins->items[index], result, sweep->options->samples);
    const uint32_t lanes =
        BATCH_SCALARS / result->operand_count / KERNEL_GROUP_LANES * KERNEL_GROUP_LANES;
    for (uint64_t first = 0; first < total; first += lanes)
        LIST_PUSH(sweep->arena, &sweep->pieces,
                  (Piece){index, (uint32_t)MIN(total - first, lanes), first});
}

static bool start(void *context, Arena *arena, Error *error) {
    Sweep *sweep = context;
    sweep->target = target_open(arena, sweep->spec, ISOLATE_ALL, error);
    return sweep->target != nullptr;
}

static void codec_part(Codec *codec, SweepResult *part, Error *failure) {
    const char *target = part->target, *version = part->version, *message = part->message;
    codec_raw(codec, failure, sizeof *failure);
    codec_raw(codec, part, sizeof *part);
    codec_string(codec, &target);
    codec_string(codec, &version);
    codec_string(codec, &message);
    part->target = target;
    part->version = version;
    part->message = message;
}

static bool ran(VerdictKind kind) {
    return kind == VERDICT_AGREE || kind == VERDICT_MISMATCH || kind == VERDICT_INCONCLUSIVE;
}

static void work(void *context, Arena *arena, uint32_t index, Codec *reply) {
    Sweep *sweep = context;
    const Piece *piece = &sweep->pieces.items[index];
    const Builtin *builtin = &sweep->builtins->items[piece->builtin];
    SweepResult part = sweep_begin(builtin, sweep->options);
    part.target = sweep->target->name;
    part.version = sweep->target->version;
    Error failure = {};
    if (piece->builtin != sweep->given_up)
        sweep_batch(arena, builtin, sweep->target, sweep->options->seed, piece->first, piece->lanes,
                    &part, &failure);
    if (!ran(part.verdict))
        sweep->given_up = piece->builtin;
    codec_part(reply, &part, &failure);
}

static bool take(void *context, Arena *arena, uint32_t index, Codec *reply, const Error *failure) {
    (void)arena;
    const Sweep *sweep = context;
    const Piece *piece = &sweep->pieces.items[index];
    SweepResult *result = &sweep->results[piece->builtin];
    SweepResult part = {};
    if (failure)
        *sweep->error = *failure;
    else
        codec_part(reply, &part, sweep->error);
    if (sweep->error->kind != ERROR_NONE)
        return error_prefix(sweep->error, "%s %s", result->builtin, scalar_name(result->type));
    if (index == 0) {
        const char *target = arena_strdup(sweep->arena, part.target);
        const char *version = arena_strdup(sweep->arena, part.version);
        for (uint32_t i = 0; i < sweep->builtins->count; i++) {
            sweep->results[i].target = target;
            sweep->results[i].version = version;
        }
    }
    sweep_merge(result, &part);
    if (!verdict_is_finding(result->verdict) && part.verdict != VERDICT_INCONCLUSIVE) {
        result->verdict = part.verdict;
        result->message = arena_strdup(sweep->arena, part.message);
    }
    if (sweep->options->progress)
        sweep->options->progress(&sweep->builtins->items[piece->builtin],
                                 (index + 1.0) / sweep->pieces.count);
    return true;
}

bool sweep_target(Arena *arena, const TargetSpec *spec, const Builtins *builtins,
                  const SweepOptions *options, SweepResults *results, Error *error) {
    LIST_RESERVE(arena, results, builtins->count);
    Sweep sweep = {.arena = arena,
                   .spec = spec,
                   .builtins = builtins,
                   .options = options,
                   .results = results->items + results->count,
                   .error = error,
                   .given_up = NONE};
    results->count += builtins->count;
    for (uint32_t i = 0; i < builtins->count; i++) {
        sweep.results[i] = sweep_begin(&builtins->items[i], options);
        add_pieces(&sweep, i);
    }
    const Batch batch = {&sweep, sweep.pieces.count, options->jobs, start, work, take};
    *error = (Error){};
    return batch_run(&batch, error) && error->kind == ERROR_NONE;
}
