// A command is one file in harness/commands/, whose NAME.c defines `command_NAME`.
#pragma once

#include "harness/triage/triage.h"

enum {
    EXIT_AGREE = 0,
    EXIT_FINDING = 1,
    EXIT_CANNOT_RUN = 2,
    EXIT_UNCHECKED = 3,
    EXIT_BISECT_SKIP = 125,
};

typedef enum {
    OPTION_FLAG,     // bool
    OPTION_TEXT,     // const char *
    OPTION_TEXTS,    // Strings; may be repeated
    OPTION_NUMBER,   // uint64_t
    OPTION_COUNT,    // uint64_t, never 0 if given
    OPTION_DURATION, // double, in seconds, from such as "90", "500ms", "10m" or "8h"
} OptionKind;

// One of a command's own options. Its value goes to `offset` in the command's settings.
typedef struct {
    const char *name; // with no dashes
    char letter;      // or 0
    OptionKind kind;
    size_t offset;
    const char *value_name, *help;
} Option;

// Options that several commands share.
typedef enum {
    TAKES_TARGETS = 1 << 0, // -b, --via, --env, --label, --passes, --timeout, --tolerance, ...
    TAKES_BASE = 1 << 1,    // --base, --base-backend
    TAKES_FILES = 1 << 2,   // --inputs, --spec, --entry, --groups, --size, --target-env, -D, -I
    TAKES_SEED = 1 << 3,
    TAKES_DB = 1 << 4,
    TAKES_JSON = 1 << 5,
    TAKES_OUTPUT = 1 << 6, // -o
    TAKES_JOBS = 1 << 7,   // -j
} SharedOptions;

typedef struct {
    Arena *arena;      // lives as long as the command
    Strings arguments; // all that followed the command's name
    Strings operands;
    TargetSpecs targets;      // at least one: the default if none was named
    bool targets_given;       // -b or --via was
    TargetSpecs base_targets; // one for each target, or none
    Isolation isolation;      // ISOLATE_ALL, unless --foreground
    TriageOptions triage;
    uint64_t seed;
    bool seed_given;
    const char *db; // "shdiff.db" unless db_given
    bool db_given;
    bool json;
    const char *output;   // or null
    uint32_t jobs;        // the number of cores, unless given
    const void *settings; // the command's own options; zero where not given
} Invocation;

typedef struct {
    const char *name;
    const char *usage;    // what follows the name: "FILE [--probe NAME]"
    const char *summary;  // one line
    const char *examples; // lines for --help
    uint32_t shared;      // SharedOptions
    uint32_t min_operands, max_operands;
    const Option *options; // ends with a zero row; may be null
    size_t settings_size;
    // Returns the exit code. If it fills `error`, the caller prints that and exits with 2.
    int (*run)(const Invocation *invocation, Error *error);
} Command;

extern const Command *const commands[]; // ends with null
