#include "harness/sweep/sweep.h"

#include "core/spirv_tools.h"
#include "tests/reports/helpers.h"

Test(sweep, every_kernel_is_valid) {
    uint32_t count = 0;
    for (Op op = 0; op < OP_COUNT; op++) {
        for (Scalar type = SCALAR_F16; type <= SCALAR_F64; type++) {
            Builtin builtin;
            Error error;
            if (!builtin_describe(op, type, &builtin))
                continue;
            count++;
            cr_expect(spirv_validate(builtin_kernel(test_arena(), &builtin), &error), "%s %s: %s",
                      operations[op].name, scalar_name(type), error.message);
        }
    }
    cr_expect_gt(count, 150);
}

Test(sweep, each_half_operand_takes_every_value) {
    Builtin builtin;
    cr_assert(builtin_describe(OP_Fma, SCALAR_F16, &builtin));
    bool *seen = NEW_ARRAY(test_arena(), bool, 3 << 16);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < 1 << 16; i++) {
        uint64_t values[SWEEP_MAX_OPERANDS];
        builtin_inputs(&builtin, 7, i, false, values);
        for (uint32_t operand = 0; operand < 3; operand++) {
            distinct += !seen[operand << 16 | values[operand]];
            seen[operand << 16 | values[operand]] = true;
        }
    }
    cr_expect_eq(distinct, 3 << 16);
}

Test(sweep, the_jit_is_within_every_bound) {
    const Finished run =
        SHDIFF("sweep", "--type", "f32", "--type", "f64", "--samples", "1024", "--json");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
    json_t *results = json_at(parse_json(run.out), "results");
    cr_assert_gt(json_array_size(results), 100);
    for (size_t i = 0; i < json_array_size(results); i++)
        cr_expect_gt(json_integer_value(json_at(json_array_get(results, i), "checked")), 50, "%s",
                     json_text(json_array_get(results, i), ""));
}

Test(sweep, all_of_f16_is_tried) {
    json_t *result =
        json_at(parse_json(SHDIFF("sweep", "frexp", "--type", "f16", "--json").out), "results/0");
    cr_expect_str_eq(json_text(result, "exhaustive"), "true");
    cr_expect_str_eq(json_text(result, "bound_used"), "0.0");
    cr_expect_eq(json_integer_value(json_at(result, "checked")) +
                     json_integer_value(json_at(result, "unchecked")),
                 2 << 16);
}

Test(sweep, a_wrong_function_is_a_finding_with_its_place_and_is_plotted) {
    need_program("spirv-dis");
    const char *via = "sh -c 'spirv-dis $0 | sed s/Trunc/Floor/ > $1' {in} {out}";
    const Finished run = SHDIFF("sweep", "trunc", "floor", "--type", "f32", "--samples", "4096",
                                "--via", via, "--db", "a.db", "--json");
    cr_assert_eq(run.status, 1, "%s%s", run.out, run.err);
    json_t *results = json_at(parse_json(run.out), "results");
    cr_expect_str_eq(json_text(results, "0/verdict"), "\"mismatch\"");
    cr_expect_lt(json_real_value(json_at(results, "0/worst/input/0")), 0);
    cr_expect_str_eq(json_text(results, "0/worst/actual"), "-1.0");
    cr_expect_str_eq(json_text(results, "1/verdict"), "\"agree\"");
    cr_assert_eq(SHDIFF("report", "--db", "a.db", "-o", "report").status, 0);
    expect_has(read_back("report/sweeps.html"), "<rect class=\"exceeded\"");
    expect_has(read_back("report/sweeps.html"), "No error: Floor f32.");
}

Test(sweep, the_number_of_workers_changes_nothing) {
    const Finished one =
        SHDIFF("sweep", "atan2", "--type", "f32", "--samples", "100000", "-j", "1");
    cr_expect_eq(one.status, 0);
    cr_expect_str_eq(
        one.out, SHDIFF("sweep", "atan2", "--type", "f32", "--samples", "100000", "-j", "3").out);
}

Test(sweep, mistakes_are_named) {
    expect_has(SHDIFF("sweep", "atahn").err, "did you mean 'atan");
    expect_has(SHDIFF("sweep", "--type", "f8").err, "f16, f32 or f64");
    const Finished run = SHDIFF("sweep", "atanh", "--type", "f64");
    cr_expect_eq(run.status, 2);
    expect_has(run.err, "does not define Atanh on f64");
}
