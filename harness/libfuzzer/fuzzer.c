// libFuzzer's bytes are the generator's choices, and the target runs in libFuzzer's own process, so
// that its coverage steers them. A failing input is only saved as an artifact. It is checked again
// in a fresh process before anything is logged.
#include "harness/shdiff.h"

#include "harness/campaign/seeds.h"
#include "harness/check/check.h"
#include "harness/libfuzzer/session.h"
#include "harness/reduction/signature.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    ALWAYS_SAVED = 32, // after so many failures that look alike, ever fewer are saved
    FRESH_ONE_IN = 3,
    SIGNAL_STACK_BYTES = 1 << 18,
    LIBFUZZER_DISCARD = -1, // keeps an input out of the corpus
};

// Null in a program that has no libFuzzer.
[[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const struct {
    int number;
    const char *flag; // libFuzzer's name for it
} crashes[] = {
    {SIGSEGV, "segv"}, {SIGBUS, "bus"}, {SIGABRT, "abrt"}, {SIGFPE, "fpe"}, {SIGILL, "ill"}};

// libFuzzer's entry points take no context.
static struct {
    Session session;
    Arena *scratch;
    Target **targets;
    sigjmp_buf recovery;
    volatile sig_atomic_t is_checking;
} fuzzer;

// Each restart runs the whole corpus again, so a compiler that often crashes would get little else
// done. Most crashes leave the process fit to go on. One that does not ends in a restart.
static void recover(int number) {
    if (fuzzer.is_checking)
        siglongjmp(fuzzer.recovery, number);
    signal(number, SIG_DFL);
    raise(number);
}

// A sanitizer's runtime, which libFuzzer brings along, reports every crash in the same words.
static void forget_crash_handlers(void) {
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        signal(crashes[i].number, SIG_DFL);
}

static void catch_crashes(Session *session) {
    stack_t stack;
    if (sigaltstack(nullptr, &stack) == 0 && stack.ss_flags & SS_DISABLE) // a sanitizer has its own
        sigaltstack(&(stack_t){.ss_sp = arena_alloc_raw(session->arena, SIGNAL_STACK_BYTES),
                               .ss_size = SIGNAL_STACK_BYTES},
                    nullptr);
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        sigaction(crashes[i].number,
                  &(struct sigaction){.sa_handler = recover, .sa_flags = SA_ONSTACK}, nullptr);
        LIST_PUSH(session->arena, &session->all,
                  arena_printf(session->arena, "-handle_%s=0", crashes[i].flag));
    }
}

static Verdict check_input(Bytes input, Target *target, SeedCase *made) {
    Error error;
    if (!bytes_case(fuzzer.scratch, input, target, made, &error)) {
        fprintf(stderr, "shdiff: cannot make a case: %s\n", error.message);
        abort();
    }
    return check(fuzzer.scratch, &made->prepared, target, nullptr);
}

static Verdict check_or_crash(Bytes input, Target *target, SeedCase *made) {
    if (sigsetjmp(fuzzer.recovery, true))
        return (Verdict){.kind = VERDICT_CRASH, .target = target->name};
    fuzzer.is_checking = true;
    return check_input(input, target, made);
}

static void save_artifact(Bytes input, const Verdict *verdict) {
    const char *key = signature_key(fuzzer.scratch, verdict);
    const uint64_t alike =
        ++fuzzer.session.progress->failures[XXH3_64bits(key, strlen(key)) % FAILURE_KINDS];
    if (alike == 1)
        fprintf(stderr, "shdiff: saved, to reduce at the end: %s\n",
                text_printable(fuzzer.scratch, key));
    const uint64_t hash = XXH3_64bits(input.data, input.size);
    Error error;
    if (hash % alike < ALWAYS_SAVED &&
        !file_write(arena_printf(fuzzer.scratch, "%s/%s-%016" PRIx64, fuzzer.session.folder,
                                 verdict_name(verdict->kind), hash),
                    input.data, input.size, &error))
        session_quit(error.message);
}

int shdiff_fuzzer_test(const uint8_t *data, size_t size) {
    const Session *session = &fuzzer.session;
    const Bytes input = {data, size};
    SeedCase made = {};
    bool failed = false;
    arena_reset(fuzzer.scratch);
    for (uint32_t i = 0; i < session->invocation.targets.count; i++) {
        const Verdict verdict = check_or_crash(input, fuzzer.targets[i], &made);
        fuzzer.is_checking = false;
        if (session->progress)
            totals_count(&session->progress->totals[i], &verdict);
        if (!verdict_is_finding(verdict.kind))
            continue;
        if (!session->folder) {
            verdict_print(fuzzer.scratch, stderr, &verdict);
            abort();
        }
        save_artifact(input, &verdict);
        failed = true;
    }
    // Its mutations would mostly meet the same bug again.
    return failed ? LIBFUZZER_DISCARD : 0;
}

// Mutated bytes drift towards short, plain programs, so some inputs start afresh from a seed's.
size_t shdiff_fuzzer_mutate(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    Random random = {seed};
    if (LLVMFuzzerMutate && !random_chance(&random, 1, FRESH_ONE_IN))
        return LLVMFuzzerMutate(data, size, max_size);
    arena_reset(fuzzer.scratch);
    const GenerateOptions options = recipe_options(&(Recipe){}, fuzzer.targets[0]);
    Case fresh;
    if (!generate_from_seed(fuzzer.scratch, random_next(&random), &options, &fresh, &(Error){}))
        return size;
    const Bytes bytes = choices_to_bytes(fuzzer.scratch, &fresh.choices);
    memcpy(data, bytes.data, MIN(bytes.size, max_size));
    return MIN(bytes.size, max_size);
}

int shdiff_fuzzer_initialize(int *argc, char ***argv) {
    forget_crash_handlers();
    if (*argc > 1 && strcmp((*argv)[1], "shdiff") == 0)
        exit(shdiff_main(*argc - 1, *argv + 1));
    Session *session = &fuzzer.session;
    *session = session_start(*argc, *argv);
    Error error;
    fuzzer.scratch = arena_create();
    fuzzer.targets =
        targets_open(session->arena, &session->invocation.targets, ISOLATE_NOTHING, &error);
    if (!fuzzer.targets)
        session_quit(error.message);
    if (session->folder)
        catch_crashes(session);
    *argc = (int)session->all.count;
    LIST_PUSH(session->arena, &session->all, nullptr);
    *argv = session->all.items;
    return 0;
}
