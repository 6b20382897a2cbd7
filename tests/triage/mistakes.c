// What a user gets wrong has one message that names the cause, and exit code 2.
#include "tests/triage/fixtures.h"

static void expect_refusal(Finished finished, const char *cause) {
    cr_expect_eq(finished.status, 2, "%s%s", finished.out, finished.err);
    cr_expect_str_empty(finished.out);
    expect_contains(finished.err, cause);
    cr_expect_eq(strncmp(finished.err, "shdiff: ", 8), 0, "%s", finished.err);
    cr_expect_null(strstr(finished.err, "\nshdiff: "), "%s", finished.err);
}

static const char *write_words(const char *name, const uint32_t *words, size_t size) {
    const char *const path = path_join(test_arena(), test_folder(), name);
    Error error;
    cr_assert(file_write(path, words, size, &error));
    return path;
}

static Words frexp_module(void) {
    return test_assemble(
        "OpCapability Shader\n%glsl = OpExtInstImport \"GLSL.std.450\"\n"
        "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n"
        "OpExecutionMode %main LocalSize 1 1 1\n"
        "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%float = OpTypeFloat 32\n"
        "%int = OpTypeInt 32 1\n%pointer = OpTypePointer Function %int\n"
        "%six = OpConstant %float 6\n%main = OpFunction %void None %fn\n%entry = OpLabel\n"
        "%e = OpVariable %pointer Function\n%m = OpExtInst %float %glsl Frexp %six %e\n"
        "OpReturn\nOpFunctionEnd\n");
}

Test(mistakes, an_undefined_pointer_operand) {
    const Words sound = frexp_module();
    cr_expect_eq(
        SHDIFF(write_words("sound.spv", sound.data, sound.count * sizeof(uint32_t))).status, 0);
    uint32_t *const words = arena_copy(test_arena(), sound.data, sound.count * sizeof(uint32_t));
    words[sound.count - 3] = UINT32_MAX;
    expect_refusal(SHDIFF(write_words("a.spv", words, sound.count * sizeof(uint32_t))),
                   "4294967295");
}

Test(mistakes, a_truncated_module) {
    const Words sound = frexp_module();
    for (size_t size = 0; size < sound.count * sizeof(uint32_t); size += 13)
        expect_refusal(SHDIFF(write_words("a.spv", sound.data, size)), "a.spv");
}

Test(mistakes, an_unsupported_stage) {
    expect_refusal(
        SHDIFF(test_file("a.geom", "#version 450\nlayout(points) in;\n"
                                   "layout(points, max_vertices = 1) out;\nvoid main() {}\n")),
        "geometry");
}

Test(mistakes, typos_get_the_nearest_match) {
    const char *const file = compute_file("a.comp", "n[lane] = u;");
    expect_refusal(SHDIFF("rnu", file), "did you mean 'run'?");
    expect_refusal(SHDIFF(file, "-b", "jti"), "did you mean 'jit'?");
    expect_refusal(SHDIFF(file, "--input", "x.json"), "did you mean '--inputs'?");
    expect_refusal(SHDIFF(file, "--tolerance", "exatc"), "did you mean 'exact'?");
}

Test(mistakes, bad_values) {
    const char *const file = compute_file("a.comp", "n[lane] = u;");
    expect_refusal(SHDIFF(file, "--seed", "-1"), "whole number");
    expect_refusal(SHDIFF(file, "--groups", "2,"), "--groups");
    expect_refusal(SHDIFF(file, "--size", "8"), "--size");
    expect_refusal(SHDIFF(file, "--timeout", "soon"), "--timeout");
    expect_refusal(SHDIFF(file, "--via"), "needs a value");
    expect_refusal(SHDIFF(file, "--via", "no-such-tool {in} {out}"), "no-such-tool");
    expect_refusal(SHDIFF("missing.spv"), "missing.spv");
    expect_refusal(SHDIFF("run", file, "--probe", "nothing"), "nothing");
}

Test(mistakes, paths_with_spaces_and_quotes_work) {
    const char *const file = compute_file("it's \"a\" $(file).comp", "n[lane] = u;");
    TRIAGE(0, "agree", file, "--via", via_script("my tool", "cp \"$1\" \"$2\""));
}
