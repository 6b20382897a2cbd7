#include "harness/isolation/parallel.h"

#include "harness/isolation/child.h"

#include <math.h>
#include <stdio.h>

// How far children may run ahead of a slow piece; it bounds the results that wait in memory.
enum { WINDOW = 256 };

typedef struct {
    Arena *arena; // null until the piece is done
    Codec result;
    const char *log;
    const Error *failure;
} Slot;

typedef struct {
    Batch batch;
    Arena *arena;
    Child **children, **busy; // `busy` has null for each idle child
    uint32_t *pieces;         // that each is at
    uint32_t started, taken;
    Slot slots[WINDOW];
} Pool;

static bool start_child(void *context, Arena *arena, Codec *greeting, Error *error) {
    (void)greeting;
    const Batch *const batch = context;
    return batch->start(batch->context, arena, error);
}

static bool serve_piece(void *context, Arena *arena, Codec *request, Codec *reply, Error *error) {
    (void)error;
    const Batch *const batch = context;
    uint32_t piece = 0;
    CODEC_FIELD(request, piece);
    batch->work(batch->context, arena, piece, reply);
    return true;
}

static bool hand_out(Pool *pool, Error *error) {
    for (uint32_t i = 0; i < pool->batch.jobs; i++) {
        if (pool->busy[i] || pool->started == pool->batch.count ||
            pool->started - pool->taken == WINDOW)
            continue;
        Codec greeting;
        if (!pool->children[i])
            pool->children[i] = child_start(
                pool->arena, (Service){start_child, serve_piece, &pool->batch}, &greeting, error);
        pool->pieces[i] = pool->started++;
        const Bytes request = {(const uint8_t *)&pool->pieces[i], sizeof(uint32_t)};
        if (!pool->children[i] ||
            !child_send(pool->children[i], pool->arena, request, INFINITY, error))
            return false;
        pool->busy[i] = pool->children[i];
    }
    return true;
}

static void collect_one(Pool *pool) {
    Arena *const arena = arena_create();
    const uint32_t ready = child_wait_for_any(arena, pool->busy, pool->batch.jobs);
    Slot *const slot = &pool->slots[pool->pieces[ready] % WINDOW];
    *slot = (Slot){.arena = arena};
    Error failure = {};
    if (!child_receive(pool->busy[ready], arena, INFINITY, &slot->result, &slot->log, &failure))
        slot->failure = arena_copy(arena, &failure, sizeof failure);
    pool->busy[ready] = nullptr;
}

// False once the caller wants no more.
static bool deliver(Pool *pool) {
    bool wanted = true;
    for (Slot *slot = nullptr; wanted && (slot = &pool->slots[pool->taken % WINDOW])->arena;
         pool->taken++) {
        if (slot->log)
            fputs(slot->log, stderr);
        wanted = pool->batch.take(pool->batch.context, slot->arena, pool->taken, &slot->result,
                                  slot->failure);
        arena_destroy(slot->arena);
        slot->arena = nullptr;
    }
    return wanted;
}

bool batch_run(const Batch *batch, Error *error) {
    Arena *const arena = arena_create();
    Pool pool = {.batch = *batch,
                 .arena = arena,
                 .children = NEW_ARRAY(arena, Child *, batch->jobs),
                 .busy = NEW_ARRAY(arena, Child *, batch->jobs),
                 .pieces = NEW_ARRAY(arena, uint32_t, batch->jobs)};
    bool working = true;
    while ((working = hand_out(&pool, error)) && deliver(&pool) && pool.taken < batch->count)
        if (pool.started > pool.taken)
            collect_one(&pool);
    for (uint32_t i = 0; i < batch->jobs; i++)
        if (pool.children[i])
            child_stop(pool.children[i]);
    for (uint32_t i = 0; i < WINDOW; i++)
        arena_destroy(pool.slots[i].arena);
    arena_destroy(arena);
    return working;
}
