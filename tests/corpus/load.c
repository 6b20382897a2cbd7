// Files as they come, and one clear message for those that cannot run.
#include "core/spirv_tools.h"
#include "core/text_file.h"
#include "tests/corpus/helpers.h"

#define HEAD "OpCapability Shader\n"
#define MODEL "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
#define ENTRY(name)                                                                                \
    "OpEntryPoint GLCompute %main \"" name "\"\nOpExecutionMode %main LocalSize 1 1 1\n"
#define TYPES                                                                                      \
    "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%float = OpTypeFloat 32\n"                    \
    "%uint = OpTypeInt 32 0\n%one = OpConstant %float 1\n%zero = OpConstant %uint 0\n"
#define BODY(code)                                                                                 \
    "%main = OpFunction %void None %fn\n%start = OpLabel\n" code "OpReturn\nOpFunctionEnd\n"
#define MODULE(name)                                                                               \
    HEAD MODEL ENTRY(name)                                                                         \
    TYPES BODY("%res = OpFAdd %float %one %one\n")

static Shader first_shader(const char *name, Bytes bytes) {
    return must_load(name, bytes).items[0].test_case.shaders.items[0];
}

static Bytes binary_of(Words words) {
    return (Bytes){arena_copy(test_arena(), words.data, 4 * words.count), 4 * words.count};
}

static const char *text_of(Words words) {
    Error error;
    return spirv_disassemble(test_arena(), words, &error);
}

Test(load, text_without_a_header_gets_the_lowest_version) {
    cr_expect_eq(first_shader("a", bytes_of(MODULE("main"))).module->version, SPIRV_VERSION(1, 0));
    const char *copies =
        HEAD MODEL ENTRY("main") TYPES "%a = OpTypeStruct %float\n%b = OpTypeStruct %float\n"
                                       "%x = OpUndef %a\n" BODY("%y = OpCopyLogical %b %x\n");
    cr_expect_eq(first_shader("a", bytes_of(copies)).module->version, SPIRV_VERSION(1, 4));
    cr_expect_eq(
        first_shader("a", bytes_of("; SPIR-V\n; Version: 1.5\n" MODULE("main"))).module->version,
        SPIRV_VERSION(1, 5));
}

Test(load, ids_keep_the_names_of_the_text) {
    cr_expect(strstr(text_of(first_shader("a", bytes_of(MODULE("main"))).words), "%res = OpFAdd"));
}

Test(load, a_file_of_several_modules) {
    const char *text = ";\n; a\n;\n; SPIR-V\n" MODULE("a") ";\n; b\n;\n; SPIR-V\n" MODULE("b");
    LoadedList loaded = must_load("a", bytes_of(text));
    cr_assert_eq(loaded.count, 2);
    cr_expect_str_eq(loaded.items[1].test_case.shaders.items[0].entry, "b");
    Error error;
    cr_assert(load_bytes(test_arena(), "a", bytes_of(text), &(LoadOptions){.entry = "b"}, &loaded,
                         &error));
    cr_expect_eq(loaded.count, 1);
    cr_assert_not(load_bytes(test_arena(), "a", bytes_of(text), &(LoadOptions){.entry = "c"},
                             &loaded, &error));
    cr_expect(strstr(error.message, "it has a, b"), "%s", error.message);
}

Test(load, warnings_before_a_module) {
    must_load(
        "a",
        bytes_of("a.wgsl:9:9 warning: \"quoted\n  ^^\n\n; SPIR-V\n; Version: 1.3\n" MODULE("a")));
}

Test(load, any_byte_order_mark_and_line_end) {
    const char *plain = "; SPIR-V\n; Version: 1.3\n" MODULE("main");
    const Words words = first_shader("a", bytes_of(plain)).words;
    Text windows = {};
    LIST(uint8_t) wide = {};
    text_append(test_arena(), &windows, "\xef\xbb\xbf");
    LIST_PUSH(test_arena(), &wide, 0xff);
    LIST_PUSH(test_arena(), &wide, 0xfe);
    for (const char *at = plain; *at; at++) {
        text_append(test_arena(), &windows, "%s%c", *at == '\n' ? "\r" : "", *at);
        LIST_PUSH(test_arena(), &wide, (uint8_t)*at);
        LIST_PUSH(test_arena(), &wide, 0);
    }
    const Bytes swapped = binary_of(words);
    for (uint32_t i = 0; i < words.count; i++)
        ((uint32_t *)swapped.data)[i] = __builtin_bswap32(words.data[i]);
    cr_expect(words_equal(first_shader("a", bytes_of(text_string(&windows))).words, words));
    cr_expect(words_equal(first_shader("a", (Bytes){wide.items, wide.count}).words, words));
    cr_expect(words_equal(first_shader("a", swapped).words, words));
}

