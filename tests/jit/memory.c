// Each way that an access is made: rows, quads, gathers, and pointers that step over elements.
#include "tests/jit/run.h"

static uint32_t sevenfold(uint32_t index) {
    return 7 * index;
}

static void expect_sevenfold(const char *declarations, const char *main, uint32_t words_a_lane) {
    const Case kernel = test_kernel(declarations, main, words_a_lane * TEST_LANES);
    test_expect_words(&kernel, sevenfold);
}

Test(memory, vectors_of_each_size_in_order_and_shuffled) {
    for (uint32_t size = 2; size <= 4; size++) {
        const char *declarations =
            arena_printf(test_arena(),
                         "struct Packed { uint parts[%u]; };"
                         "layout(binding = 0) buffer Vectors { Packed vectors[]; };"
                         "Packed made(uint at) { Packed p; for (uint i = 0; i < %u; i++)"
                         "    p.parts[i] = 7 * (%u * at + i); return p; }",
                         size, size, size);
        expect_sevenfold(declarations, "vectors[lane] = made(lane);", size);
        expect_sevenfold(declarations,
                         "uint at = (lane * 37 * one) % 64;"
                         "if (at % 3 == 0) vectors[at] = made(at); else vectors[at] = made(at);"
                         "Packed again = vectors[at]; again.parts[1] += again.parts[0] + 7;"
                         "vectors[at].parts[1] = again.parts[1] / 2;",
                         size);
    }
}

Test(memory, constant_tables_of_each_kind_of_leaf) {
    Text words = {}, pairs = {}, flags = {};
    for (uint32_t i = 0; i < 37; i++) {
        const char *comma = i ? "," : "";
        text_append(test_arena(), &words, "%s%u", comma, i * i);
        text_append(test_arena(), &pairs, "%su64vec2(%uul << 32, %u)", comma, i * i, i);
        text_append(test_arena(), &flags, "%s%s", comma, i % 3 ? "false" : "true");
    }
    const char *declarations = arena_printf(
        test_arena(),
        "const uint squares[] = {%s}; const u64vec2 pairs[] = {%s}; const bool thirds[] = {%s};",
        text_string(&words), text_string(&pairs), text_string(&flags));
    expect_sevenfold(declarations,
                     "uint i = lane % 37; u64vec2 pair = pairs[i];"
                     "bool right = squares[i] == i * i && pair.x >> 32 == i * i && pair.y == i &&"
                     "    pairs[36 * one].y == 36 && thirds[i] == (i % 3 == 0);"
                     "uint changed[] = squares; changed[3] = 7;"
                     "words[lane] = right ? changed[3 * one] * lane : 1;",
                     1);
}

Test(memory, lanes_that_run_backwards) {
    expect_sevenfold("", "words[63 - lane] = 63 - lane; words[63 - lane] *= 7;", 1);
}

Test(memory, workgroup_memory_across_barriers) {
    expect_sevenfold("shared uint passed[64];",
                     "passed[lane] = lane;"
                     "for (uint round = 0; round < 6; round++) {"
                     "    barrier(); uint mine = passed[lane]; barrier();"
                     "    passed[63 - lane] = mine + (round % 2 == 0 ? lane : 63 - lane) * one; }"
                     "barrier(); words[lane] = passed[lane];",
                     1);
}

static uint32_t sum_of_lanes_alike(uint32_t index) {
    return 16 * index + 4 * (15 * 16 / 2);
}

Test(memory, atomics_take_every_lane) {
    const Case kernel = test_kernel("", "atomicAdd(words[lane % 4], lane);", 4);
    test_expect_words(&kernel, sum_of_lanes_alike);
}

static uint32_t only_the_seventh(uint32_t index) {
    return index == 6 ? 3 : 0;
}

Test(memory, a_pointer_steps_by_its_array_stride) {
    const char *text = "OpCapability Shader\n"
                       "OpCapability VariablePointersStorageBuffer\n"
                       "OpMemoryModel Logical GLSL450\n"
                       "OpEntryPoint GLCompute %main \"main\"\n"
                       "OpExecutionMode %main LocalSize 1 1 1\n"
                       "OpDecorate %array ArrayStride 8\n"
                       "OpDecorate %to_word ArrayStride 8\n"
                       "OpDecorate %block Block\n"
                       "OpMemberDecorate %block 0 Offset 0\n"
                       "OpDecorate %buffer DescriptorSet 0\n"
                       "OpDecorate %buffer Binding 0\n"
                       "%void = OpTypeVoid\n"
                       "%function = OpTypeFunction %void\n"
                       "%uint = OpTypeInt 32 0\n"
                       "%zero = OpConstant %uint 0\n"
                       "%three = OpConstant %uint 3\n"
                       "%array = OpTypeRuntimeArray %uint\n"
                       "%block = OpTypeStruct %array\n"
                       "%to_block = OpTypePointer StorageBuffer %block\n"
                       "%to_word = OpTypePointer StorageBuffer %uint\n"
                       "%buffer = OpVariable %to_block StorageBuffer\n"
                       "%main = OpFunction %void None %function\n"
                       "%start = OpLabel\n"
                       "%first = OpAccessChain %to_word %buffer %zero %zero\n"
                       "%later = OpPtrAccessChain %to_word %first %three\n"
                       "OpStore %later %three\n"
                       "OpReturn\n"
                       "OpFunctionEnd\n";
    const Case kernel = test_dispatch(test_assemble(text), 8);
    test_expect_words(&kernel, only_the_seventh);
}
