// The JIT and the reference against the CPU Vulkan drivers, in one process, taking turns.
#include "reports/verdict_report.h"
#include "tests/bench/speed/speed.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    JIT,
    JIT_AVX2,
    REFERENCE,
    SWIFTSHADER, // the peers, from here
    LAVAPIPE,
    NEW_LAVAPIPE_256,
    NEW_LAVAPIPE_512,
    RUNNER_COUNT
} Runner;

static const char *const runner_names[RUNNER_COUNT] = {
    "jit", "jit:avx2", "ref", "SwiftShader", "lavapipe", "new, 256", "new, 512"};

// The runners that this machine has.
typedef struct {
    Target *targets[RUNNER_COUNT];
    Runner runners[RUNNER_COUNT];
    uint32_t count;
} Field;

// Seconds for each runner, or 0 where it did not run or was wrong.
typedef struct {
    double of[RUNNER_COUNT];
} Times;

static Field open_field(Bench *bench, bool with_reference) {
    const char *manifest =
        bench->lavapipe ? arena_printf(bench->arena, "vulkan:%s", bench->lavapipe) : nullptr;
    const char *backends[RUNNER_COUNT] = {"jit",
                                          "jit:avx2",
                                          with_reference ? "ref" : nullptr,
                                          "vulkan:swiftshader",
                                          "vulkan:llvmpipe",
                                          manifest,
                                          manifest};
    Field field = {};
    for (Runner runner = 0; runner < RUNNER_COUNT; runner++) {
        TargetSpec spec = {.backend = backends[runner], .timeout = 60};
        if (!spec.backend)
            continue;
        if (runner >= NEW_LAVAPIPE_256)
            LIST_PUSH(bench->arena, &spec.env,
                      runner == NEW_LAVAPIPE_512 ? "LP_NATIVE_VECTOR_WIDTH=512"
                                                 : "LP_NATIVE_VECTOR_WIDTH=256");
        Error error;
        Target *target = target_open(bench->arena, &spec, ISOLATE_FOREIGN, &error);
        printf("  %-12s %s\n", runner_names[runner], target ? target->version : error.message);
        field.runners[field.count] = runner;
        field.targets[field.count] = target;
        field.count += target != nullptr;
    }
    return field;
}

// A peer that is wrong or lacks a feature drops out. Our own being so spoils the benchmark.
static Times time_case(Bench *bench, Arena *arena, const Field *field, const Case *test_case,
                       const TimingOptions *options) {
    Timing timings[RUNNER_COUNT];
    Times times = {};
    Error error;
    if (!timing_measure(arena, test_case, options, field->targets, field->count, timings, &error)) {
        complain(bench, "%s: %s", test_case->name, error.message);
        return times;
    }
    for (uint32_t i = 0; i < field->count; i++) {
        const Verdict *verdict = &timings[i].verdict;
        const Runner runner = field->runners[i];
        // Leaving out the fastest compiler for a bug of its own would flatter the JIT.
        const bool compiled = runner >= SWIFTSHADER && options->first_result_only &&
                              verdict->kind == VERDICT_MISMATCH;
        if (verdict->kind == VERDICT_AGREE || compiled)
            times.of[runner] = options->first_result_only ? timings[i].first_result_seconds
                                                          : timings[i].invocation_seconds;
        else if (runner < SWIFTSHADER)
            complain(bench, "%s", verdict_text(arena, verdict));
        else if (verdict->kind != VERDICT_UNSUPPORTED)
            printf("  %s drops out of %s: %s\n", runner_names[runner], test_case->name,
                   verdict_name(verdict->kind));
    }
    return times;
}

static double best_peer(const Times *times, Runner last) {
    double best = 0;
    for (Runner runner = SWIFTSHADER; runner <= last; runner++)
        if (times->of[runner] > 0 && (best == 0 || times->of[runner] < best))
            best = times->of[runner];
    return best;
}