Test(load, newer_debug_information_blocks_nothing) {
    must_load("a", bytes_of(HEAD MODEL ENTRY("main") "OpSource Futurese 1\n" TYPES BODY("")));
    const Bytes binary =
        binary_of(test_assemble(HEAD MODEL ENTRY("main") "OpSource GLSL 12345\n" TYPES BODY("")));
    uint32_t *version = memmem(binary.data, binary.size, &(uint32_t){12345}, 4);
    version[-1] = 999;
    must_load("a", binary);
}

Test(load, float_controls_2_with_any_library) {
    const char *text =
        HEAD "OpCapability FloatControls2\nOpExtension \"SPV_KHR_float_controls2\"\n" MODEL ENTRY(
            "main") "OpExecutionModeId %main FPFastMathDefault %float %zero\n"
                    "OpDecorate %res FPFastMathMode "
                    "NSZ|AllowContract|AllowReassoc|AllowTransform\n" TYPES BODY(
                        "%res = OpFAdd %float %one %one\n");
    const Shader shader = first_shader("a", bytes_of(text));
    cr_expect_eq(shader.entry_point->fast_math[1], 0);
    const char *again = text_of(shader.words);
    cr_expect(strstr(again, "FPFastMathDefault %float %uint_0\n"), "%s", again);
    cr_expect(strstr(again, "%res FPFastMathMode NSZ|AllowContract|AllowReassoc|AllowTransform\n"),
              "%s", again);
    cr_expect_eq(first_shader("a", bytes_of(again)).words.count, shader.words.count);
}

Test(load, glsl_by_name_or_pragma) {
    const char *source = GLSL "void main() {}\n";
    cr_expect_eq(first_shader("a.comp", bytes_of(source)).stage, STAGE_COMPUTE);
    cr_expect_eq(first_shader("a.frag.glsl", bytes_of(source)).stage, STAGE_FRAGMENT);
    cr_expect_eq(first_shader("sky_vert.glsl", bytes_of(source)).stage, STAGE_VERTEX);
    cr_expect_eq(
        first_shader("-", bytes_of(GLSL "#pragma shader_stage(vertex)\nvoid main() {}\n")).stage,
        STAGE_VERTEX);
    must_refuse("a.glsl", bytes_of(source), ERROR_INPUT, "stage");
    must_refuse("a.geom", bytes_of(source), ERROR_UNSUPPORTED, "geometry");
    must_refuse("a.comp", bytes_of(GLSL "void main() { x = 1; }\n"), ERROR_INVALID, "a.comp:2");
}

Test(load, glsl_with_includes_stands_alone_afterwards) {
    Error error;
    cr_assert(folder_create(path_join(test_arena(), test_folder(), "library"), &error));
    test_file("near.h", "const int near = 3;\r\n");
    test_file("library/far.h", "const int far = SIZE;\n");
    const char *path =
        test_file("a.comp", GLSL "#include \"near.h\"\n#include <far.h>\n"
                                 "layout(local_size_x = near * far) in;\nvoid main() {}\n");
    LoadOptions options = {};
    LIST_PUSH(test_arena(), &options.defines, "SIZE=5");
    LIST_PUSH(test_arena(), &options.include_folders, path_beside(test_arena(), path, "library"));
    LoadedList loaded;
    cr_assert(load_file(test_arena(), path, &options, &loaded, &error), "%s", error.message);
    const Shader *shader = &loaded.items[0].test_case.shaders.items[0];
    cr_expect_eq(shader->entry_point->local_size[0], 15);
    cr_expect_eq(first_shader("b.comp", bytes_of(shader->glsl)).entry_point->local_size[0], 15);
}

Test(load, a_buffer_and_an_image_on_one_binding_are_parted) {
    const Case drawn = must_draw(
        "a.frag",
        GLSL "layout(binding = 0) uniform U { vec2 at; };\n"
             "layout(binding = 0) uniform sampler2D s;\nlayout(location = 0) out vec4 c;\n"
             "void main() { c = texture(s, at); }\n",
        nullptr, (DrawOptions){});
    cr_expect_eq(resource_named(&drawn, "0:0")->kind, RESOURCE_BUFFER);
    cr_expect_eq(resource_named(&drawn, "0:1")->kind, RESOURCE_IMAGE);
}

Test(load, every_truncation_is_refused) {
    const Bytes whole = binary_of(test_assemble(MODULE("main")));
    must_refuse("a", (Bytes){whole.data, 0}, ERROR_INPUT, "empty");
    must_refuse("a", (Bytes){whole.data, 12}, ERROR_INVALID, "truncated");
    must_refuse("a", (Bytes){whole.data, 24}, ERROR_INVALID, "truncated");
    for (size_t size = 4; size < whole.size; size++)
        must_refuse("a", (Bytes){whole.data, size}, ERROR_INVALID, "a: ");
}

