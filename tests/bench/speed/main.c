// speed [--lavapipe MANIFEST] [--rounds N] [PART | SHADER]...
// With no part and no shader, it runs every part.
#include "tests/bench/speed/speed.h"

#include <ftw.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>

// Those that spawn commands come first: a command's peak memory includes that of this process when
// it starts, and spawn() waits for every child.
static const struct {
    const char *name;
    void (*run)(Bench *bench);
    bool on_all_cores;
} parts[] = {
    {"process", time_whole_process, false},
    {"fuzz", time_fuzzing, false},
    {"folders", time_folders, true},
    {"scaling", time_scaling, false},
    {"first-result", time_first_results, false},
    {"tuned", time_tuned_kernels, false},
    {"held-out", time_held_out_kernels, false},
    {"suites", time_suite_shaders, false},
};

const char *seconds_text(Arena *arena, double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 1 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    return arena_printf(arena, seconds < 100 ? "%.3g %s" : "%.0f %s", seconds, units[unit]);
}

const char *ratio_text(Arena *arena, double ratio) {
    return ratio < 0.5 ? arena_printf(arena, "1/%.3g", 1 / ratio)
                       : arena_printf(arena, ratio < 100 ? "%.3gx" : "%.0fx", ratio);
}

void add_ratio(Bench *bench, const char *what, const char *ours, const char *peer, double ratio,
               double goal) {
    Table *table = &bench->ratios;
    table_row(table);
    table_cell(table, "%s", what);
    table_cell(table, "%s", ours);
    table_cell(table, "%s", peer);
    table_cell(table, "%s", ratio_text(bench->arena, ratio));
    if (goal == 0)
        return;
    table_cell(table, "%s", ratio_text(bench->arena, goal));
    table_cell(table, "%s", ratio >= goal ? "met" : "MISSED");
}

void complain(Bench *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "speed: %s\n", arena_vprintf(bench->arena, format, arguments));
    va_end(arguments);
    bench->failed = true;
}

// `*chosen` gets 1 << part.
static bool read_arguments(Bench *bench, int count, char **arguments, uint32_t *chosen) {
    static const struct option options[] = {{"lavapipe", required_argument, nullptr, 'l'},
                                            {"rounds", required_argument, nullptr, 'r'},
                                            {}};
    for (int option; (option = getopt_long(count, arguments, "", options, nullptr)) != -1;) {
        if (option == 'l')
            bench->lavapipe = optarg;
        else if (option != 'r' || !(bench->rounds = (uint32_t)strtoul(optarg, nullptr, 10)))
            return false;
    }
    for (int i = optind; i < count; i++) {
        size_t part = 0;
        while (part < COUNT_OF(parts) && strcmp(parts[part].name, arguments[i]) != 0)
            part++;
        if (part < COUNT_OF(parts))
            *chosen |= 1U << part;
        else if (file_exists(arguments[i]))
            LIST_PUSH(bench->arena, &bench->shaders, arguments[i]);
        else
            return false;
    }
    *chosen = optind == count ? UINT32_MAX : *chosen;
    return true;
}

static void run_parts(Bench *bench, uint32_t chosen) {
    cpu_set_t all_cores;
    sched_getaffinity(0, sizeof all_cores, &all_cores);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!(chosen >> i & 1))
            continue;
        printf("%s\n", parts[i].name);
        sched_setaffinity(0, sizeof all_cores, &all_cores);
        if (!parts[i].on_all_cores)
            timing_use_one_core();
        parts[i].run(bench);
        putchar('\n');
    }
    timing_use_one_core();
    if (bench->shaders.count)
        time_given_shaders(bench);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

int main(int count, char **arguments) {
    Arena *arena = arena_create();
    Bench bench = {.arena = arena, .rounds = 3, .ratios = {.arena = arena, .right_aligned = 0x1e}};
    uint32_t chosen = 0;
    if (!read_arguments(&bench, count, arguments, &chosen)) {
        fputs("usage: speed [--lavapipe MANIFEST] [--rounds N] [PART | SHADER]...\nparts:", stderr);
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            fprintf(stderr, " %s", parts[i].name);
        fputc('\n', stderr);
        return 2;
    }
    char program[PATH_MAX], scratch[] = P_tmpdir "/shdiff-speed-XXXXXX";
    if (!realpath("/proc/self/exe", program) || !(bench.scratch = mkdtemp(scratch))) {
        perror("speed");
        return 2;
    }
    bench.programs = dirname(program);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    table_headings(&bench.ratios, "what|shdiff|best peer|ratio|target");
    run_parts(&bench, chosen);
    table_print(&bench.ratios, stdout, 0);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_destroy(arena);
    return bench.failed;
}
