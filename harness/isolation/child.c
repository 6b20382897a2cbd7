#include "harness/isolation/child.h"

#include "core/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHILD_SOCKET = 3,
    START_SECONDS = 60,
    CALLS_A_LIFE = 2000, // compilers leak, and a night is long
};

typedef enum { TRANSFER_DONE, TRANSFER_CLOSED, TRANSFER_LATE } Transfer;

struct Child {
    Service service;
    pid_t pid; // 0 while none runs
    int socket, log;
    uint32_t calls;
    Transfer sent; // the last request
};

typedef struct {
    uint32_t size;
    ErrorKind failure; // in a reply; the error's message then follows the payload
} Header;

static Transfer transfer(int socket, bool sending, void *data, size_t size, double deadline) {
    for (uint8_t *at = data; size > 0;) {
        const ssize_t moved = sending ? send(socket, at, size, MSG_NOSIGNAL | MSG_DONTWAIT)
                                      : recv(socket, at, size, MSG_DONTWAIT);
        if (moved > 0) {
            at += moved;
            size -= (size_t)moved;
            continue;
        }
        if (moved == 0 || (errno != EAGAIN && errno != EINTR))
            return TRANSFER_CLOSED;
        const double left = deadline - clock_seconds();
        if (left <= 0)
            return TRANSFER_LATE;
        poll(&(struct pollfd){socket, sending ? POLLOUT : POLLIN, 0}, 1,
             (int)ceil(1000 * MIN(left, 3600)));
    }
    return TRANSFER_DONE;
}

static Transfer send_message(int socket, Bytes payload, Error *failure, double deadline) {
    Header header = {(uint32_t)payload.size, failure ? failure->kind : ERROR_NONE};
    Transfer result = transfer(socket, true, &header, sizeof header, deadline);
    if (result == TRANSFER_DONE)
        result = transfer(socket, true, (void *)payload.data, payload.size, deadline);
    if (result == TRANSFER_DONE && failure && header.failure)
        result = transfer(socket, true, failure->message, sizeof failure->message, deadline);
    return result;
}

static Transfer receive_message(int socket, Arena *arena, Codec *payload, Error *failure,
                                double deadline) {
    Header header = {};
    *payload = codec_reader(arena, (Bytes){});
    Transfer result = transfer(socket, false, &header, sizeof header, deadline);
    if (result != TRANSFER_DONE)
        return result;
    uint8_t *const data = arena_alloc_raw(arena, header.size);
    result = transfer(socket, false, data, header.size, deadline);
    failure->kind = header.failure;
    if (result == TRANSFER_DONE && header.failure)
        result = transfer(socket, false, failure->message, sizeof failure->message, deadline);
    if (result == TRANSFER_DONE)
        *payload = codec_reader(arena, (Bytes){data, header.size});
    return result;
}

