// A pool is a few children (harness/isolation/child.h), and the task that each has, kept to send
// again.
#include "harness/campaign/pool.h"

#include "harness/isolation/child.h"

#include <math.h>
#include <poll.h>

enum {
    // Tries of one task. A worker that is killed from outside says nothing against its task.
    ATTEMPTS = 2,
    ATTEMPTS_WHEN_KILLED = 10,
    REPLY_SECONDS = 60, // for the rest of a reply that has begun
};

typedef struct {
    Child *child;
    Arena *task_arena;
    uint64_t ticket;
    Bytes task;
    double submitted, seconds, deadline;
    uint32_t attempts; // 0 while it has no task
    uint32_t faults;
    bool careful;
    Error unsent; // why the task did not reach it
} Worker;

struct Pool {
    Arena *arena;
    TargetSpecs specs;
    Work work;
    const void *context;
    Worker *workers;
    struct pollfd *descriptors;
    uint32_t jobs, busy, turn;
    uint64_t deaths;
    Error last_death;
    // In a worker
    Arena *target_arena;
    Target **targets;
    Isolation isolation;
};

static bool start_worker(void *context, Arena *arena, Codec *greeting, Error *error) {
    (void)arena, (void)greeting, (void)error;
    ((Pool *)context)->target_arena = arena_create();
    return true;
}

static bool serve_task(void *context, Arena *arena, Codec *request, Codec *reply, Error *error) {
    Pool *pool = context;
    bool careful = false;
    codec_bool(request, &careful);
    const Isolation isolation = careful ? ISOLATE_ALL : ISOLATE_FOREIGN;
    if (!pool->targets || pool->isolation != isolation) {
        if (pool->targets)
            targets_close(pool->targets, pool->specs.count);
        arena_reset(pool->target_arena);
        pool->isolation = isolation;
        pool->targets = targets_open(pool->target_arena, &pool->specs, isolation, error);
        if (!pool->targets) {
            error->kind = ERROR_INPUT;
            return false;
        }
    }
    pool->work(pool->context, arena, pool->targets, request, reply);
    return true;
}

Pool *pool_create(Arena *arena, const TargetSpecs *specs, uint32_t jobs, Work work,
                  const void *context) {
    Pool *pool = NEW(arena, Pool);
    *pool = (Pool){.arena = arena,
                   .specs = *specs,
                   .work = work,
                   .context = context,
                   .workers = NEW_ARRAY(arena, Worker, jobs),
                   .descriptors = NEW_ARRAY(arena, struct pollfd, jobs),
                   .jobs = jobs};
    for (uint32_t i = 0; i < jobs; i++)
        pool->workers[i].task_arena = arena_create();
    return pool;
}

void pool_stop(Pool *pool) {
    for (uint32_t i = 0; i < pool->jobs; i++) {
        if (pool->workers[i].child)
            child_stop(pool->workers[i].child);
        arena_destroy(pool->workers[i].task_arena);
    }
}

bool pool_has_room(const Pool *pool) {
    return pool->busy < pool->jobs;
}

bool pool_is_idle(const Pool *pool) {
    return pool->busy == 0;
}

static void attempt(Pool *pool, Worker *worker) {
    Codec request = codec_writer(worker->task_arena), greeting;
    codec_bool(&request, &worker->careful);
    codec_raw(&request, (void *)worker->task.data, worker->task.size);
    worker->attempts++;
    worker->unsent.kind = ERROR_NONE;
    if (!worker->child)
        worker->child = child_start(pool->arena, (Service){start_worker, serve_task, pool},
                                    &greeting, &worker->unsent);
    const bool sent =
        worker->child && child_send(worker->child, worker->task_arena, codec_result(&request),
                                    REPLY_SECONDS, &worker->unsent);
    worker->deadline = sent ? clock_seconds() + worker->seconds : 0;
}

void pool_submit(Pool *pool, uint64_t ticket, Bytes task, double seconds, bool careful) {
    Worker *worker = pool->workers;
    while (worker->attempts)
        worker++;
    arena_reset(worker->task_arena);
    worker->task = (Bytes){arena_copy(worker->task_arena, task.data, task.size), task.size};
    worker->ticket = ticket;
    worker->submitted = clock_seconds();
    worker->seconds = seconds;
    worker->careful = careful;
    worker->faults = 0;
    pool->busy++;
    attempt(pool, worker);
}

// False if the task was sent again.
static bool collect(Pool *pool, Worker *worker, bool answered, Arena *arena, Completion *done) {
    *done = (Completion){.ticket = worker->ticket,
                         .careful = worker->careful,
                         .seconds = clock_seconds() - worker->submitted,
                         .error = worker->unsent};
    const char *log = nullptr;
    if (done->error.kind != ERROR_NONE ||
        !child_receive(worker->child, arena, answered ? REPLY_SECONDS : 0, &done->result, &log,
                       &done->error)) {
        const bool killed = strstr(done->error.message, "SIGKILL") != nullptr ||
                            strstr(done->error.message, "SIGTERM") != nullptr;
        if (done->error.kind == ERROR_TIMEOUT)
            error_set(&done->error, ERROR_TIMEOUT, "no answer after %g s", worker->seconds);
        if (done->error.kind != ERROR_INPUT) {
            pool->deaths++;
            pool->last_death = done->error;
        }
        worker->faults += !killed;
        worker->careful |= !killed;
        if (worker->faults < ATTEMPTS && worker->attempts < ATTEMPTS_WHEN_KILLED) {
            attempt(pool, worker);
            return false;
        }
    }
    worker->attempts = 0;
    pool->busy--;
    return true;
}

bool pool_wait(Pool *pool, Arena *arena, double seconds, Completion *completion) {
    const double start = clock_seconds();
    for (uint32_t i = 0; i < pool->jobs; i++) {
        const Worker *worker = &pool->workers[i];
        const bool waiting = worker->attempts && worker->unsent.kind == ERROR_NONE;
        pool->descriptors[i] =
            (struct pollfd){.fd = waiting ? child_descriptor(worker->child) : -1, .events = POLLIN};
        if (worker->attempts)
            seconds = MIN(seconds, MAX(worker->deadline - start, 0));
    }
    if (poll(pool->descriptors, pool->jobs, (int)ceil(1000 * seconds)) < 0)
        return false;
    for (uint32_t i = 0; i < pool->jobs; i++) {
        pool->turn = (pool->turn + 1) % pool->jobs;
        Worker *worker = &pool->workers[pool->turn];
        const bool answered = pool->descriptors[pool->turn].revents != 0;
        if (worker->attempts && (answered || worker->deadline <= start) &&
            collect(pool, worker, answered, arena, completion))
            return true;
    }
    return false;
}

uint64_t pool_deaths(const Pool *pool) {
    return pool->deaths;
}

const char *pool_last_death(const Pool *pool) {
    return pool->last_death.message;
}

double pool_case_allowance(const TargetSpecs *specs) {
    enum { OWN_SECONDS = 60, RUNS_OF_EACH_LINK = 8 }; // with second tries and confirmations
    double seconds = OWN_SECONDS;
    for (uint32_t i = 0; i < specs->count; i++) {
        const TargetSpec *spec = &specs->items[i];
        const double timeout = spec->timeout > 0 ? spec->timeout : DEFAULT_TIMEOUT_SECONDS;
        seconds += timeout * (spec->via.count + 1) * RUNS_OF_EACH_LINK;
    }
    return seconds;
}
