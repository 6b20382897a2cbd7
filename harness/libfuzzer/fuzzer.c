// libFuzzer's bytes are the generator's choices, and the target runs in libFuzzer's own process, so
// that its coverage steers them. A failing input is saved as an artifact. The first process only
// supervises: it starts libFuzzer again after a crash, and at the end has `shdiff fuzz` import the
// artifacts, which reduces and logs them.
#include "harness/shdiff.h"

#include "core/text_file.h"
#include "harness/campaign/failure.h"
#include "harness/campaign/seeds.h"
#include "harness/check/check.h"
#include "harness/cli/options.h"
#include "harness/reduction/signature.h"
#include "reports/finding_report.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

// Its presence also tells the processes that libFuzzer starts, for -fork and -jobs, to just fuzz.
static const char folder_variable[] = "SHDIFF_ARTIFACTS";

// After this many failures that look alike, ever fewer are saved.
enum { ALWAYS_SAVED = 32, FAILURE_KINDS = 1024, LIBFUZZER_INTERRUPTED = 72 };

typedef struct {
    double time;
} Settings;

static const Option options[] = {
    {"time", 0, OPTION_DURATION, offsetof(Settings, time), "T", "fuzz for this long"},
    {},
};

static const Command fuzzer_command = {.name = "libfuzzer",
                                       .usage = "",
                                       .shared = TAKES_TARGETS | TAKES_DB | TAKES_JOBS,
                                       .options = options,
                                       .settings_size = sizeof(Settings)};

// Outlives each process of libFuzzer.
typedef struct {
    Totals totals;
    uint64_t failures[FAILURE_KINDS];
} Progress;

typedef LIST(char *) Arguments;

// libFuzzer's entry points take no context.
static struct {
    Arena *arena, *scratch;
    Invocation invocation;
    Target **targets;
    const char *folder; // null if a failure is to abort
    Progress *progress;
} fuzzer;

[[noreturn]] static void quit(const char *message) {
    fprintf(stderr, "shdiff: %s\n", text_printable(fuzzer.arena, message));
    exit(EXIT_CANNOT_RUN);
}

static void save_artifact(Bytes input, const Verdict *verdict) {
    const char *key = signature_key(fuzzer.scratch, verdict);
    const uint64_t alike =
        ++fuzzer.progress->failures[XXH3_64bits(key, strlen(key)) % FAILURE_KINDS];
    const uint64_t hash = XXH3_64bits(input.data, input.size);
    Error error;
    if (hash % alike < ALWAYS_SAVED &&
        !file_write(arena_printf(fuzzer.scratch, "%s/%s-%016" PRIx64, fuzzer.folder,
                                 verdict_name(verdict->kind), hash),
                    input.data, input.size, &error))
        quit(error.message);
}

int shdiff_fuzzer_test(const uint8_t *data, size_t size) {
    const Bytes input = {data, size};
    SeedCase made = {};
    arena_reset(fuzzer.scratch);
    for (uint32_t i = 0; i < fuzzer.invocation.targets.count; i++) {
        Error error;
        if (!bytes_case(fuzzer.scratch, input, fuzzer.targets[i], &made, &error)) {
            fprintf(stderr, "shdiff: cannot make a case: %s\n", error.message);
            abort();
        }
        const Verdict verdict = check(fuzzer.scratch, &made.prepared, fuzzer.targets[i], nullptr);
        totals_count(&fuzzer.progress->totals, &verdict);
        if (verdict_is_finding(verdict.kind) && fuzzer.folder) {
            save_artifact(input, &verdict);
        } else if (verdict_is_finding(verdict.kind)) {
            verdict_print(fuzzer.scratch, stderr, &verdict);
            abort();
        }
    }
    return 0;
}

static uint32_t artifact_count(void) {
    Strings files = {};
    Error error;
    if (!folder_list(fuzzer.arena, fuzzer.folder, &files, &error))
        quit(error.message);
    return files.count;
}

// Returns in each child, with the seconds that it has; and in the parent, when all is over, -1.
static double supervise(double seconds, bool *failed) {
    const double end = clock_seconds() + seconds;
    for (double left = seconds;;) {
        const uint32_t artifacts = artifact_count();
        fflush(nullptr);
        const pid_t child = fork();
        if (child < 0)
            quit(strerror(errno));
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            signal(SIGINT, SIG_DFL);
            dup2(STDERR_FILENO, STDOUT_FILENO); // which is kept for the findings
            return left;
        }
        signal(SIGINT, SIG_IGN); // Ctrl-C ends libFuzzer, and what it found is still imported
        int status = 0;
        waitpid(child, &status, 0);
        if (status == 0 || (WIFEXITED(status) && WEXITSTATUS(status) == LIBFUZZER_INTERRUPTED))
            return -1;
        *failed = true;
        left = end - clock_seconds();
        if (left <= 0 || artifact_count() == artifacts)
            return -1;
    }
}

