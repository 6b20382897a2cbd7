// A command runs under a supervisor: a forked process, outside our process group, that adopts the
// command's orphans and outlives us just long enough to clean up.
#include "core/process.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

bool process_split(Arena *arena, const char *text, Strings *words, Error *error) {
    *words = (Strings){};
    char *out = arena_alloc(arena, strlen(text) + 1);
    for (const char *at = text; *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        LIST_PUSH(arena, words, out);
        char quote = 0;
        for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
            if (*at == quote)
                quote = 0;
            else if (!quote && (*at == '\'' || *at == '"'))
                quote = *at;
            else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
                *out++ = *++at;
            else
                *out++ = *at;
        }
        if (quote)
            return fail(error, ERROR_INPUT, "a %c quote is not closed in: %s", quote, text);
        out++;
    }
    return true;
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && !folder_exists(path);
}

const char *process_find(Arena *arena, const char *program) {
    if (strchr(program, '/'))
        return is_program(program) ? program : nullptr;
    const char *search = getenv("PATH");
    char *folders = arena_strdup(arena, search ? search : "/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = arena_printf(arena, "%s/%s", *folder ? folder : ".", program);
        if (is_program(path))
            return path;
    }
    return nullptr;
}

bool process_parse(Arena *arena, const char *command, Strings *words, Error *error) {
    if (!process_split(arena, command, words, error))
        return false;
    if (words->count == 0)
        return fail(error, ERROR_INPUT, "the command is empty");
    const char *program = words->items[0];
    if (!process_find(arena, program))
        return fail(error, ERROR_INPUT, "cannot run %s: %s", program,
                    strchr(program, '/') && file_exists(program) ? "it is not executable"
                                                                 : "no such program");
    return true;
}

const char *text_replace(Arena *arena, const char *text, const char *from, const char *to) {
    Text result = {};
    for (const char *found; (found = strstr(text, from)); text = found + strlen(from))
        text_append(arena, &result, "%.*s%s", (int)(found - text), text, to);
    text_append(arena, &result, "%s", text);
    return text_string(&result);
}

const char *log_fatal_line(Arena *arena, const char *log) {
    static const char *const markers[] = {
        "SUMMARY: ",        "Assertion",      "assertion", "what():",     "panicked at",
        "LLVM ERROR",       "ASSERT",         "FATAL",     "UNREACHABLE", "ABORT",
        "terminate called", "stack smashing", "free(): ",  "malloc(): ",  "double free",
    };
    for (size_t i = 0; log && i < COUNT_OF(markers); i++) {
        const char *start = strstr(log, markers[i]);
        if (!start)
            continue;
        while (start > log && start[-1] != '\n')
            start--;
        start += strspn(start, " \t");
        size_t length = strcspn(start, "\r\n");
        return arena_strndup(arena, start, length - (start[length - 1] == '.'));
    }
    return nullptr;
}

const char *crash_message(Arena *arena, int signal, const char *log) {
    const char *abbreviation = sigabbrev_np(signal);
    const char *name = abbreviation ? arena_printf(arena, "SIG%s", abbreviation)
                                    : arena_printf(arena, "signal %d", signal);
    const char *line = log_fatal_line(arena, log);
    return line ? arena_printf(arena, "%s: %s", name, line) : name;
}

typedef struct {
    int spawn_error, status;
    bool timed_out;
} Outcome;

enum { REPORT_FD = 3 }; // in the supervisor

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static pid_t parent_of(const char *process) {
    char path[300], status[512] = {};
    snprintf(path, sizeof path, "/proc/%s/stat", process);
    const int file = open(path, O_RDONLY);
    if (file < 0)
        return 0;
    const char *name_end =
        read(file, status, sizeof status - 1) > 0 ? strrchr(status, ')') : nullptr;
    close(file);
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), nullptr, 10) : 0;
}

// Processes that left the command's group become our children as their parents die.
static void kill_orphans(void) {
    DIR *processes;
    while (waitpid(-1, nullptr, WNOHANG) >= 0 && (processes = opendir("/proc"))) {
        for (const struct dirent *entry; (entry = readdir(processes));) {
            const pid_t process = (pid_t)strtol(entry->d_name, nullptr, 10);
            if (process > 0 && parent_of(entry->d_name) == getpid()) {
                kill(process, SIGKILL);
                waitpid(process, nullptr, 0);
            }
        }
        closedir(processes);
    }
}

static int spawn(char *const *arguments, pid_t *child) {
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    return posix_spawnp(child, arguments[0], nullptr, &attributes, arguments, environ);
}

// Returns the last signal that came: SIGTERM means that the caller is gone.
static int await_command(pid_t child, double timeout, const sigset_t *signals, Outcome *outcome) {
    const double deadline = clock_seconds() + timeout;
    int received = 0;
    siginfo_t ended = {};
    // WNOWAIT keeps the group's number taken until the group has been killed.
    while (received != SIGTERM && waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid == 0) {
        const double left = MIN(deadline - clock_seconds(), 3600.0);
        outcome->timed_out = left <= 0;
        if (outcome->timed_out)
            break;
        const struct timespec wait = {(time_t)left, (long)((left - (double)(time_t)left) * 1e9)};
        received = sigtimedwait(signals, nullptr, &wait);
    }
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, &outcome->status, 0);
    kill_orphans();
    return received;
}