// Geometric means of two times, over the shaders that have both.
typedef struct {
    double ours, peer; // sums of logarithms
    uint32_t count;
    double worst;
    const char *worst_name;
} Comparison;

static void compare(Table *table, Comparison *comparison, const char *name, double ours,
                    double peer) {
    if (!(ours > 0 && peer > 0)) {
        table_cell(table, "-");
        return;
    }
    table_cell(table, "%s", ratio_text(table->arena, peer / ours));
    comparison->ours += log(ours);
    comparison->peer += log(peer);
    if (comparison->count++ == 0 || peer / ours < comparison->worst) {
        comparison->worst = peer / ours;
        comparison->worst_name = name;
    }
}

static void add_mean(Bench *bench, const char *what, const char *set, const Comparison *comparison,
                     double goal) {
    if (comparison->count == 0)
        return;
    const double ours = exp(comparison->ours / comparison->count);
    const double peer = exp(comparison->peer / comparison->count);
    add_ratio(bench, arena_printf(bench->arena, "%s, %s", what, set),
              seconds_text(bench->arena, ours), seconds_text(bench->arena, peer), peer / ours,
              goal);
}

static Table begin_table(Bench *bench, const Field *field, const char *unit) {
    Table table = {.arena = bench->arena, .right_aligned = ~1U};
    table_row(&table);
    table_cell(&table, "%s", unit);
    for (uint32_t i = 0; i < field->count; i++)
        table_cell(&table, "%s", runner_names[field->runners[i]]);
    table_cell(&table, "jit/best");
    return table;
}

static void add_times(Table *table, const Field *field, const char *name, const Times *times,
                      double scale) {
    table_row(table);
    table_cell(table, "%s", name);
    for (uint32_t i = 0; i < field->count; i++) {
        const double time = times->of[field->runners[i]];
        table_cell(table, "%s", time > 0 ? arena_printf(table->arena, "%.2f", time * scale) : "-");
    }
}

void time_first_results(Bench *bench) {
    static const uint32_t sizes[] = {30, 300, 3000}, seeds[] = {4, 8, 4};
    const Field field = open_field(bench, false);
    GenerateOptions generating = {.profile = profile_full()};
    for (uint32_t i = 0; i < field.count; i++)
        generating.profile = profile_intersect(&generating.profile, &field.targets[i]->profile);
    const PrepareOptions preparing = {.profile = generating.profile};
    const TimingOptions options = {.rounds = bench->rounds, .first_result_only = true};
    Table table = begin_table(bench, &field, "ms to first result");
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        Comparison comparison = {};
        uint32_t instructions = 0;
        generating.instructions = sizes[size];
        for (uint64_t seed = 1; seed <= seeds[size]; seed++) {
            Case generated;
            Prepared prepared;
            Error error;
            if (!generate_from_seed(bench->arena, seed, &generating, &generated, &error) ||
                !prepare_generated(bench->arena, &generated, &preparing, &prepared, &error)) {
                complain(bench, "%s", error.message);
                continue;
            }
            const Shader *shader = &generated.shaders.items[0];
            instructions += shader->module->instruction_count;
            const Times times =
                time_case(bench, bench->arena, &field, &prepared.test_case, &options);
            add_times(&table, &field,
                      arena_printf(bench->arena, "%s, %u instructions", stage_name(shader->stage),
                                   shader->module->instruction_count),
                      &times, 1e3);
            compare(&table, &comparison, "", times.of[JIT], best_peer(&times, NEW_LAVAPIPE_512));
        }
        add_mean(bench, "JIT, module to first result",
                 arena_printf(bench->arena, "%u instructions", instructions / seeds[size]),
                 &comparison, sizes[size] < 300 ? 0 : 30);
    }
    table_print(&table, stdout, 2);
    targets_close(field.targets, field.count);
}

