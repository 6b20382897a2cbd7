// What depends on more than one instruction's row of the table: the modes of several widths,
// RelaxedPrecision, OpUndef, device addresses, and which results need confirming.
#include "tests/reference/support.h"

#include <math.h>

Test(environment, an_infinity_survives_narrowing_if_both_widths_keep_it) {
    const Words words =
        compile_body(1, "", "of[0] = float(float16_t(f[0])); of[1] = float(float16_t(f[1]));");
    const Setup setup = {FLOATS(INFINITY, -0.0F)};
    const Words singles = with_float_mode(words, "SignedZeroInfNanPreserve", 32);
    const Run both = run_words(with_float_mode(singles, "SignedZeroInfNanPreserve", 16), &setup);
    expect_exact(output(&both, 0), INFINITY);
    cr_expect(allows(output(&both, 1), -0.0) && !allows(output(&both, 1), 0.0));
    const Run one = run_words(singles, &setup);
    expect_kind(output(&one, 0), ALLOWED_POISON, REASON_SPECIAL);
    cr_expect(allows(output(&one, 1), -0.0) && allows(output(&one, 1), 0.0));
}

Test(environment, a_double_may_be_narrowed_but_a_denormal_operand_need_not_be_flushed) {
    const double input[] = {-33554431.999999996, 1.5, -0x1p-1030};
    const Words words = compile_body(1, "layout(binding = 0) buffer D { double d[]; };",
                                     "of[0] = float(trunc(d[0])); of[1] = float(roundEven(d[1]));"
                                     "of[2] = float(floor(d[2]));");
    const Run run = run_words(with_float_mode(words, "DenormFlushToZero", 64),
                              &(Setup){.input = input, .input_size = sizeof input});
    cr_expect(allows(output(&run, 0), -33554432) && !allows(output(&run, 0), -33554436));
    expect_exact(output(&run, 1), 2);
    cr_expect(allows(output(&run, 2), -1) && allows(output(&run, 2), 0));
}

Test(environment, frexp_of_a_denormal_may_be_that_of_zero) {
    const Run run = RUN("int e; of[0] = frexp(f[0], e); oi[1] = e;", FLOATS(0x1p-140F));
    cr_expect(allows(output(&run, 0), 0) && allows(output(&run, 0), 0.5));
    cr_expect(allows(output(&run, 1), 0) && allows(output(&run, 1), -139));
}

Test(environment, a_half_that_overflows_is_packed_as_infinity_or_the_greatest) {
    const Run run = RUN("ou[0] = packHalf2x16(vec2(f[0], f[1]));", FLOATS(1e10F, 2));
    const Allowed *const first = allowed_at(&run, 0);
    cr_expect(allows(first, INFINITY) && allows(first, 65504) && !allows(first, 65000));
    expect_exact(allowed_at(&run, 2), 2);
}

Test(environment, relaxing_a_pack_leaves_its_upper_fields) {
    const Words words =
        with_decoration(compile_body(1, "", "uint w = packUnorm4x8(vec4(f[0])); ou[0] = w;"),
                        OP_PackUnorm4x8, SpvDecorationRelaxedPrecision);
    const Run run = run_words(words, &(Setup){FLOATS(1)});
    cr_expect(allowed_is_checked(allowed_at(&run, 3)));
}

Test(environment, only_undecorated_inexact_arithmetic_needs_confirming) {
    const Run run = RUN("of[0] = log(f[0]); of[1] = log(exp(f[0]));"
                        "of[2] = atan(f[1], f[0]); of[3] = f[0] / 3.0 * f[0];",
                        FLOATS(2, 0x1p-140F));
    cr_expect_not(output(&run, 0)->flags & ALLOW_REARRANGED);
    cr_expect(output(&run, 1)->flags & ALLOW_REARRANGED);
    cr_expect_not(output(&run, 2)->flags & ALLOW_REARRANGED);
    cr_expect(output(&run, 3)->flags & ALLOW_REARRANGED);
}

// Stores a phi of 7 and an OpUndef, which is chosen by `%condition`.
static Run choose_undef(const char *condition) {
    return run_words(
        test_assemble(arena_printf(
            test_arena(),
            "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
            "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n"
            "OpDecorate %%block Block\n OpMemberDecorate %%block 0 Offset 0\n"
            "OpDecorate %%out DescriptorSet 0\n OpDecorate %%out Binding 1\n"
            "%%void = OpTypeVoid\n %%signature = OpTypeFunction %%void\n %%bool = OpTypeBool\n"
            "%%float = OpTypeFloat 32\n %%uint = OpTypeInt 32 0\n %%block = OpTypeStruct %%uint\n"
            "%%to_block = OpTypePointer StorageBuffer %%block\n"
            "%%to_uint = OpTypePointer StorageBuffer %%uint\n"
            "%%out = OpVariable %%to_block StorageBuffer\n %%undef = OpUndef %%uint\n"
            "%%zero = OpConstant %%uint 0\n %%seven = OpConstant %%uint 7\n"
            "%%one = OpConstant %%float 1\n %%prime = OpConstant %%float 41\n"
            "%%main = OpFunction %%void None %%signature\n %%entry = OpLabel\n"
            "%%ratio = OpFDiv %%float %%prime %%prime\n %%condition = %s\n"
            "OpSelectionMerge %%merge None\n OpBranchConditional %%condition %%then %%merge\n"
            "%%then = OpLabel\n OpBranch %%merge\n %%merge = OpLabel\n"
            "%%value = OpPhi %%uint %%undef %%then %%seven %%entry\n"
            "%%place = OpAccessChain %%to_uint %%out %%zero\n OpStore %%place %%value\n"
            "OpReturn\n OpFunctionEnd\n",
            condition)),
        &(Setup){});
}

