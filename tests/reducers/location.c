// The first wrong value and the first bad pass, also where the bug strikes the probes themselves.
#include "tests/reducers/helpers.h"

static Location located(const char *faults, const char *declarations, const char *body) {
    const Failing failing = failing_glsl(planted_target(faults), declarations, body);
    cr_assert_eq(failing.verdict.kind, VERDICT_MISMATCH);
    return failing.verdict.location;
}

Test(location, gives_instruction_operands_lane_and_line) {
    const Location location = located("FMul=FAdd", "",
                                      "float a = f[lane] + 1.0;\n"
                                      "float b = a * 4.0;\n"
                                      "fo[lane] = b - 2.0;");
    cr_assert_eq(location.op, OP_FMul);
    cr_assert_not_null(strstr(location.source, "shader.comp:10"), "%s", location.source);
    const Mismatch *const first = location.lanes.items;
    cr_assert_eq(first->lane, 0);
    cr_assert_not_null(strstr(first->operands, " = 2.5"), "%s", first->operands);
    cr_assert_eq(scalar_to_double(SCALAR_F32, first->allowed.nominal), 10);
    cr_assert_eq(scalar_to_double(SCALAR_F32, first->actual), 6.5);
}

Test(location, shows_exact_bits_as_their_type) {
    const Location location = located("SMin=SMax", "", "uo[lane] = min(-int(u[lane]), 0) * 2;");
    cr_assert_eq(location.lanes.items[0].allowed.scalar, SCALAR_I32);
}

Test(location, shows_a_double_whole) {
    const Location location = located("FMul=FAdd", "", "dout[lane] = d[lane] * 4.0 - 1.0;");
    cr_assert_eq(location.op, OP_FMul);
    cr_assert_eq(location.lanes.items[0].allowed.scalar, SCALAR_F64);
    cr_assert_eq(scalar_to_double(SCALAR_F64, location.lanes.items[0].actual), 5.5);
}

Test(location, survives_a_bug_in_what_probes_count_with) {
    static const char body[] = "uint sum = 1;\n"
                               "for (float x = 0; x < 4; x++)\n"
                               "    if (x > 1) sum = min(sum * 3 + u[lane], 1000);\n"
                               "uo[lane] = sum;";
    cr_assert_eq(located("IAdd=ISub", "", body).op, OP_IAdd);
    cr_assert_eq(located("IMul=IAdd", "", body).op, OP_IMul);
    cr_assert_eq(located("UMin=UMax", "", body).op, OP_UMin);
}

Test(location, survives_a_bug_in_what_probes_widen_with) {
    const Location location = located("UConvert=SConvert", "",
                                      "uint16_t narrow = uint16_t(u[lane]) ^ uint16_t(1);\n"
                                      "uo[lane] = uint(narrow);");
    cr_assert_eq(location.op, OP_UConvert);
    cr_assert_not_null(strstr(location.instruction, "OpUConvert %uint "), "%s",
                       location.instruction);
}

Test(location, follows_a_value_into_another_lane) {
    const Location location = located("BitwiseXor=BitwiseOr", "shared uint passed;",
                                      "if (lane == 5) passed = u[lane] ^ 0xffff;\n"
                                      "barrier();\n"
                                      "uo[lane] = passed;");
    cr_assert_eq(location.op, OP_BitwiseXor);
    cr_assert_eq(location.lanes.items[0].lane, 5);
}

Test(location, looks_into_a_late_round_of_a_loop) {
    const Location location = located("BitwiseXor=BitwiseOr", "",
                                      "uint sum = 0;\n"
                                      "for (uint i = 0; i < 200; i++)\n"
                                      "    sum += uint(i == 100) ^ 1;\n"
                                      "uo[lane] = sum;");
    cr_assert_eq(location.op, OP_BitwiseXor);
}

Test(location, names_nothing_beyond_the_rounds_that_it_can_see) {
    const Location location = located("BitwiseXor=BitwiseOr", "",
                                      "uint sum = 0;\n"
                                      "for (uint i = 0; i < 5000; i++)\n"
                                      "    sum += uint(i == 4500) ^ 1;\n"
                                      "uo[lane] = sum;");
    cr_assert_null(location.instruction, "%s", location.instruction);
}