static Times time_file(Bench *bench, const Field *field, const char *path, const char *inputs) {
    Arena *arena = arena_create();
    const TriageOptions triage = {.inputs = inputs, .quiet = true};
    TimingOptions options = {.rounds = bench->rounds};
    LoadedList loaded = {};
    Times times = {};
    Error error;
    if (!triage_load(arena, path, &triage, &loaded, &error) ||
        !triage_inputs(arena, path, &loaded, &triage, &options.draw, &error))
        complain(bench, "%s", error.message);
    else if (loaded.items[0].error.kind != ERROR_NONE)
        complain(bench, "%s: %s", path, loaded.items[0].error.message);
    else
        times = time_case(bench, arena, field, &loaded.items[0].test_case, &options);
    arena_destroy(arena);
    return times;
}

static void time_files(Bench *bench, const char *set, const Strings *paths, const char *inputs) {
    const Field field = open_field(bench, true);
    Comparison widest = {}, avx2 = {}, reference = {};
    Table table = begin_table(bench, &field, "ns an invocation");
    table_cell(&table, "avx2/256-bit");
    table_cell(&table, "ref/SwiftShader");
    for (uint32_t i = 0; i < paths->count; i++) {
        const char *name = basename(paths->items[i]);
        const Times times = time_file(bench, &field, paths->items[i], inputs);
        add_times(&table, &field, name, &times, 1e9);
        compare(&table, &widest, name, times.of[JIT], best_peer(&times, NEW_LAVAPIPE_512));
        compare(&table, &avx2, name, times.of[JIT_AVX2], best_peer(&times, NEW_LAVAPIPE_256));
        compare(&table, &reference, name, times.of[REFERENCE], times.of[SWIFTSHADER]);
    }
    table_print(&table, stdout, 2);
    add_mean(bench, "JIT, an invocation", set, &widest, 2);
    if (widest.count)
        add_ratio(bench, arena_printf(bench->arena, "  its worst: %s", widest.worst_name), "", "",
                  widest.worst, 1);
    add_mean(bench, "JIT on AVX2, an invocation", set, &avx2, 1.2);
    add_mean(bench, "Reference, an invocation", set, &reference, 1.0 / 8);
    targets_close(field.targets, field.count);
}

static void time_kernels(Bench *bench, const char *set) {
    const char *folder = path_join(bench->arena, "tests/bench/kernels", set);
    Strings files = {}, paths = {};
    Error error;
    if (!folder_list(bench->arena, folder, &files, &error))
        complain(bench, "%s; run this from the top of the source tree", error.message);
    for (uint32_t i = 0; i < files.count; i++)
        if (load_wants(files.items[i]))
            LIST_PUSH(bench->arena, &paths, path_join(bench->arena, folder, files.items[i]));
    time_files(bench, arena_printf(bench->arena, "%s kernels", set), &paths, nullptr);
}

void time_tuned_kernels(Bench *bench) {
    time_kernels(bench, "tuned");
}

void time_held_out_kernels(Bench *bench) {
    time_kernels(bench, "held-out");
}

// Every twentieth of Skia's tests, as fragment shaders with the uniforms that they expect.
void time_suite_shaders(Bench *bench) {
    Arena *arena = bench->arena;
    const char *shared = getenv("SHDIFF_SHARED");
    const char *folder = path_join(arena, shared ? shared : "../shared", "suites/sksl");
    Bytes list;
    Error error;
    if (!file_read(arena, path_join(arena, folder, "green.txt"), &list, &error)) {
        printf("  skipped: %s\n", error.message);
        return;
    }
    const Strings names = text_split_lines(arena, (const char *)list.data);
    Strings paths = {};
    for (uint32_t i = 0; i < names.count; i += 20)
        LIST_PUSH(arena, &paths, path_join(arena, folder, names.items[i]));
    time_files(bench, "Skia's shaders", &paths, path_join(arena, folder, "uniforms.json"));
}

void time_given_shaders(Bench *bench) {
    time_files(bench, "given shaders", &bench->shaders, nullptr);
}
