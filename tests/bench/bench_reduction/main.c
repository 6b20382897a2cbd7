// How small, how fast and how well located and grouped reduced cases are.
//     bench_reduction [FAULTS [EACH [INSTRUCTIONS]]]     planted faults, in process
//     bench_reduction --via T [EACH [INSTRUCTIONS]]      the bugs of a real translator
//     bench_reduction --files FAULTS FILE...             planted faults, in your own shaders
// With SHOW set in the environment it prints each reduced module.
#include "core/spirv_tools.h"
#include "harness/reduction/locate.h"
#include "harness/reduction/reduction.h"
#include "harness/reduction/signature.h"
#include "harness/triage/triage.h"
#include "reducers/reduce.h"
#include "tests/tools/planted/faults/hunt.h"

#include <stdlib.h>
#include <time.h>

enum { SEEDS = 400 }; // tried for one bug before it is passed over

typedef LIST(double) Samples;

typedef struct {
    Arena *arena;
    uint32_t each, instructions;
    Strings files;
    Samples before, after, attempts, seconds;
    uint32_t undefined, wrong_values, named;
    Strings signatures;
    uint32_t bugs;
} Bench;

// A branch has no id, so it is known by its operation alone.
static bool names_fault(Arena *arena, const Case *test_case, const PlantedFaults *faults,
                        const Location *location) {
    for (uint32_t s = 0; s < test_case->shaders.count; s++) {
        const Module *const module = test_case->shaders.items[s].module;
        Struck struck = {};
        faults_plant(arena, module, faults, &(Words){}, &struck, &(Error){});
        for (uint32_t i = 0; i < struck.count; i++)
            if (module->instructions[struck.items[i]].result == location->id &&
                module->instructions[struck.items[i]].op == location->op)
                return true;
    }
    return false;
}

static void add_signature(Bench *bench, const char *signature) {
    for (uint32_t i = 0; i < bench->signatures.count; i++)
        if (strcmp(bench->signatures.items[i], signature) == 0)
            return;
    LIST_PUSH(bench->arena, &bench->signatures, arena_strdup(bench->arena, signature));
}

static GenerateOptions generator_for(const Bench *bench, const Target *target) {
    return (GenerateOptions){.profile = target->profile,
                             .glsl = target->reads_glsl,
                             .instructions = bench->instructions};
}

static void measure(Bench *bench, Arena *arena, Target *target, const PlantedFaults *faults,
                    const Catch *caught) {
    const char *located = "";
    if (faults && caught->verdict.kind == VERDICT_MISMATCH) {
        const Location location = locate_value(arena, &caught->prepared, target, &caught->verdict);
        const bool right = names_fault(arena, &caught->prepared.test_case, faults, &location);
        bench->wrong_values++;
        bench->named += right;
        located = right ? "right" : location.instruction ? operations[location.op].name : "none";
    }
    const GenerateOptions generator = generator_for(bench, target);
    const clock_t start = clock();
    const Reduction reduction = reduce_finding(arena, &caught->prepared, &caught->verdict, target,
                                               &(ReductionOptions){.generator = &generator});
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    const Shader *const small = reduction.prepared.test_case.shaders.items;
    const uint32_t before = case_body_size(&caught->prepared.test_case);
    const uint32_t after = case_body_size(&reduction.prepared.test_case);
    const char *const signature =
        signature_of(arena, &reduction.prepared.test_case, &reduction.verdict);
    printf("%-26s %6u %5u %8u %7.2f  %-10s %s    %s\n", faults ? faults->items[0]->name : "",
           before, after, reduction.attempts, seconds, located, signature,
           caught->prepared.test_case.name);
    if (getenv("SHOW"))
        puts(small->glsl ? small->glsl : spirv_disassemble(arena, small->words, &(Error){}));
    fflush(stdout);
    LIST_PUSH(bench->arena, &bench->before, before);
    LIST_PUSH(bench->arena, &bench->after, after);
    LIST_PUSH(bench->arena, &bench->attempts, reduction.attempts);
    LIST_PUSH(bench->arena, &bench->seconds, seconds);
    bench->undefined += reduction.prepared.prediction.faults.count > 0;
    add_signature(bench, signature);
}