[[noreturn]] static void supervise(char *const *arguments, double timeout, const char *folder,
                                   pid_t caller, int log, int report) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    signal(SIGCHLD, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(report, REPORT_FD);
    fcntl(REPORT_FD, F_SETFD, FD_CLOEXEC);
    const int nothing = open("/dev/null", O_RDONLY);
    if (nothing >= 0)
        dup2(nothing, STDIN_FILENO);
    closefrom(REPORT_FD + 1);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);

    Outcome outcome = {};
    pid_t child = 0;
    int received = getppid() == caller ? 0 : SIGTERM;
    if (received != SIGTERM && (outcome.spawn_error = spawn(arguments, &child)) == 0)
        received = await_command(child, timeout, &signals, &outcome);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    if (write(REPORT_FD, &outcome, sizeof outcome) == sizeof outcome)
        while (received != SIGTERM) // until the caller has read the outputs
            received = sigwaitinfo(&signals, nullptr);
    remove_folder(folder);
    _exit(0);
}

static ssize_t read_retrying(int file, void *data, size_t size) {
    return TEMP_FAILURE_RETRY(read(file, data, size));
}

// Reads to the end, and keeps the first and last halves of `cap` bytes.
static const char *read_log(Arena *arena, int file, size_t cap) {
    const size_t half = cap / 2;
    char *kept = arena_alloc(arena, cap + half + 1);
    size_t size = 0, dropped = 0;
    for (ssize_t got; (got = read_retrying(file, kept + size, cap + half - size)) > 0;) {
        for (char *at = kept + size; at < kept + size + got; at++)
            if (!*at)
                *at = ' ';
        size += (size_t)got;
        if (size > cap) {
            memmove(kept + half, kept + size - half, half);
            dropped += size - 2 * half;
            size = 2 * half;
        }
    }
    kept[size] = 0;
    if (!dropped)
        return kept;
    return arena_printf(arena, "%.*s\n[%zu bytes left out]\n%s", (int)half, kept, dropped,
                        kept + half);
}

static const char *file_path(Arena *arena, const char *folder, const ProcessFile *file) {
    return arena_printf(arena, "%s/%s", folder, file->name);
}

static char *const *build_arguments(Arena *arena, const ProcessRequest *request,
                                    const char *folder) {
    const char **arguments = NEW_ARRAY(arena, const char *, request->words.count + 1);
    for (uint32_t i = 0; i < request->words.count; i++) {
        arguments[i] = request->words.items[i];
        for (const ProcessFile *file = request->files; file != request->files + request->file_count;
             file++)
            if (file->placeholder)
                arguments[i] = text_replace(arena, arguments[i], file->placeholder,
                                            file_path(arena, folder, file));
    }
    return (char *const *)arguments;
}

static bool write_inputs(Arena *arena, const ProcessRequest *request, const char *folder,
                         Error *error) {
    for (uint32_t i = 0; i < request->file_count; i++) {
        const ProcessFile *file = &request->files[i];
        if (!file->is_output && !file_write(file_path(arena, folder, file), file->contents.data,
                                            file->contents.size, error))
            return false;
    }
    return true;
}

static void read_outputs(Arena *arena, const ProcessRequest *request, const char *folder) {
    for (uint32_t i = 0; i < request->file_count; i++) {
        ProcessFile *file = &request->files[i];
        const char *path = file_path(arena, folder, file);
        struct stat status;
        Error ignored;
        if (file->is_output && (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
                                !file_read(arena, path, &file->contents, &ignored)))
            file->contents = (Bytes){};
    }
}

// Returns 0, or the errno that kept the command from running.
static int run_supervised(Arena *arena, const ProcessRequest *request, const char *folder,
                          const int log[2], const int report[2], ProcessResult *result) {
    char *const *arguments = build_arguments(arena, request, folder);
    const pid_t caller = getpid(), supervisor = fork();
    if (supervisor == 0)
        supervise(arguments, request->timeout, folder, caller, log[1], report[1]);
    Outcome outcome = {.spawn_error = supervisor < 0 ? errno : ECHILD};
    close(log[1]);
    close(report[1]);
    if (supervisor < 0)
        return outcome.spawn_error;

    const char *printed =
        read_log(arena, log[0], request->log_bytes ? request->log_bytes : PROCESS_LOG_BYTES);
    read_retrying(report[0], &outcome, sizeof outcome);
    read_outputs(arena, request, folder);
    kill(supervisor, SIGTERM);
    TEMP_FAILURE_RETRY(waitpid(supervisor, nullptr, 0));
    *result = (ProcessResult){
        .timed_out = outcome.timed_out,
        .signal = !outcome.timed_out && WIFSIGNALED(outcome.status) ? WTERMSIG(outcome.status) : 0,
        .exit_code = WIFEXITED(outcome.status) ? WEXITSTATUS(outcome.status) : -1,
        .log = text_replace(arena, printed, arena_printf(arena, "%s/", folder), ""),
    };
    return outcome.spawn_error;
}

static bool run_in_folder(Arena *arena, const ProcessRequest *request, const char *folder,
                          ProcessResult *result, Error *error) {
    int log[2], report[2], problem = 0;
    if (pipe2(log, O_CLOEXEC) != 0) {
        problem = errno;
    } else {
        if (pipe2(report, O_CLOEXEC) != 0) {
            problem = errno;
            close(log[1]);
        } else {
            problem = run_supervised(arena, request, folder, log, report, result);
            close(report[0]);
        }
        close(log[0]);
    }
    return problem == 0 || fail(error, ERROR_INPUT, "cannot run %s: %s", request->words.items[0],
                                strerror(problem));
}

bool process_run(Arena *arena, const ProcessRequest *request, ProcessResult *result, Error *error) {
    *result = (ProcessResult){.log = ""};
    const char *parent = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/shdiff-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return fail(error, ERROR_INPUT, "cannot create %s: %s", folder, strerror(errno));
    const bool ran = write_inputs(arena, request, folder, error) &&
                     run_in_folder(arena, request, folder, result, error);
    remove_folder(folder); // if no supervisor got to it
    return ran;
}
