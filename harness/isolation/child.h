// A child process that answers requests. Its death or lateness is an error of that one request, and
// the next request starts another. It never outlives its parent.
#pragma once

#include "core/codec.h"
#include "core/error.h"

typedef struct Child Child;

// These run in the child. What `start` keeps in `context` stays there, and its arena lives on.
typedef struct {
    bool (*start)(void *context, Arena *arena, Codec *greeting, Error *error);
    bool (*serve)(void *context, Arena *arena, Codec *request, Codec *reply, Error *error);
    void *context;
} Service;

// `greeting` reads what the service's `start` wrote.
Child *child_start(Arena *arena, Service service, Codec *greeting, Error *error);
// `log` gets what the child printed meanwhile, capped, or null. `reply` can be read after a failure
// too, and is then empty if the child died.
bool child_call(Child *child, Arena *arena, Bytes request, double timeout, Codec *reply,
                const char **log, Error *error);
void child_stop(Child *child);

// The two halves of a call, for keeping several children busy. A failed send shows on receiving.
bool child_send(Child *child, Arena *arena, Bytes request, double timeout, Error *error);
bool child_receive(Child *child, Arena *arena, double timeout, Codec *reply, const char **log,
                   Error *error);
int child_descriptor(const Child *child); // readable once it has a reply, or has died
// Waits until one of those that are not null has a reply, or has died.
uint32_t child_wait_for_any(Arena *arena, Child *const *children, uint32_t count);