static void detach_from_parent(pid_t parent, int socket, int log) {
    setpgid(0, 0); // so that Ctrl-C reaches the parent alone, and one kill reaches all below
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup3(socket, CHILD_SOCKET, O_CLOEXEC);
    close_range(CHILD_SOCKET + 1, ~0U, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    // If a compiler takes all memory, the kernel should pick it and not the harness.
    const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    dprintf(score, "1000");
    close(score);
}

static void answer(bool done, const Codec *reply, Error *error) {
    fflush(nullptr);
    if (send_message(CHILD_SOCKET, codec_result(reply), done ? nullptr : error, INFINITY) !=
        TRANSFER_DONE)
        _exit(1);
}

[[noreturn]] static void serve(const Service *service) {
    Arena *const lasting = arena_create();
    Error error = {};
    Codec greeting = codec_writer(lasting);
    answer(service->start(service->context, lasting, &greeting, &error), &greeting, &error);
    Arena *const arena = arena_create();
    Codec request;
    while (receive_message(CHILD_SOCKET, arena, &request, &error, INFINITY) == TRANSFER_DONE) {
        Codec reply = codec_writer(arena);
        answer(service->serve(service->context, arena, &request, &reply, &error), &reply, &error);
        arena_reset(arena);
    }
    _exit(0);
}

// Returns the status that it ended with.
static int reap(Child *child) {
    int status = 0;
    kill(-child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->socket);
    child->pid = 0;
    return status;
}

// The end is kept, since that is where an assertion speaks.
static const char *take_log(const Child *child, Arena *arena) {
    const off_t size = lseek(child->log, 0, SEEK_CUR);
    if (size <= 0)
        return nullptr;
    const off_t kept = MIN(size, PROCESS_LOG_BYTES);
    char *const log = arena_alloc(arena, (size_t)kept + 1);
    const bool taken = pread(child->log, log, (size_t)kept, size - kept) > 0;
    lseek(child->log, 0, SEEK_SET);
    return ftruncate(child->log, 0) == 0 && taken ? log : nullptr;
}

bool child_receive(Child *child, Arena *arena, double timeout, Codec *reply, const char **log,
                   Error *error) {
    *reply = codec_reader(arena, (Bytes){});
    const Transfer result =
        child->sent == TRANSFER_DONE
            ? receive_message(child->socket, arena, reply, error, clock_seconds() + timeout)
            : child->sent;
    // A lost device or a stuck queue is of no more use, even if the process lives.
    const bool spoilt =
        result != TRANSFER_DONE || error->kind == ERROR_CRASH || error->kind == ERROR_TIMEOUT;
    const int status = spoilt ? reap(child) : 0;
    *log = take_log(child, arena);
    if (result == TRANSFER_LATE)
        return fail(error, ERROR_TIMEOUT, "no answer after %g s", timeout);
    if (result == TRANSFER_CLOSED && WIFSIGNALED(status))
        return fail(error, ERROR_CRASH, "%s", crash_message(arena, WTERMSIG(status), *log));
    if (result == TRANSFER_CLOSED) {
        const char *const why = *log ? log_fatal_line(arena, *log) : nullptr;
        return fail(error, ERROR_CRASH, "exited with %d%s%s", WEXITSTATUS(status), why ? ": " : "",
                    why ? why : "");
    }
    return error->kind == ERROR_NONE;
}

static bool spawn(Child *child, Arena *arena, Codec *greeting, Error *error) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(error, ERROR_INPUT, "cannot make a socket: %s", strerror(errno));
    fflush(nullptr);
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
        detach_from_parent(parent, sockets[1], child->log);
        serve(&child->service);
    }
    close(sockets[1]);
    if (pid < 0) {
        close(sockets[0]);
        return fail(error, ERROR_INPUT, "cannot start a process: %s", strerror(errno));
    }
    setpgid(pid, pid);
    child->pid = pid;
    child->socket = sockets[0];
    child->calls = 0;
    child->sent = TRANSFER_DONE;
    const char *log = nullptr;
    if (child_receive(child, arena, START_SECONDS, greeting, &log, error))
        return true;
    if (child->pid)
        reap(child);
    // No shader had a part in this, so it is no finding.
    if (error->kind == ERROR_CRASH || error->kind == ERROR_TIMEOUT)
        return fail(error, ERROR_INPUT, "could not start: %s", error->message);
    return false;
}

Child *child_start(Arena *arena, Service service, Codec *greeting, Error *error) {
    Child *const child = NEW(arena, Child);
    *child = (Child){.service = service, .log = memfd_create("log", MFD_CLOEXEC)};
    if (spawn(child, arena, greeting, error))
        return child;
    close(child->log);
    return nullptr;
}

bool child_send(Child *child, Arena *arena, Bytes request, double timeout, Error *error) {
    if (child->pid && ++child->calls > CALLS_A_LIFE)
        reap(child);
    Codec greeting;
    if (!child->pid && !spawn(child, arena, &greeting, error))
        return false;
    child->sent = send_message(child->socket, request, nullptr, clock_seconds() + timeout);
    return true;
}

bool child_call(Child *child, Arena *arena, Bytes request, double timeout, Codec *reply,
                const char **log, Error *error) {
    *reply = codec_reader(arena, (Bytes){});
    *log = nullptr;
    return child_send(child, arena, request, timeout, error) &&
           child_receive(child, arena, timeout, reply, log, error);
}

int child_descriptor(const Child *child) {
    return child->socket;
}

uint32_t child_wait_for_any(Arena *arena, Child *const *children, uint32_t count) {
    struct pollfd *const sockets = NEW_ARRAY(arena, struct pollfd, count);
    for (uint32_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){children[i] ? children[i]->socket : -1, POLLIN, 0};
    while (poll(sockets, count, -1) < 0 && errno == EINTR)
        continue;
    uint32_t ready = 0;
    while (ready + 1 < count && !sockets[ready].revents)
        ready++;
    return ready;
}

void child_stop(Child *child) {
    if (child->pid)
        reap(child);
    close(child->log);
}
