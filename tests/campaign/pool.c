// What becomes of a task whose worker dies or hangs.
#include "harness/campaign/pool.h"
#include "tests/support/support.h"

#include <unistd.h>

typedef enum { WORKS, DIES_ONCE, DIES, HANGS } Behaviour;

static void work(const void *marker, Arena *arena, Target *const *targets, Codec *task,
                 Codec *result) {
    (void)arena;
    Behaviour behaviour = WORKS;
    CODEC_FIELD(task, behaviour);
    if (behaviour == DIES || (behaviour == DIES_ONCE && unlink(marker) == 0))
        _exit(3);
    if (behaviour == HANGS)
        pause();
    codec_string(result, &targets[0]->name);
}

static Completion complete(Pool *pool, Behaviour behaviour) {
    pool_submit(pool, behaviour, (Bytes){(const uint8_t *)&behaviour, sizeof behaviour},
                behaviour == HANGS ? 0.1 : 60, false);
    Completion done;
    while (!pool_wait(pool, test_arena(), 1, &done)) {
    }
    cr_assert_eq(done.ticket, behaviour);
    return done;
}

Test(pool, a_task_is_done_again_carefully_and_then_given_up) {
    const TargetSpecs specs = {&(TargetSpec){.backend = "ref"}, 1, 1};
    Pool *pool = pool_create(test_arena(), &specs, 1, work, test_file("marker", ""));
    Completion done = complete(pool, DIES_ONCE);
    const char *name = nullptr;
    codec_string(&done.result, &name);
    cr_expect(done.error.kind == ERROR_NONE && done.careful && pool_deaths(pool) == 1);
    cr_expect_str_eq(name, "ref");
    cr_expect_eq(complete(pool, DIES).error.kind, ERROR_CRASH);
    cr_expect_eq(complete(pool, HANGS).error.kind, ERROR_TIMEOUT);
    done = complete(pool, WORKS);
    cr_expect(done.error.kind == ERROR_NONE && !done.careful && pool_is_idle(pool));
    pool_stop(pool);
}
