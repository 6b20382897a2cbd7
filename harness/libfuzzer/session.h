// One start of the libFuzzer entry: its command line, and what its processes share.
#pragma once

#include "core/finding.h"
#include "harness/cli/command.h"

enum { FAILURE_KINDS = 1024 };

// It lies in a file among the artifacts, so it outlives each process of libFuzzer.
typedef struct {
    uint64_t failures[FAILURE_KINDS]; // by a hash of what they look like
    Totals totals[];                  // for each target
} Progress;

typedef LIST(char *) Arguments;

typedef struct {
    Arena *arena;
    Invocation invocation;
    double seconds; // 0 for no limit
    // Both start with the program. libFuzzer passes over shdiff's options, which have two dashes,
    // and hands them on to the processes that it starts.
    Arguments own, all;
    const char *folder; // of artifacts; null if a failure is to abort
    Progress *progress; // null likewise
} Session;

[[noreturn]] void session_quit(const char *message);
// Returns only in a process that is to fuzz, with all the flags for libFuzzer. The first process
// stays behind: it starts another after a crash, and at the end imports the artifacts.
Session session_start(int argc, char **argv);