Test(load, frexp_through_an_undefined_pointer) {
    const Bytes binary = binary_of(
        test_assemble(HEAD MODEL ENTRY("main") TYPES "%p = OpTypePointer Function %uint\n" BODY(
            "%777 = OpVariable %p Function\n%r = OpExtInst %float %glsl Frexp %one %777\n")));
    ((uint32_t *)binary.data)[binary.size / 4 - 3] = UINT32_MAX;
    must_refuse("a", binary, ERROR_INVALID, "4294967295");
    must_refuse("a",
                bytes_of(HEAD MODEL ENTRY("main")
                             TYPES BODY("%r = OpExtInst %float %glsl Frexp %one %4294967295\n")),
                ERROR_INVALID, "4294967295");
}

Test(load, other_refusals_name_their_cause) {
    const Bytes vast = binary_of(test_assemble(MODULE("main")));
    ((uint32_t *)vast.data)[HEADER_BOUND] = UINT32_MAX;
    must_refuse("a", vast, ERROR_INVALID, "id bound");
    must_refuse("a", bytes_of("SKIP: FAILED\n\nno such thing\n"), ERROR_INVALID, "no such thing");
    must_refuse("a.asm.frag", bytes_of("### Compilation failed:\n\nerror: no main\n"),
                ERROR_INVALID, "no main");
    must_refuse("a", bytes_of(HEAD "OpNonsense\n"), ERROR_INVALID, "line 2");
    must_refuse("a", bytes_of("OpCapability Teleportation\n"), ERROR_UNSUPPORTED,
                "newer SPIRV-Tools");
    must_refuse("a", bytes_of("Dear reader,\n"), ERROR_INPUT, "not a shader");
    must_refuse("a",
                (Bytes){(const uint8_t *)"\x7f"
                                         "ELF\0\0\0",
                        8},
                ERROR_INPUT, "not a shader");
    must_refuse(
        "a",
        bytes_of("OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical32 OpenCL\n"
                 "OpEntryPoint Kernel %main \"main\"\n" TYPES BODY("")),
        ERROR_UNSUPPORTED, "OpenCL");
}

Test(load, a_compiler_that_dies_on_a_file_is_survived) {
    Text deep = {};
    text_append(test_arena(), &deep, GLSL "#define F(x) x\nconst int a = ");
    for (uint32_t i = 0; i < 400000; i++)
        text_append(test_arena(), &deep, "F(");
    const Finished finished = SHDIFF(test_file("deep.comp", text_string(&deep)));
    cr_expect_eq(finished.status, 2, "%s", finished.err);
    cr_expect(strstr(finished.err, "deep.comp"), "%s", finished.err);
}

Test(load, only_a_dead_block_may_continue_a_loop_from_outside) {
    const char *start =
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
        "%void = OpTypeVoid\n%bool = OpTypeBool\n%no = OpConstantFalse %bool\n"
        "%type = OpTypeFunction %void\n%main = OpFunction %void None %type\n"
        "%entry = OpLabel\nOpBranch %loop\n%loop = OpLabel\n"
        "OpLoopMerge %end %next None\nOpBranchConditional %no %next %end\n"
        "%dead = OpLabel\nOpBranch %next\n%next = OpLabel\n"
        "%either = OpPhi %bool %no %loop %no %dead";
    const char *end = "\nOpBranch %loop\n%end = OpLabel\n";
    must_load("a.spvasm",
              bytes_of(arena_printf(test_arena(), "%s%sOpReturn\nOpFunctionEnd\n", start, end)));
    must_refuse("a.spvasm",
                bytes_of(arena_printf(
                    test_arena(), "%s %%no %%end%sOpBranch %%next\nOpFunctionEnd\n", start, end)),
                ERROR_INVALID, "invalid SPIR-V");
}

Test(load, names_are_not_added_where_they_would_be_invalid) {
    must_load(
        "a.spvasm",
        bytes_of("OpCapability Shader\nOpCapability StorageInputOutput16\n"
                 "OpMemoryModel Logical GLSL450\nOpEntryPoint Vertex %main \"main\" %out\n"
                 "OpDecorate %out Location 0\n%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                 "%float = OpTypeFloat 32\n%half = OpTypeFloat 16\n%one = OpConstant %float 1\n"
                 "%pointer = OpTypePointer Output %half\n%out = OpVariable %pointer Output\n"
                 "%main = OpFunction %void None %type\n%entry = OpLabel\n"
                 "%value = OpFConvert %half %one\nOpStore %out %value\nOpReturn\nOpFunctionEnd\n"));
}
