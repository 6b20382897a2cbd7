// Reads the fuzzer's command line, and supervises libFuzzer.
#include "harness/libfuzzer/session.h"

#include "core/text_file.h"
#include "harness/campaign/failure.h"
#include "harness/campaign/recorder.h"
#include "harness/cli/options.h"
#include "harness/shdiff.h"
#include "reports/finding_report.h"
#include "reports/store/store.h"
#include "reports/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Its presence also tells the processes that libFuzzer starts, for -fork and -jobs, to just fuzz.
static const char folder_variable[] = "SHDIFF_ARTIFACTS";
static const char time_flag[] = "-max_total_time=";

enum { LIBFUZZER_INTERRUPTED = 72 };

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

void session_quit(const char *message) {
    Arena *arena = arena_create();
    fprintf(stderr, "shdiff: %s\n", text_printable_lines(arena, message));
    arena_destroy(arena);
    exit(EXIT_CANNOT_RUN);
}

// Gives the argument at `*at`; or, if it is one of shdiff's options with its value apart, both as
// --name=value.
static char *next_argument(Arena *arena, int argc, char **argv, int *at) {
    char *argument = argv[(*at)++];
    const OptionList known = options_of(arena, &fuzzer_command);
    for (uint32_t i = 0; i < known.count && *at < argc; i++) {
        const Option *option = known.items[i];
        if (option->kind != OPTION_FLAG &&
            (strcmp(argument, arena_printf(arena, "--%s", option->name)) == 0 ||
             (option->letter && strcmp(argument, arena_printf(arena, "-%c", option->letter)) == 0)))
            return arena_printf(arena, "--%s=%s", option->name, argv[(*at)++]);
    }
    return argument;
}

static void read_arguments(Session *session, int argc, char **argv) {
    static const char *const defaults[] = {"-max_len=16384", "-len_control=0", "-timeout=60",
                                           "-detect_leaks=0", "-print_funcs=0"};
    Arena *arena = session->arena;
    LIST_PUSH(arena, &session->own, argv[0]);
    LIST_PUSH(arena, &session->all, argv[0]);
    for (size_t i = 0; i < COUNT_OF(defaults); i++) // first, so that a user's win
        LIST_PUSH(arena, &session->all, arena_strdup(arena, defaults[i]));
    for (int at = 1; at < argc;) {
        char *argument = next_argument(arena, argc, argv, &at);
        LIST_PUSH(arena, &session->all, argument);
        if (starts_with(argument, "--"))
            LIST_PUSH(arena, &session->own, argument);
        else if (starts_with(argument, time_flag))
            session->seconds = strtod(argument + strlen(time_flag), nullptr);
    }
    bool wants_help = false;
    Error error;
    if (!options_parse(arena, &fuzzer_command, (int)session->own.count, session->own.items,
                       &session->invocation, &wants_help, &error) ||
        wants_help) {
        fprintf(wants_help ? stdout : stderr,
                "usage: %s [--via T] [-b B] [--time 10m] [--db FILE] [--foreground] "
                "[-LIBFUZZER_FLAG=V] [CORPUS_FOLDER]\n",
                argv[0]);
        if (wants_help)
            exit(EXIT_AGREE);
        session_quit(error.message);
    }
    const Settings *settings = session->invocation.settings;
    session->seconds = settings->time > 0 ? settings->time : session->seconds;
}

static const char *progress_path(const Session *session) {
    return path_join(session->arena, session->folder, ".progress");
}

static void share_progress(Session *session) {
    const size_t size = sizeof(Progress) + session->invocation.targets.count * sizeof(Totals);
    const char *path = progress_path(session);
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    session->progress = file < 0 || fallocate(file, 0, 0, (off_t)size) != 0
                            ? MAP_FAILED
                            : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (session->progress == MAP_FAILED)
        session_quit(arena_printf(session->arena, "cannot write %s: %s", path, strerror(errno)));
    close(file);
}

// Without a corpus, each crash would lose what libFuzzer has learnt.
static void make_folders(Session *session) {
    Arena *arena = session->arena;
    bool has_corpus = false;
    for (uint32_t i = 1; i < session->all.count; i++)
        has_corpus |= session->all.items[i][0] != '-';
    if (!has_corpus) {
        char *corpus = arena_printf(arena, "%s-corpus", session->invocation.db);
        Error error;
        if (!folder_create(corpus, &error))
            session_quit(error.message);
        LIST_PUSH(arena, &session->all, corpus);
    }
    char *folder = arena_printf(arena, "%s-artifacts-XXXXXX", session->invocation.db);
    if (!mkdtemp(folder))
        session_quit(arena_printf(arena, "cannot make %s: %s", folder, strerror(errno)));
    session->folder = folder;
    setenv(folder_variable, folder, true);
    LIST_PUSH(arena, &session->all, arena_printf(arena, "-artifact_prefix=%s/", folder));
}

