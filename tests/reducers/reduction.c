// Reduced cases are small and defined, keep their bug, and give one bug one form.
#include "core/spirv_tools.h"
#include "reducers/reduce.h"
#include "tests/reducers/helpers.h"

static uint32_t size_of(const Reduction *reduction) {
    return case_body_size(&reduction->prepared.test_case);
}

static void expect_one_form(const char *faults, const char *cause, uint32_t size) {
    uint64_t seed = 0;
    for (uint32_t i = 0; i < 3; i++) {
        const Failing failing = failing_seed(faults, &seed);
        const Reduction reduction = reduced(&failing);
        const char *const name = failing.prepared.test_case.name;
        Error error;
        cr_expect(spirv_validate(reduction.prepared.test_case.shaders.items[0].words, &error));
        cr_expect_str_eq(cause_of(&reduction), cause, "%s, %s: %s", faults, name,
                         cause_of(&reduction));
        cr_expect_leq(size_of(&reduction), size, "%s, %s: %u", faults, name, size_of(&reduction));
    }
}

// Addresses, counters and the plumbing of bools use these, so their bugs show in many ways.
Test(reduction, gives_a_swapped_operation_one_form) {
    expect_one_form("IAdd=ISub", "- | IAdd", 5);
    expect_one_form("IMul=IAdd", "- | IMul", 5);
    expect_one_form("BitwiseAnd=BitwiseOr", "- | BitwiseAnd", 5);
    expect_one_form("INotEqual=IEqual", "- | INotEqual", 7);
    expect_one_form("SLessThan=SLessThanEqual", "- | SLessThan", 7);
    expect_one_form("FMul=FAdd", "- | FMul", 5);
}

Test(reduction, keeps_what_a_narrow_trigger_needs) {
    expect_one_form("subtract-sum", "- | IAdd ISub", 6);
    expect_one_form("wide-constant", "- | BitwiseXor.64", 5);
    expect_one_form("vector-derivative", "- | derivative", 15);
    expect_one_form("repeated-argument", "- | FunctionCall", 10);
}

Test(reduction, keeps_every_other_verdict) {
    static const struct {
        const char *fault;
        VerdictKind kind;
    } rows[] = {{"frexp-in-loop", VERDICT_CRASH},
                {"collapsed-switch", VERDICT_REJECTED},
                {"unrolled-relaxed-phi", VERDICT_INVALID}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const Failing failing = failing_seed(rows[i].fault, &(uint64_t){0});
        const Reduction reduction = reduced(&failing);
        cr_expect_eq(reduction.verdict.kind, rows[i].kind, "%s", rows[i].fault);
        cr_expect_leq(size_of(&reduction), 20, "%s: %u", rows[i].fault, size_of(&reduction));
    }
}

Test(reduction, finds_the_wrong_value_behind_an_endless_loop) {
    const Failing failing =
        failing_glsl(planted_target("IAdd=ISub"), "",
                     "for (int i = 0; i < int(u[0]); i++) uo[lane] ^= u[lane] << 1;");
    cr_assert_eq(failing.verdict.kind, VERDICT_WEAKENED);
    const Reduction reduction = reduced(&failing);
    cr_assert_eq(reduction.verdict.kind, VERDICT_MISMATCH);
    cr_assert_str_eq(cause_of(&reduction), "- | IAdd");
}

Test(reduction, drops_a_width_that_only_the_values_needed) {
    const Failing failing = failing_glsl(planted_target("ShiftRightLogical=ShiftRightArithmetic"),
                                         "", "uo[lane] = uint(~uint64_t(u[lane]) >> 40);");
    const Reduction reduction = reduced(&failing);
    cr_assert_str_eq(cause_of(&reduction), "- | ShiftRightLogical");
}

Test(reduction, does_not_slip_into_a_bug_of_a_plainer_operation) {
    const Failing failing = failing_glsl(planted_target("floor-of-product,FAdd=FSub"), "",
                                         "fo[lane] = floor(f[lane] * -0.25);");
    const Reduction reduction = reduced(&failing);
    cr_assert_str_eq(cause_of(&reduction), "- | FMul Floor");
}

Test(reduction, takes_one_step_out_of_a_script) {
    const Failing failing = failing_file(planted_target("IMul=IAdd"),
                                         test_source_path("tests/reducers/two-steps.amber"));
    const Reduction reduction = reduced(&failing);
    cr_assert_eq(reduction.prepared.test_case.steps.count, 1);
    cr_assert_leq(size_of(&reduction), 5);
}