Test(environment, a_branch_on_undef_is_undefined_but_maybe_meeting_one_is_not) {
    const Run on_undef = choose_undef("OpIEqual %bool %undef %seven");
    expect_fault(&on_undef, REASON_BRANCH_ON_POISON, true);
    const Run undecided = choose_undef("OpFOrdLessThan %bool %ratio %one");
    expect_no_fault(&undecided);
    expect_kind(output(&undecided, 0), ALLOWED_LOOSE, REASON_UNDECIDED_BRANCH);
}

Test(environment, an_address_is_no_known_integer_but_still_points) {
    const uint64_t input[] = {device_address(INPUT_RESOURCE, 4), UINT64_C(99)};
    const Run run = run_words(
        test_compile(
            STAGE_COMPUTE,
            "#version 450\n#extension GL_EXT_buffer_reference : require\n"
            "#extension GL_ARB_gpu_shader_int64 : require\n"
            "layout(buffer_reference, buffer_reference_align = 4) buffer P { uint x; };"
            "layout(binding = 0) buffer I { P p; }; layout(binding = 1) buffer O { uint o[]; };"
            "void main() { uint64_t a = uint64_t(p); o[0] = uint(a);"
            "if (a != 0) o[1] = P(a + 4).x; }"),
        &(Setup){.input = input, .input_size = sizeof input});
    expect_no_fault(&run);
    cr_expect_eq(output(&run, 0)->kind, ALLOWED_LOOSE);
    expect_exact(output(&run, 1), 99);
}

Test(environment, an_inexact_index_might_be_past_the_end_of_a_buffer) {
    const Run inside = RUN("of[0] = f[int(f[0] / 41.0)];", FLOATS(41, 0));
    expect_no_fault(&inside);
    const Run beyond = RUN("of[0] = f[2 - int(f[0] / 41.0)];", FLOATS(41, 0));
    expect_fault(&beyond, REASON_OUT_OF_BOUNDS, false);
}

Test(environment, a_fast_math_mask_overrides_the_default) {
    const Run run = run_words(
        test_assemble(
            "OpCapability Shader\n OpCapability FloatControls2\n"
            "OpExtension \"SPV_KHR_float_controls2\"\n OpMemoryModel Logical GLSL450\n"
            "OpEntryPoint GLCompute %main \"main\"\n OpExecutionMode %main LocalSize 1 1 1\n"
            "OpExecutionModeId %main FPFastMathDefault %float %none\n"
            "OpDecorate %block Block\n OpMemberDecorate %block 0 Offset 0\n"
            "OpDecorate %out DescriptorSet 0\n OpDecorate %out Binding 1\n"
            "OpDecorate %any_zero FPFastMathMode NSZ\n"
            "OpDecorate %finite FPFastMathMode NotNaN|NotInf\n"
            "%void = OpTypeVoid\n %signature = OpTypeFunction %void\n %float = OpTypeFloat 32\n"
            "%uint = OpTypeInt 32 0\n %vec4 = OpTypeVector %float 4\n %block = OpTypeStruct %vec4\n"
            "%to_block = OpTypePointer StorageBuffer %block\n"
            "%to_vec4 = OpTypePointer StorageBuffer %vec4\n"
            "%out = OpVariable %to_block StorageBuffer\n %none = OpConstant %uint 0\n"
            "%zero = OpConstant %float 0\n %minus = OpConstant %float -1\n"
            "%main = OpFunction %void None %signature\n %entry = OpLabel\n"
            "%signed_zero = OpFMul %float %zero %minus\n %any_zero = OpFMul %float %zero %minus\n"
            "%infinite = OpFDiv %float %minus %zero\n %finite = OpFDiv %float %minus %zero\n"
            "%all = OpCompositeConstruct %vec4 %signed_zero %any_zero %infinite %finite\n"
            "%place = OpAccessChain %to_vec4 %out %none\n OpStore %place %all\n"
            "OpReturn\n OpFunctionEnd\n"),
        &(Setup){});
    cr_expect(allows(output(&run, 0), -0.0) && !allows(output(&run, 0), 0.0));
    cr_expect(allows(output(&run, 1), -0.0) && allows(output(&run, 1), 0.0));
    expect_exact(output(&run, 2), -INFINITY);
    expect_kind(output(&run, 3), ALLOWED_POISON, REASON_SPECIAL);
}