static uint32_t artifact_count(const Session *session) {
    Strings files = {};
    Error error;
    if (!folder_list(session->arena, session->folder, &files, &error))
        session_quit(error.message);
    return files.count;
}

// A request to stop is passed on, and what libFuzzer found is still imported.
static int wait_for(pid_t child, const sigset_t *signals, bool *interrupted) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        const int number = sigwaitinfo(signals, nullptr);
        if (number == SIGINT || number == SIGTERM) {
            *interrupted = true;
            kill(child, SIGTERM);
        }
    }
    return status;
}

// True in each child, whose `seconds` are then what is left; false in the parent, when all is over.
static bool supervise(Session *session, bool *failed) {
    const double end = clock_seconds() + session->seconds;
    sigset_t signals, usual;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, &usual);
    for (bool again = true; again;) {
        const uint32_t artifacts = artifact_count(session);
        fflush(nullptr);
        const pid_t child = fork();
        if (child < 0)
            session_quit(strerror(errno));
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigprocmask(SIG_SETMASK, &usual, nullptr);
            dup2(STDERR_FILENO, STDOUT_FILENO); // which is kept for the findings
            return true;
        }
        bool interrupted = false;
        const int status = wait_for(child, &signals, &interrupted);
        const bool died = status != 0 && !interrupted &&
                          !(WIFEXITED(status) && WEXITSTATUS(status) == LIBFUZZER_INTERRUPTED);
        *failed |= died;
        session->seconds = end - clock_seconds();
        again = died && session->seconds > 0 && artifact_count(session) > artifacts;
    }
    while (sigtimedwait(&signals, nullptr, &(struct timespec){}) > 0) { // a request's echo
    }
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    return false;
}

// Whether every target checked some case.
static bool log_run(const Session *session, const TargetRecord *targets, double seconds) {
    Arena *arena = session->arena;
    Run run = {.command = "libfuzzer",
               .arguments = session->invocation.arguments,
               .seconds = seconds,
               .cases = totals_cases(&session->progress->totals[0])};
    bool checked = true;
    for (uint32_t i = 0; i < session->invocation.targets.count; i++) {
        const Totals *totals = &session->progress->totals[i];
        LIST_PUSH(arena, &run.targets, (RunTarget){targets[i], *totals});
        printf("libFuzzer on %s: %s\n", text_printable(arena, targets[i].name),
               totals_text(arena, totals));
        checked &= totals->verdicts[VERDICT_AGREE] > 0;
    }
    Error error;
    if (!record_finished_run(session->invocation.db, &run, &error))
        session_quit(error.message);
    return checked;
}

static int import_artifacts(const Session *session) {
    Arena *arena = session->arena;
    fprintf(stderr, "importing %s from %s\n",
            text_count(arena, artifact_count(session), "artifact"), session->folder);
    Arguments command = {};
    LIST_PUSH(arena, &command, arena_strdup(arena, "shdiff"));
    LIST_PUSH(arena, &command, arena_strdup(arena, "fuzz"));
    LIST_PUSH(arena, &command, arena_printf(arena, "--artifacts=%s", session->folder));
    for (uint32_t i = 1; i < session->own.count; i++)
        if (!starts_with(session->own.items[i], "--time="))
            LIST_PUSH(arena, &command, session->own.items[i]);
    return shdiff_main((int)command.count, command.items);
}

static int conclude(const Session *session, const TargetRecord *targets, double seconds,
                    bool failed) {
    unlink(progress_path(session));
    const bool found_nothing = rmdir(session->folder) == 0;
    const int fuzzed = log_run(session, targets, seconds) ? EXIT_AGREE : EXIT_UNCHECKED;
    if (found_nothing)
        return failed ? EXIT_CANNOT_RUN : fuzzed;
    // Artifacts are all failures, so that none of them has a value to check says nothing.
    const int imported = import_artifacts(session);
    return imported == EXIT_AGREE || imported == EXIT_UNCHECKED ? fuzzed : imported;
}

static void start_supervised(Session *session) {
    Error error;
    const TargetRecord *targets =
        target_records(session->arena, &session->invocation.targets, &error);
    Store *store = targets ? store_open(session->invocation.db, STORE_CREATE, &error) : nullptr;
    if (!store) // better now than after a night's work
        session_quit(error.message);
    store_close(store);
    make_folders(session);
    share_progress(session);
    const double start = clock_seconds();
    bool failed = false;
    if (!supervise(session, &failed))
        exit(conclude(session, targets, clock_seconds() - start, failed));
}

Session session_start(int argc, char **argv) {
    Session session = {.arena = arena_create(), .folder = getenv(folder_variable)};
    read_arguments(&session, argc, argv);
    if (session.folder) {
        share_progress(&session);
        return session;
    }
    if (session.invocation.isolation != ISOLATE_NOTHING)
        start_supervised(&session);
    if (session.seconds > 0)
        LIST_PUSH(session.arena, &session.all,
                  arena_printf(session.arena, "%s%.0f", time_flag, ceil(session.seconds)));
    return session;
}
