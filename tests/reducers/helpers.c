#include "tests/reducers/helpers.h"

#include "core/spirv_tools.h"
#include "harness/reduction/signature.h"
#include "harness/triage/triage.h"

static PlantedFaults named(const char *names) {
    PlantedFaults faults = {};
    Error error;
    cr_assert(faults_named(test_arena(), names, &faults, &error), "%s", error.message);
    return faults;
}

Target *planted_target(const char *faults) {
    const PlantedFaults list = named(faults);
    return faults_target(test_arena(), &list);
}

Target *old_optimiser(const char *via) {
    if (!strstr(spirv_tools_version(), "2023.1"))
        cr_skip_test("the linked SPIRV-Tools is not 2023.1");
    Error error;
    const TargetSpec spec = {
        .via = {arena_copy(test_arena(), &via, sizeof via), 1, 1}, .backend = "ref", .timeout = 60};
    Target *const target = target_open(test_arena(), &spec, ISOLATE_FOREIGN, &error);
    cr_assert_not_null(target, "%s", error.message);
    return target;
}

Failing failing_file(Target *target, const char *path) {
    TriageResults results = {};
    Error error;
    cr_assert(triage_file(test_arena(), path, &(TriageOptions){.quiet = true, .explain = true},
                          &target, 1, &results, &error),
              "%s", error.message);
    const TriageResult *const result = results.items;
    cr_assert(verdict_is_finding(result->verdict.kind), "%s", verdict_name(result->verdict.kind));
    return (Failing){target, result->witness, result->verdict};
}

Failing failing_glsl(Target *target, const char *declarations, const char *body) {
    static const char interface[] =
        "#version 450\n"
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "layout(local_size_x = 8) in;\n"
        "layout(binding = 0) readonly buffer In { uint u[8]; float f[8]; double d[8]; };\n"
        "layout(binding = 1) buffer Out { uint uo[8]; float fo[8]; double dout[8]; };\n"
        "#define lane gl_LocalInvocationIndex\n";
    test_file("shader.json",
              "{\"u\": [3, 40000, 5, 6, 7, 50000, 9, 10],"
              " \"f\": [1.5, 2, 3, 4, 5, 6, 7, 8], \"d\": [1.5, 2, 3, 4, 5, 6, 7, 8]}");
    return failing_file(
        target, test_file("shader.comp", arena_printf(test_arena(), "%s%s\nvoid main() {\n%s\n}\n",
                                                      interface, declarations, body)));
}

Failing failing_seed(const char *faults, uint64_t *seed) {
    enum { SEEDS = 20000 };
    static Arena *arenas[64]; // a hunt resets its arena, so each case has its own
    static size_t hunts;
    cr_assert_lt(hunts, COUNT_OF(arenas));
    Arena *const arena = arenas[hunts++] = arena_create();
    const PlantedFaults list = named(faults);
    Target *const target = faults_target(test_arena(), &list);
    const GenerateOptions options = {.profile = target->profile, .instructions = 400};
    Catch caught;
    cr_assert(hunt(arena, target, &list, &options, *seed, *seed + SEEDS, &caught), "%s", faults);
    *seed = caught.seed + 1;
    return (Failing){target, caught.prepared, caught.verdict};
}

Reduction reduced(const Failing *failing) {
    const Reduction reduction = reduce_finding(test_arena(), &failing->prepared, &failing->verdict,
                                               failing->target, &(ReductionOptions){});
    cr_assert(reduction.finished);
    cr_assert_eq(reduction.prepared.prediction.faults.count, 0, "it has undefined behaviour");
    return reduction;
}

const char *cause_of(const Reduction *reduction) {
    const char *const signature =
        signature_of(test_arena(), &reduction->prepared.test_case, &reduction->verdict);
    const char *const bar = strchr(signature, '|');
    return bar ? bar + 2 : "";
}
