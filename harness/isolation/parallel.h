// Does numbered pieces of work in child processes, and hands over the results in order.
#pragma once

#include "core/codec.h"
#include "core/error.h"

typedef struct {
    void *context;
    uint32_t count, jobs;
    // In each child: once, with an arena that lives on, and then for each piece.
    bool (*start)(void *context, Arena *arena, Error *error);
    void (*work)(void *context, Arena *arena, uint32_t piece, Codec *result);
    // In the caller. `failure` is null unless the child died on this piece. The arena is reset
    // after each. Returning false stops the rest.
    bool (*take)(void *context, Arena *arena, uint32_t piece, Codec *result, const Error *failure);
} Batch;

// Fails only if a child cannot be started. What children print goes to standard error, in order.
bool batch_run(const Batch *batch, Error *error);