Test(reduction, leaves_an_image_one_level_and_its_type) {
    const Failing failing =
        failing_file(planted_target("ImageFetch=ImageRead"),
                     test_file("a.comp", "#version 450\n"
                                         "layout(binding = 0) uniform isampler2D picture;\n"
                                         "layout(binding = 1) buffer Out { ivec4 a, b; };\n"
                                         "void main() {\n"
                                         "    a = textureLod(picture, vec2(b.xy), 1.0);\n"
                                         "    b = texelFetch(picture, ivec2(0), 0) * a;\n"
                                         "}\n"));
    const Reduction reduction = reduced(&failing);
    const Case *const small = &reduction.prepared.test_case;
    uint32_t levels = 0;
    for (uint32_t i = 0; i < small->resources.count; i++)
        levels += small->resources.items[i].image.levels;
    cr_assert_eq(levels, 1);
    cr_assert_not_null(
        strstr(spirv_disassemble(test_arena(), small->shaders.items[0].words, &(Error){}),
               "OpTypeImage %int "));
}

Test(reduction, minimises_the_passes_and_blames_the_first_bad_one) {
    Target *const target = old_optimiser("spirv-opt");
    Error error;
    target->pass_pool = pass_pool_create(test_arena(), "spirv-opt", "-O", nullptr, &error);
    const Failing failing = failing_file(
        target,
        test_source_path("tests/reproducers/reported/opt-unroll-drops-nocontraction.spvasm"));
    const Reduction reduction = reduced(&failing);
    cr_assert_str_eq(reduction.prepared.test_case.passes, "--loop-unroll");
    cr_assert_eq(reduction.verdict.kind, VERDICT_WEAKENED);
    target_close(target);
}

static void count_other(void *context, const Prepared *prepared, const Verdict *verdict) {
    cr_assert_eq(prepared->prediction.faults.count, 0);
    cr_assert_eq(verdict->kind, VERDICT_MISMATCH);
    ++*(uint32_t *)context;
}

Test(reduction, reports_another_bug_once) {
    const Failing failing =
        failing_glsl(planted_target("frexp-in-loop,IMul=IAdd"), "",
                     "uo[lane] = u[lane] * 3;\n"
                     "for (int i = 0, e; i < 2; i++) fo[lane] = frexp(f[lane], e);");
    uint32_t others = 0;
    const Reduction reduction =
        reduce_finding(test_arena(), &failing.prepared, &failing.verdict, failing.target,
                       &(ReductionOptions){.other_bug = count_other, .context = &others});
    cr_assert_eq(reduction.verdict.kind, VERDICT_CRASH);
    cr_assert_eq(others, 1);
}

static void stop_once_smaller(void *context, const ReductionProgress *progress) {
    *(volatile sig_atomic_t *)context = progress->attempts >= 4;
}

Test(reduction, keeps_the_best_so_far_when_stopped) {
    const Failing failing = failing_seed("FMul=FAdd", &(uint64_t){0});
    sig_atomic_t stop = 0;
    const Reduction reduction = reduce_finding(
        test_arena(), &failing.prepared, &failing.verdict, failing.target,
        &(ReductionOptions){.stop = &stop, .progress = stop_once_smaller, .context = &stop});
    cr_assert_not(reduction.finished);
    cr_assert_eq(reduction.verdict.kind, failing.verdict.kind);
    cr_assert_lt(size_of(&reduction), case_body_size(&failing.prepared.test_case));
}

static bool has_many_lanes(void *, const Prepared *prepared, const Verdict *) {
    return case_lane_count(&prepared->test_case) == 8;
}

Test(reduction, lets_the_caller_turn_candidates_down) {
    const Failing failing =
        failing_glsl(planted_target("IMul=IAdd"), "", "uo[lane] = (u[lane] ^ 5) * 3 + lane;");
    const Reduction reduction =
        reduce_finding(test_arena(), &failing.prepared, &failing.verdict, failing.target,
                       &(ReductionOptions){.accepts = has_many_lanes});
    cr_assert_eq(case_lane_count(&reduction.prepared.test_case), 8);
    cr_assert_str_eq(cause_of(&reduction), "- | IMul");
}
