// Whole commands against the tools that people run today. Ratios are of CPU time, children
// included, which other work on the machine disturbs far less than it does the clock.
#include "tests/bench/speed/speed.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { FOLDER_FILES = 2000, LOOP_CASES = 4, PROCESS_RUNS = 20 };

static void keep_least(Cost *least, Cost cost) {
    if (least->cpu == 0 || cost.cpu < least->cpu)
        *least = cost;
}

// Today's loop: each tool a process, and two runs on a driver to compare.
static double shell_loop_seconds(Bench *bench) {
    double seconds = 0;
    for (uint32_t seed = 0; seed < LOOP_CASES; seed++) {
        seconds +=
            spawn(bench, "glslangValidator -V --target-env vulkan1.1 loop/%u.comp -o a.spv", seed)
                .cpu;
        seconds += spawn(bench, "spirv-opt -O a.spv -o b.spv").cpu;
        for (int module = 'a'; module <= 'b'; module++)
            seconds += spawn(bench, "shdiff run %c.spv --inputs loop/%u.json -b vulkan:llvmpipe",
                             module, seed)
                           .cpu;
    }
    return seconds / LOOP_CASES;
}

static double fuzz_seconds(Bench *bench, const char *target, uint32_t cases, uint32_t round) {
    const Cost cost = spawn(bench,
                            "shdiff fuzz -j 1 --instructions 300 --no-reduce --no-steering --json "
                            "--timeout 100 --seed %u --cases %u --db fuzz.db %s",
                            round * cases, cases, target);
    json_t *summary = json_loads(cost.output, 0, nullptr);
    const double ran = json_number_value(json_object_get(summary, "cases"));
    const double checked = json_number_value(json_object_get(summary, "checked"));
    printf("  %-22s %6.0f cases of %3.0f instructions, %4.1f%% of values checked, %s each\n",
           *target ? target : "-b jit", ran,
           json_number_value(json_object_get(summary, "mean_instructions")),
           100 * checked / (checked + json_number_value(json_object_get(summary, "unchecked"))),
           seconds_text(bench->arena, cost.cpu / ran));
    json_decref(summary);
    if (!(checked > 0))
        complain(bench, "fuzz %s checked nothing", target);
    return cost.cpu / ran;
}

void time_fuzzing(Bench *bench) {
    static const struct {
        const char *target;
        uint32_t cases;
        double goal;
    } loops[] = {{"", 5000, 1000},
                 {"--via spirv-opt", 400, 50},
                 {"--via glslang", 400, 50},
                 {"-b vulkan:llvmpipe", 100, 10}};
    spawn(bench,
          "shdiff gen --seed 0 --count %d --lang glsl --stage compute --instructions 300 -o loop",
          LOOP_CASES);
    double peer = INFINITY, ours[COUNT_OF(loops)] = {};
    for (uint32_t round = 0; round < bench->rounds; round++) {
        peer = fmin(peer, shell_loop_seconds(bench));
        for (size_t i = 0; i < COUNT_OF(loops); i++)
            ours[i] += fuzz_seconds(bench, loops[i].target, loops[i].cases, round) / bench->rounds;
    }
    for (size_t i = 0; i < COUNT_OF(loops); i++)
        add_ratio(bench,
                  arena_printf(bench->arena, "fuzz %s, a case",
                               *loops[i].target ? loops[i].target : "-b jit"),
                  seconds_text(bench->arena, ours[i]), seconds_text(bench->arena, peer),
                  peer / ours[i], loops[i].goal);
}

static void time_small_shader(Bench *bench, const char *file) {
    Cost ours = {.output = ""}, peer = {};
    for (uint32_t run = 0; run < PROCESS_RUNS * bench->rounds; run++) {
        keep_least(&ours, spawn(bench, "shdiff %s", file));
        keep_least(&peer, spawn(bench, "spirv-val %s", file));
    }
    printf("  %.*s\n", (int)strcspn(ours.output, "\n"), ours.output);
    add_ratio(bench, arena_printf(bench->arena, "shdiff %s, whole process", file),
              arena_printf(bench->arena, "%s, %.0f MB", seconds_text(bench->arena, ours.cpu),
                           ours.megabytes),
              seconds_text(bench->arena, peer.cpu), peer.cpu / ours.cpu, 1.0 / 3);
}

void time_whole_process(Bench *bench) {
    char source[PATH_MAX] = "";
    if (!realpath("corpus/shaders/atanh.comp", source))
        complain(bench, "run this from the top of the source tree");
    spawn(bench, "glslangValidator -V %s -o atanh.spv", text_shell_word(bench->arena, source));
    time_small_shader(bench, "atanh.spv");
    spawn(bench, "shdiff gen --seed 1 --stage compute --instructions 100 -o small");
    spawn(bench, "cp small/1.spv generated.spv"); // away from its inputs, so that they are drawn
    time_small_shader(bench, "generated.spv");
}

static void add_folder_ratio(Bench *bench, const char *what, Cost ours, Cost peer) {
    printf("  %-22s %s of CPU, %s on the clock\n", what, seconds_text(bench->arena, ours.cpu),
           seconds_text(bench->arena, ours.wall));
    add_ratio(
        bench,
        arena_printf(bench->arena, "%s, %d files, CPU time over two cores", what, FOLDER_FILES),
        seconds_text(bench->arena, ours.cpu / 2), seconds_text(bench->arena, peer.cpu),
        2 * peer.cpu / ours.cpu, 1);
}

// Every file of new/ differs from old/, so none is passed over as identical.
void time_folders(Bench *bench) {
    spawn(bench, "shdiff gen --seed 0 --count %d --instructions 300 -o old", FOLDER_FILES);
    spawn(bench, "mkdir new");
    Cost peer = {};
    for (uint32_t seed = 0; seed < FOLDER_FILES; seed++) {
        spawn(bench, "spirv-opt --skip-validation --compact-ids old/%u.spv -o new/%u.spv", seed,
              seed);
        peer.cpu += spawn(bench, "spirv-val --scalar-block-layout new/%u.spv", seed).cpu;
    }
    add_folder_ratio(bench, "shdiff old/ new/", spawn(bench, "shdiff old new -j 2"), peer);
    add_folder_ratio(bench, "shdiff gate", spawn(bench, "shdiff gate old --cases 0 -j 2"), peer);
}
