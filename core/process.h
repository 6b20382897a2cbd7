// Runs a user's command, with no shell, on files in a private folder. When it ends or is late, and
// even if shdiff is killed, every process that it started is killed and the folder is removed.
#pragma once

#include "core/system.h"

enum { PROCESS_LOG_BYTES = 16 << 10 };

// Splits at blanks, with a shell's quotes and backslashes and none of its expansions. Fails with
// ERROR_INPUT if there is no word, a quote is left open, or the program cannot be found.
bool process_parse(Arena *arena, const char *command, Strings *words, Error *error);
// The splitting alone; there may be no word.
bool process_split(Arena *arena, const char *text, Strings *words, Error *error);
// Where PATH finds a program, or null.
const char *process_find(Arena *arena, const char *program);

typedef struct {
    const char *name;        // in the private folder
    const char *placeholder; // such as "{in}": becomes the path, wherever it is in a word; or null
    bool is_output;          // read afterwards, not written before
    Bytes contents;          // of an output, `data` is null if the command left no such file
} ProcessFile;

typedef struct {
    Strings words;
    ProcessFile *files;
    uint32_t file_count;
    double timeout;   // seconds
    size_t log_bytes; // 0 means PROCESS_LOG_BYTES
} ProcessRequest;

typedef struct {
    bool timed_out;
    int signal;      // that killed it, or 0
    int exit_code;   // if neither of those
    const char *log; // the start and end of what it printed, without the private folder's path
} ProcessResult;

// Fails, with ERROR_INPUT, only if the command could not be run at all.
bool process_run(Arena *arena, const ProcessRequest *request, ProcessResult *result, Error *error);

// The line of a log that says why a program died, such as a failed assertion; or null.
const char *log_fatal_line(Arena *arena, const char *log);
// "SIGABRT: opt.cpp:17: Assertion `x' failed"
const char *crash_message(Arena *arena, int signal, const char *log);
// A copy of `text` with each `from` replaced.
const char *text_replace(Arena *arena, const char *text, const char *from, const char *to);
