// shdiff reduce, as a user runs it.
#include "reducers/reduce.h"
#include "tests/reducers/helpers.h"

#include <jansson.h>

static const char shader[] = "#version 450\n"
                             "layout(local_size_x = 4) in;\n"
                             "layout(binding = 0) buffer Data { uint a[4]; float b[4]; };\n"
                             "void main() {\n"
                             "    uint i = gl_LocalInvocationIndex;\n"
                             "    b[i] = float(a[i] & 7) + 2.0;\n"
                             "    if (i > 1)\n"
                             "        a[i] = bitCount(a[i]) * (i + 3);\n"
                             "}\n";

static const char *planted(const char *faults) {
    return arena_printf(test_arena(), "%s %s {in} {out}", test_program_path("planted"), faults);
}

static const char *contents(const char *name) {
    Bytes bytes;
    Error error;
    cr_assert(file_read(test_arena(), path_join(test_arena(), test_folder(), name), &bytes, &error),
              "%s", error.message);
    return arena_strndup(test_arena(), (const char *)bytes.data, bytes.size);
}

static int64_t number(const Finished *finished, const char *key) {
    json_t *const document = json_loads(finished->out, 0, nullptr);
    cr_assert(json_is_integer(json_object_get(document, key)), "%s%s", finished->out,
              finished->err);
    const int64_t value = json_integer_value(json_object_get(document, key));
    json_decref(document);
    return value;
}

Test(command, writes_a_case_that_fails_alike_on_any_number_of_workers) {
    const char *const file = test_file("a.comp", shader);
    const char *const via = planted("IMul=IAdd");
    const Finished one = SHDIFF("reduce", file, "--via", via, "-j", "1", "-o", "one", "--json");
    cr_assert_eq(one.status, 1, "%s", one.err);
    cr_assert_leq(number(&one, "instructions"), 5);
    cr_assert_eq(SHDIFF("reduce", file, "--via", via, "-j", "3", "-o", "three").status, 1);
    cr_assert_str_eq(contents("one/case.spvasm"), contents("three/case.spvasm"));
    cr_assert_eq(SHDIFF("one/case.spv", "--inputs", "one/inputs.json", "--via", via).status, 1);
    cr_assert_eq(
        SHDIFF("one/case.spv", "--inputs", "one/inputs.json", "--via", planted("none")).status, 0);
}

// The test exits with 0 while the planted tool changes the module.
Test(command, takes_a_users_test) {
    const char *const script = test_file(
        "test.sh", arena_printf(test_arena(),
                                "%s BitCount=Not \"$1\" \"$1.out\" && ! cmp -s \"$1\" \"$1.out\"",
                                test_program_path("planted")));
    const Finished finished =
        SHDIFF("reduce", test_file("a.comp", shader), "--test",
               arena_printf(test_arena(), "sh %s {in}", script), "-j", "1", "-o", "out", "--json");
    cr_assert_leq(number(&finished, "instructions"), 5);
    cr_assert_not_null(strstr(contents("out/case.spvasm"), "OpBitCount"));
}

Test(command, says_when_there_is_nothing_to_reduce) {
    const char *const file = test_file("a.comp", shader);
    const Finished sound = SHDIFF("reduce", file, "--via", planted("none"), "-o", "out");
    cr_assert_eq(sound.status, 2);
    cr_assert_not_null(strstr(sound.err, "nothing to reduce"), "%s", sound.err);
    cr_assert_eq(SHDIFF("reduce", file, "--test", "false {in}", "-o", "out").status, 2);
    cr_assert_not(folder_exists(path_join(test_arena(), test_folder(), "out")));
}

Test(command, keeps_glsl_for_a_target_that_reads_it) {
    const Finished finished = SHDIFF("reduce", test_file("a.comp", shader), "--via", "glslang",
                                     "--via", planted("BitCount=Not"), "-j", "1", "-o", "out");
    cr_assert_eq(finished.status, 1, "%s", finished.err);
    const char *const glsl = contents("out/case.comp");
    cr_assert_not_null(strstr(glsl, "bitCount("), "%s", glsl);
    cr_assert(!strstr(glsl, "float(") && !strstr(glsl, "if") && !strchr(glsl, '*'), "%s", glsl);
}

Test(command, reduces_glsl_that_has_no_valid_module) {
    const char *const path =
        test_source_path("tests/reproducers/reported/glslang-ternary-struct-layout.comp");
    if (SHDIFF(path).status == 0)
        cr_skip_test("the linked glslang does not have this bug");
    const Finished finished = SHDIFF("reduce", path, "-o", "out", "--json");
    cr_assert_eq(finished.status, 1, "%s", finished.err);
    cr_assert_leq(number(&finished, "lines"), 8);
    cr_assert_eq(SHDIFF("out/case.comp").status, 1);
    cr_assert_not_null(strstr(contents("out/README.md"), "spirv-val"));
}

static bool has_call(void *, const char *glsl) {
    return strstr(glsl, "sin(") && strstr(glsl, "void main() {");
}

static bool always(void *) {
    return true;
}

Test(text, survives_what_is_not_glsl) {
    static const char *const texts[] = {
        "", ",", "#", "/*", "= + ", "{{{ ((", "}}} ))]", ", a + b ) ", "\\\n#\\", "a = ", "\n{"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect_str_eq(
            reduce_text(test_arena(), texts[i], &(TextJudge){nullptr, has_call, always}), texts[i]);
}

// Reduction can come to such a module, and the reference must then refuse it.
Test(candidate, that_loads_through_a_null_pointer_is_undefined) {
    const Finished finished =
        SHDIFF(test_file("a.spvasm", "OpCapability Shader\n"
                                     "OpCapability VariablePointersStorageBuffer\n"
                                     "OpMemoryModel Logical GLSL450\n"
                                     "OpEntryPoint GLCompute %main \"main\"\n"
                                     "OpExecutionMode %main LocalSize 1 1 1\n"
                                     "OpDecorate %Block Block\n"
                                     "OpMemberDecorate %Block 0 Offset 0\n"
                                     "OpDecorate %data DescriptorSet 0\n"
                                     "OpDecorate %data Binding 0\n"
                                     "%void = OpTypeVoid\n"
                                     "%function = OpTypeFunction %void\n"
                                     "%float = OpTypeFloat 32\n"
                                     "%int = OpTypeInt 32 1\n"
                                     "%zero = OpConstant %int 0\n"
                                     "%Block = OpTypeStruct %float\n"
                                     "%to_block = OpTypePointer StorageBuffer %Block\n"
                                     "%to_float = OpTypePointer StorageBuffer %float\n"
                                     "%to_int = OpTypePointer Function %int\n"
                                     "%data = OpVariable %to_block StorageBuffer\n"
                                     "%null = OpConstantNull %to_float\n"
                                     "%main = OpFunction %void None %function\n"
                                     "%entry = OpLabel\n"
                                     "%local = OpVariable %to_int Function %zero\n"
                                     "%value = OpLoad %float %null\n"
                                     "%place = OpAccessChain %to_float %data %zero\n"
                                     "OpStore %place %value\n"
                                     "OpReturn\n"
                                     "OpFunctionEnd\n"));
    cr_assert_eq(finished.status, 3, "%s%s", finished.out, finished.err);
}
