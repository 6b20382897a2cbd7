// Runs one command and says what it cost.
#include "core/process.h"
#include "tests/bench/speed/speed.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

static bool start(const Bench *bench, Strings words, const char *output, pid_t *child) {
    const char *built = path_join(bench->arena, bench->programs, words.items[0]);
    LIST_PUSH(bench->arena, &words, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, bench->scratch);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    const int failure = posix_spawnp(child, file_exists(built) ? built : words.items[0], &actions,
                                     nullptr, (char *const *)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure == 0;
}

// A worker that is killed leaves its driver's process to us, and only we can collect its time.
static void await_all(pid_t child, Cost *cost) {
    int status;
    struct rusage usage;
    for (pid_t ended; (ended = wait4(-1, &status, 0, &usage)) > 0;) {
        cost->cpu += seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
        cost->megabytes = MAX(cost->megabytes, (double)usage.ru_maxrss / 1024);
        if (ended == child && WIFEXITED(status))
            cost->status = WEXITSTATUS(status);
    }
}

Cost spawn(Bench *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vprintf(bench->arena, format, arguments);
    va_end(arguments);
    const char *output = path_join(bench->arena, bench->scratch, "output");
    Strings words = {};
    Error error;
    pid_t child;
    Cost cost = {.status = -1};
    const double started = clock_seconds();
    if (process_split(bench->arena, line, &words, &error) && start(bench, words, output, &child))
        await_all(child, &cost);
    cost.wall = clock_seconds() - started;
    if (cost.status != 0 && cost.status != 1)
        complain(bench, "this failed: %s", line);
    Bytes text;
    cost.output = file_read(bench->arena, output, &text, &error) ? (const char *)text.data : "";
    return cost;
}
