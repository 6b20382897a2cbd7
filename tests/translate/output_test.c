// What a translator is given, and what its output is held to beyond the linked validator.
#include "core/repeats.h"
#include "tests/support/support.h"

static bool repeats(const char *decorations, Error *error) {
    const Words words = test_assemble(arena_printf(
        test_arena(),
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %%main \"main\"\n"
        "OpExecutionMode %%main LocalSize 1 1 1 OpMemberDecorate %%pair 0 RelaxedPrecision %s\n"
        "%%void = OpTypeVoid %%signature = OpTypeFunction %%void %%float = OpTypeFloat 32\n"
        "%%pair = OpTypeStruct %%float %%float %%main = OpFunction %%void None %%signature\n"
        "%%entry = OpLabel OpReturn OpFunctionEnd",
        decorations));
    // A validator that has the rule would refuse the repeat, so member 1 becomes 0 afterwards.
    uint32_t *data = arena_copy(test_arena(), words.data, words.count * sizeof *data);
    const Module *module = module_parse(test_arena(), (Words){data, words.count}, nullptr, error);
    cr_expect(module_repeats_no_decoration(test_arena(), module, error));
    for (uint32_t i = 0; i < module->first_function; i++)
        if (module->instructions[i].op == OP_MemberDecorate)
            data[module->instructions[i].operands + 1 - data] = 0;
    return !module_repeats_no_decoration(test_arena(), module, error);
}

Test(output, may_not_have_one_decoration_twice) {
    Error error;
    cr_expect_not(repeats("OpMemberDecorate %pair 1 Offset 4", &error));
    cr_assert(repeats("OpMemberDecorate %pair 1 RelaxedPrecision", &error));
    cr_expect(error.kind == ERROR_INVALID && strstr(error.message, "0 RelaxedPrecision"));
}

Test(input, has_the_given_values_as_defaults_for_a_tool_that_freezes_them) {
    const char *path = test_file("a.comp", "#version 450\n"
                                           "layout(constant_id = 0) const int a = 1;\n"
                                           "layout(constant_id = 1) const bool b = false;\n"
                                           "layout(constant_id = 2) const double c = 1;\n"
                                           "layout(binding = 0) buffer B { int x; double y; };\n"
                                           "void main() { x = b ? a : 7; y = c; }\n");
    const char *const tools[] = {"spirv-opt --freeze-spec-const -O",
                                 "spirv-opt --freeze-spec-const {in} -o {out}"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const Finished finished =
            SHDIFF(path, "--via", tools[i], "--spec", "a=-5", "--spec", "b=1", "--spec", "c=0.1");
        cr_expect_eq(finished.status, 0, "%s%s", finished.out, finished.err);
    }
}