static void measure_target(Bench *bench, Target *target, const PlantedFaults *faults) {
    const GenerateOptions options = generator_for(bench, target);
    Arena *const arena = arena_create();
    Catch caught = {};
    uint32_t done = 0;
    for (uint64_t seed = 0;
         done < bench->each && hunt(arena, target, faults, &options, seed, seed + SEEDS, &caught);
         seed = caught.seed + 1, done++)
        measure(bench, arena, target, faults, &caught);
    bench->bugs += done > 0;
    arena_destroy(arena);
}

static void measure_files(Bench *bench, Target *target, const PlantedFaults *faults) {
    Arena *const arena = arena_create();
    const uint32_t before = bench->after.count;
    for (uint32_t i = 0; i < bench->files.count; i++) {
        TriageResults results = {};
        arena_reset(arena);
        if (triage_file(arena, bench->files.items[i], &(TriageOptions){.quiet = true}, &target, 1,
                        &results, &(Error){}) &&
            verdict_is_finding(results.items[0].verdict.kind) &&
            results.items[0].witness.test_case.shaders.count > 0)
            measure(bench, arena, target, faults,
                    &(Catch){results.items[0].witness, results.items[0].verdict, 0});
    }
    bench->bugs += bench->after.count > before;
    arena_destroy(arena);
}

static int ascending(const void *first, const void *second) {
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static double median(const Samples *samples) {
    qsort(samples->items, samples->count, sizeof(double), ascending);
    return samples->items[samples->count / 2];
}

static void print_summary(const Bench *bench, bool planted) {
    printf("\n%u cases; medians: %.0f instructions to %.0f, %.0f attempts, %.2f s of our CPU\n",
           bench->after.count, median(&bench->before), median(&bench->after),
           median(&bench->attempts), median(&bench->seconds));
    printf("with undefined behaviour: %u\nsignatures: %u", bench->undefined,
           bench->signatures.count);
    if (planted)
        printf(" for %u faults\nright instruction, before reduction: %u of %u wrong values",
               bench->bugs, bench->named, bench->wrong_values);
    putchar('\n');
}

static bool run(Bench *bench, const char *via, const char *names, Error *error) {
    PlantedFaults faults = {};
    if (!via && !faults_named(bench->arena, names, &faults, error))
        return false;
    printf("%-26s %6s %5s %8s %7s  %-10s %s\n", "fault", "before", "after", "attempts", "seconds",
           "located", "signature, and case");
    for (uint32_t i = 0; i < faults.count; i++) {
        const PlantedFaults one = {&faults.items[i], 1, 1};
        (bench->files.count ? measure_files
                            : measure_target)(bench, faults_target(bench->arena, &one), &one);
    }
    if (via) {
        const TargetSpec spec = {.via = {&via, 1, 1}, .backend = "ref", .timeout = 10};
        Target *const target = target_open(bench->arena, &spec, ISOLATE_FOREIGN, error);
        if (!target)
            return false;
        measure_target(bench, target, nullptr);
        target_close(target);
    }
    if (bench->after.count == 0)
        return fail(error, ERROR_INPUT, "no case failed");
    print_summary(bench, !via);
    return true;
}

int main(int count, char **arguments) {
    const bool is_real = count > 2 && strcmp(arguments[1], "--via") == 0;
    const bool has_files = count > 3 && strcmp(arguments[1], "--files") == 0;
    count -= is_real || has_files;
    arguments += is_real || has_files;
    Bench bench = {.arena = arena_create(),
                   .each = count > 2 ? (uint32_t)strtoul(arguments[2], nullptr, 10) : 1,
                   .instructions = count > 3 ? (uint32_t)strtoul(arguments[3], nullptr, 10) : 3000};
    for (int i = 2; has_files && i < count; i++)
        LIST_PUSH(bench.arena, &bench.files, arguments[i]);
    Error error;
    const bool done =
        run(&bench, is_real ? arguments[1] : nullptr, count > 1 ? arguments[1] : "all", &error);
    if (!done)
        fprintf(stderr, "bench_reduction: %s\n", error.message);
    arena_destroy(bench.arena);
    return done ? 0 : 2;
}
