// Hands the gate's cases to workers, and puts their answers back in order.
#include "harness/gate/gate.h"

#include "harness/campaign/pool.h"
#include "harness/gate/compare.h"

#include <inttypes.h>
#include <unistd.h>

// A file is run on many draws, as written and with probes.
enum { CHECKS_OF_A_CASE = 64 };
// Each costs several timeouts, and the gate has failed already.
enum { MOST_NEW_HANGS = 3 };
enum { PROGRESS_SECONDS = 1 };

static uint32_t case_count(const Gate *gate) {
    return gate->files.count + gate->findings.count + gate->seeds;
}

static Origin origin_of(const Gate *gate, uint32_t *index) {
    if (*index < gate->files.count)
        return FROM_FILE;
    *index -= gate->files.count;
    if (*index < gate->findings.count)
        return FROM_FINDING;
    *index -= gate->findings.count;
    return FROM_SEED;
}

static const char *case_name(Arena *arena, const Gate *gate, uint32_t index) {
    switch (origin_of(gate, &index)) {
    case FROM_FILE: return gate->files.items[index].path;
    case FROM_FINDING:
        return arena_printf(arena, "finding %" PRId64, gate->findings.items[index].id);
    default: return arena_printf(arena, "seed %" PRIu64, gate->first_seed + index);
    }
}

typedef struct {
    Comparisons comparisons;
    const char *fault;
} Answer;

static void codec_answer(Codec *codec, Answer *answer) {
    CODEC_LIST(codec, &answer->comparisons);
    for (uint32_t i = 0; i < answer->comparisons.count; i++)
        codec_comparison(codec, &answer->comparisons.items[i]);
    codec_string(codec, &answer->fault);
}

static void work(const void *context, Arena *arena, Target *const *targets, Codec *task,
                 Codec *reply) {
    uint32_t index = 0;
    CODEC_FIELD(task, index);
    const Origin origin = origin_of(context, &index);
    Answer answer = {};
    Error error;
    if (!compare_case(arena, context, targets, origin, index, &answer.comparisons, &error))
        answer.fault = error.message;
    codec_answer(reply, &answer);
}

static uint32_t new_hangs(const Gate *gate, const Answer *answer) {
    uint32_t count = 0;
    for (uint32_t i = 0; !gate->runs_to_the_end && i < answer->comparisons.count; i++)
        count += answer->comparisons.items[i].outcome == GATE_FAILED &&
                 answer->comparisons.items[i].verdict.kind == VERDICT_TIMEOUT;
    return count;
}

static void show_progress(const Gate *gate, uint32_t begun, double *shown) {
    if (clock_seconds() - *shown < PROGRESS_SECONDS || !isatty(STDERR_FILENO))
        return;
    *shown = clock_seconds();
    fprintf(stderr, "case %u of %u\r", begun, case_count(gate));
}

static bool collect_answers(Arena *arena, const Gate *gate, Pool *pool, double seconds,
                            Answer *answers, Error *error) {
    uint32_t next = 0, hangs = 0;
    double shown = clock_seconds();
    while (true) {
        for (; next < case_count(gate) && hangs < MOST_NEW_HANGS && pool_has_room(pool); next++)
            pool_submit(pool, next, (Bytes){(const uint8_t *)&next, sizeof next}, seconds, false);
        if (pool_is_idle(pool))
            return true;
        show_progress(gate, next, &shown);
        Completion done;
        if (!pool_wait(pool, arena, 1, &done))
            continue;
        if (done.error.kind == ERROR_INPUT) {
            *error = done.error;
            return false;
        }
        const uint32_t index = (uint32_t)done.ticket;
        if (done.error.kind == ERROR_NONE)
            codec_answer(&done.result, &answers[index]);
        else
            answers[index].fault =
                arena_printf(arena, "%s: %s", case_name(arena, gate, index), done.error.message);
        hangs += new_hangs(gate, &answers[index]);
    }
}

bool gate_run(Arena *arena, const Gate *gate, GateResult *result, Error *error) {
    const TargetSpecs specs = gate_targets(arena, gate);
    Answer *answers = NEW_ARRAY(arena, Answer, case_count(gate));
    Pool *pool = pool_create(arena, &specs, gate->jobs, work, gate);
    const bool done = collect_answers(
        arena, gate, pool, CHECKS_OF_A_CASE * pool_case_allowance(&specs), answers, error);
    pool_stop(pool);
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
    // What other workers did beyond the last hang is dropped, so that -j makes no difference.
    *result = (GateResult){.not_run = case_count(gate)};
    uint32_t hangs = 0;
    for (const Answer *answer = answers; result->not_run && hangs < MOST_NEW_HANGS; answer++) {
        result->not_run--;
        hangs += new_hangs(gate, answer);
        for (uint32_t i = 0; i < answer->comparisons.count; i++)
            LIST_PUSH(arena, &result->comparisons, answer->comparisons.items[i]);
        result->fault = result->fault ? result->fault : answer->fault;
    }
    return done;
}
