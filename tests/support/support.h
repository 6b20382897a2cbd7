// What every test folder shares. Criterion runs each test in a process of its own.
#pragma once

#include "core/case.h"
#include "core/system.h"

#include <criterion/criterion.h>

// Lives until the test ends.
Arena *test_arena(void);
// A private folder that is removed when the test ends, and a file written in it.
const char *test_folder(void);
const char *test_file(const char *name, const char *contents);
const char *test_source_path(const char *relative);
// A path under ../shared, or $SHDIFF_SHARED. Skips the test, saying so, if it is absent.
const char *test_shared_path(const char *relative);

// Each fails the test unless the module is valid.
Words test_assemble(const char *text); // as SPIR-V 1.3
Words test_compile(Stage stage, const char *glsl);
// A parsed case of the module's first entry point, with no steps.
Case test_case_of(Words words);

typedef struct {
    int status; // the exit code, or 128 and the signal
    const char *out, *err;
} Finished;

// Runs a program of this build, such as "shdiff", in test_folder(). The arguments end with null.
Finished test_run(const char *program, const char *const *arguments);
#define SHDIFF(...) test_run("shdiff", (const char *const[]){__VA_ARGS__, nullptr})
const char *test_program_path(const char *program);
