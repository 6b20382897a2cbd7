// Times shdiff beside its peers, and prints the table of docs/speed.md. Each part is a function
// that prints its own measurements and adds its ratios to the table.
#pragma once

#include "harness/timing.h"
#include "reports/text.h"

typedef struct {
    Arena *arena;
    const char *programs; // the folder that holds shdiff
    const char *scratch;  // a private folder
    const char *lavapipe; // the manifest of a second, current lavapipe; or null
    Strings shaders;      // files to time in place of the kernels
    uint32_t rounds;
    Table ratios;
    bool failed; // a result was wrong, or something could not be measured
} Bench;

// `goal` is the least ratio that meets the target.
void add_ratio(Bench *bench, const char *what, const char *ours, const char *peer, double ratio,
               double goal);
void complain(Bench *bench, const char *format, ...) PRINTF_LIKE(2, 3);
const char *seconds_text(Arena *arena, double seconds);
const char *ratio_text(Arena *arena, double ratio);

// backends.c
void time_first_results(Bench *bench);
void time_tuned_kernels(Bench *bench);
void time_held_out_kernels(Bench *bench);
void time_suite_shaders(Bench *bench);
void time_given_shaders(Bench *bench);

// commands.c
void time_fuzzing(Bench *bench);
void time_whole_process(Bench *bench);
void time_folders(Bench *bench);

// scaling.c
void time_scaling(Bench *bench);

// spawn.c
typedef struct {
    double cpu, wall; // seconds; `cpu` is user and system time, of all its descendants too
    double megabytes; // the peak resident size of the largest process
    int status;       // the exit code, or -1
    const char *output;
} Cost;

// Splits the line into words and runs it in the scratch folder. A program of this build is found
// by its name. Complains unless it exits with 0 or 1.
Cost spawn(Bench *bench, const char *format, ...) PRINTF_LIKE(2, 3);