static int import_artifacts(const Arguments *own, bool failed) {
    const Totals *totals = &fuzzer.progress->totals;
    if (totals_cases(totals))
        fprintf(stderr, "libFuzzer's cases: %s\n", totals_text(fuzzer.arena, totals));
    if (rmdir(fuzzer.folder) == 0) {
        const bool unchecked = totals_cases(totals) && !totals->verdicts[VERDICT_AGREE];
        return failed ? EXIT_CANNOT_RUN : unchecked ? EXIT_UNCHECKED : EXIT_AGREE;
    }
    fprintf(stderr, "importing %s from %s\n",
            text_count(fuzzer.arena, artifact_count(), "artifact"), fuzzer.folder);
    Arguments command = {};
    LIST_PUSH(fuzzer.arena, &command, arena_strdup(fuzzer.arena, "shdiff"));
    LIST_PUSH(fuzzer.arena, &command, arena_strdup(fuzzer.arena, "fuzz"));
    LIST_PUSH(fuzzer.arena, &command, arena_printf(fuzzer.arena, "--artifacts=%s", fuzzer.folder));
    for (uint32_t i = 1; i < own->count; i++)
        if (!starts_with(own->items[i], "--time="))
            LIST_PUSH(fuzzer.arena, &command, own->items[i]);
    return shdiff_main((int)command.count, command.items);
}

// Returns only in a process that is to fuzz, with more flags for libFuzzer.
static void start_supervised(const Arguments *own, Arguments *all) {
    Error error;
    if (!target_records(fuzzer.arena, &fuzzer.invocation.targets, &error))
        quit(error.message);
    // Without a corpus, each crash would lose what libFuzzer has learnt.
    bool has_corpus = false;
    for (uint32_t i = 1; i < all->count; i++)
        has_corpus |= all->items[i][0] != '-';
    if (!has_corpus) {
        LIST_PUSH(fuzzer.arena, all, arena_printf(fuzzer.arena, "%s-corpus", fuzzer.invocation.db));
        if (!folder_create(all->items[all->count - 1], &error))
            quit(error.message);
    }
    char *folder = arena_printf(fuzzer.arena, "%s-artifacts-XXXXXX", fuzzer.invocation.db);
    if (!mkdtemp(folder))
        quit(arena_printf(fuzzer.arena, "cannot make %s: %s", folder, strerror(errno)));
    fuzzer.folder = folder;
    setenv(folder_variable, folder, true);
    bool failed = false;
    const double seconds = supervise(((const Settings *)fuzzer.invocation.settings)->time, &failed);
    if (seconds < 0)
        exit(import_artifacts(own, failed));
    LIST_PUSH(fuzzer.arena, all, arena_printf(fuzzer.arena, "-artifact_prefix=%s/", folder));
    if (seconds > 0)
        LIST_PUSH(fuzzer.arena, all,
                  arena_printf(fuzzer.arena, "-max_total_time=%.0f", ceil(seconds)));
}

int shdiff_fuzzer_initialize(int *argc, char ***argv) {
    if (*argc > 1 && strcmp((*argv)[1], "shdiff") == 0)
        exit(shdiff_main(*argc - 1, *argv + 1));
    Arena *arena = fuzzer.arena = arena_create();
    // libFuzzer passes over what starts with two dashes. Defaults go first, so that a user's win.
    Arguments own = {}, all = {};
    LIST_PUSH(arena, &own, (*argv)[0]);
    LIST_PUSH(arena, &all, (*argv)[0]);
    static const char *const defaults[] = {"-max_len=4096", "-len_control=0", "-timeout=60",
                                           "-detect_leaks=0"};
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        LIST_PUSH(arena, &all, arena_strdup(arena, defaults[i]));
    for (int i = 1; i < *argc; i++) {
        LIST_PUSH(arena, &all, (*argv)[i]);
        if (starts_with((*argv)[i], "--"))
            LIST_PUSH(arena, &own, (*argv)[i]);
    }
    bool wants_help = false;
    Error error;
    if (!options_parse(arena, &fuzzer_command, (int)own.count, own.items, &fuzzer.invocation,
                       &wants_help, &error) ||
        wants_help)
        quit(arena_printf(arena,
                          "%s\nusage: %s [--via=T] [--backend=B] [--time=10m] [--db=FILE] "
                          "[--foreground] [-LIBFUZZER_FLAG=V] [CORPUS_FOLDER]",
                          wants_help ? "" : error.message, (*argv)[0]));
    fuzzer.progress =
        mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fuzzer.progress == MAP_FAILED)
        quit(strerror(errno));
    fuzzer.folder = getenv(folder_variable);
    if (!fuzzer.folder && fuzzer.invocation.isolation != ISOLATE_NOTHING)
        start_supervised(&own, &all);
    fuzzer.scratch = arena_create();
    fuzzer.targets = targets_open(arena, &fuzzer.invocation.targets, ISOLATE_NOTHING, &error);
    if (!fuzzer.targets)
        quit(error.message);
    *argc = (int)all.count;
    LIST_PUSH(arena, &all, nullptr);
    *argv = all.items;
    return 0;
}
