// The file of known failures (docs/gate.md). A line is a verdict and the name of a case, or a
// finding's signature, or a comment.
#pragma once

#include "core/system.h"
#include "core/verdict.h"

typedef struct {
    VerdictKind kind;
    const char *name;
    uint32_t line; // in Known.lines
} KnownCase;

typedef struct {
    Strings lines;         // as they were written, but with no line ends
    LIST(KnownCase) cases; // by name
    Strings signatures;
} Known;

bool known_parse(Arena *arena, const char *path, Bytes text, Known *known, Error *error);
// A case's name as the file has it: printable, and with no blank at either end.
const char *known_name(Arena *arena, const char *name);
const KnownCase *known_find(const Known *known, const char *name); // or null

// What became of a case: it fails with that verdict, or it agrees.
typedef struct {
    const char *name;
    VerdictKind kind;
} KnownUpdate;

// The file's text with those cases brought up to date. All other lines stay as they are.
const char *known_updated(Arena *arena, const Known *known, const KnownUpdate *updates,
                          uint32_t count);