Test(location, names_a_branch_and_not_the_load_after_it) {
    const Location location = located("third-case", "",
                                      "uint x = 0;\n"
                                      "switch (u[lane]) {\n"
                                      "case 3: x = 1; break;\n"
                                      "case 5: x = 2; break;\n"
                                      "case 6: x = 3; break;\n"
                                      "}\n"
                                      "uo[lane] = x;");
    cr_assert_eq(location.op, OP_Switch);
}

Test(location, searches_a_script_step_by_step) {
    const Failing failing = failing_file(planted_target("IMul=IAdd"),
                                         test_source_path("tests/reducers/two-steps.amber"));
    cr_assert_eq(failing.verdict.location.op, OP_IMul);
}

// Debian's optimiser hoists the probes' counters out of the loop along with the load.
Test(location, names_a_hoisted_load_and_its_pass) {
    Target *const target = old_optimiser("spirv-opt --loop-invariant-code-motion");
    const Failing failing = failing_file(
        target, test_source_path("tests/reproducers/reported/opt-licm-hoists-load.spvasm"));
    cr_assert_str_eq(failing.verdict.location.instruction, "%a = OpLoad %uint %acc");
    cr_assert_str_eq(failing.verdict.location.pass, "--loop-invariant-code-motion");
    target_close(target);
}

Test(location, names_the_pass_within_a_recipe) {
    static const char *const expected[][2] = {
        {"opt-fold-negate-udiv", "--simplify-instructions"},
        {"opt-fold-null-matrix", "--ccp"},
        // A later pass makes the wrong value, but only once this one has lost a decoration.
        {"opt-unroll-drops-nocontraction", "--loop-unroll"}};
    Target *const target = old_optimiser("spirv-opt -O");
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const char *const path =
            arena_printf(test_arena(), "tests/reproducers/reported/%s.spvasm", expected[i][0]);
        cr_assert_str_eq(failing_file(target, test_source_path(path)).verdict.location.pass,
                         expected[i][1]);
    }
    target_close(target);
}

typedef struct {
    Backend backend;
    Backend *sound;
    bool fears_probes;
} FaultyBackend;

// Spoils the first word of the output, unless its second pass is left out.
static bool run_faulty(Backend *backend, Arena *arena, const Case *test_case,
                       const RunOptions *options, Observation *observation, Error *error) {
    const FaultyBackend *const faulty = (const FaultyBackend *)backend;
    if (!faulty->sound->run(faulty->sound, arena, test_case, options, observation, error))
        return false;
    const bool is_probed = step_binding(test_case->steps.items, 0, 2, 0);
    if (!(options->skipped_pass && strcmp(options->skipped_pass, "second") == 0) &&
        !(faulty->fears_probes && is_probed))
        observation->memory[step_binding(test_case->steps.items, 0, 1, 0)->resource].data[0] ^= 1;
    return true;
}

static Location located_on_faulty_backend(bool fears_probes) {
    static const char *passes[] = {"first", "second", "third"};
    Error error;
    Target *const target =
        target_open(test_arena(), &(TargetSpec){.backend = "ref"}, ISOLATE_NOTHING, &error);
    FaultyBackend faulty = {*target->backend, target->backend, fears_probes};
    faulty.backend.run = run_faulty;
    faulty.backend.passes = (Strings){passes, COUNT_OF(passes), COUNT_OF(passes)};
    target->backend = &faulty.backend;
    target->is_reference = false;
    return failing_glsl(target, "", "uo[lane] = u[lane] + 1;").verdict.location;
}

Test(location, names_a_backends_pass_and_a_wrong_store) {
    const Location location = located_on_faulty_backend(false);
    cr_assert_str_eq(location.pass, "second");
    cr_assert_eq(location.op, OP_Store);
}

Test(location, says_when_probes_make_the_bug_vanish) {
    const Location location = located_on_faulty_backend(true);
    cr_assert(location.vanishes_when_probed);
    cr_assert_null(location.instruction);
}
