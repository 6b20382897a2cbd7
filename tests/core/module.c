#include "core/random.h"
#include "tests/support/support.h"

static const Variable *variable_named(const Case *test_case, const char *name) {
    const EntryPoint *const entry = test_case->shaders.items[0].entry_point;
    for (uint32_t i = 0; i < entry->variables.count; i++)
        if (strcmp(entry->variables.items[i]->name, name) == 0)
            return entry->variables.items[i];
    cr_assert_fail("no variable %s", name);
    abort();
}

static const char *offsets_of(const Variable *variable, uint32_t memory_size) {
    const Leaves leaves = layout_leaves(test_arena(), variable->layout, memory_size);
    Text text = {};
    for (uint32_t i = 0; i < leaves.count; i++)
        text_append(test_arena(), &text, "%s%u", i ? " " : "",
                    variable->record_offset + leaves.items[i].offset);
    return text_string(&text);
}

static const char blocks[] =
    "#version 450\n"
    "layout(local_size_x_id = 1) in;\n"
    "layout(constant_id = 0) const int n = 2;\n"
    "layout(binding = 0, std140) uniform U { float a; layout(row_major) mat2x3 m; } u;\n"
    "layout(binding = 1, std430) buffer B { uint count; vec3 v[]; } b;\n"
    "layout(binding = 2) buffer Unused { uint x; };\n"
    "float scratch[n * 3 + 1];\n"
    "void main() { scratch[b.count] = u.a; b.v[0] = u.m[1] * scratch[0]; }\n";

Test(module, blocks_lie_as_decorated) {
    const Case test_case = test_case_of(test_compile(STAGE_COMPUTE, blocks));
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "u"), 64), "0 16 32 48 20 36 52");
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "b"), 44), "0 16 20 24 32 36 40");
    cr_expect_eq(test_case.shaders.items[0].entry_point->variables.count, 3);
}

Test(module, a_byte_is_a_named_leaf_or_padding) {
    const Case test_case = test_case_of(test_compile(STAGE_COMPUTE, blocks));
    Leaf leaf;
    Text path = {};
    cr_assert(layout_find(test_arena(), variable_named(&test_case, "u")->layout, 37, &leaf, &path));
    cr_expect_str_eq(text_string(&path), ".m[1].y");
    cr_expect_eq(leaf.offset, 36);
    cr_expect(layout_find(test_arena(), variable_named(&test_case, "b")->layout, 16 * 9 + 8, &leaf,
                          nullptr));
    cr_expect_not(
        layout_find(test_arena(), variable_named(&test_case, "b")->layout, 28, &leaf, nullptr));
}

Test(module, specialisation_sets_sizes) {
    Case test_case = test_case_of(test_compile(STAGE_COMPUTE, blocks));
    cr_expect_eq(variable_named(&test_case, "scratch")->type->count, 7);
    Shader *const shader = &test_case.shaders.items[0];
    LIST_PUSH(test_arena(), &shader->specialisations, (Specialisation){0, 5});
    LIST_PUSH(test_arena(), &shader->specialisations, (Specialisation){1, 24});
    Error error;
    cr_assert(shader_parse(test_arena(), shader, &error), "%s", error.message);
    cr_expect_eq(variable_named(&test_case, "scratch")->type->count, 16);
    cr_expect_eq(shader->entry_point->local_size[0], 24);
}

Test(module, stage_variables_lie_by_location) {
    const Case test_case = test_case_of(test_compile(
        STAGE_VERTEX, "#version 450\n"
                      "layout(location = 1, component = 2) in vec2 pair;\n"
                      "layout(location = 2) in dvec3 wide[2];\n"
                      "layout(location = 0) out mat2 m;\n"
                      "void main() { m = mat2(pair, wide[1].xz); gl_Position = vec4(1); }\n"));
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "pair"), 0), "136 140");
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "wide"), 0), "144 152 160 176 184 192");
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "m"), 0), "112 116 128 132");
    cr_expect_str_eq(offsets_of(variable_named(&test_case, "gl_PerVertex"), 0),
                     "16 20 24 28 4 32 64");
    cr_expect_eq(test_case.shaders.items[0].entry_point->input_record_size, 208);
}

static const char *refusal_of(const char *glsl) {
    Case test_case;
    Error error;
    cr_assert_not(case_from_words(test_arena(), test_compile(STAGE_COMPUTE, glsl), nullptr,
                                  &test_case, &error));
    cr_expect_eq(error.kind, ERROR_UNSUPPORTED);
    return arena_strdup(test_arena(), error.message);
}

Test(module, a_call_tree_that_doubles_is_refused) {
    Text glsl = {};
    text_append(test_arena(), &glsl, "#version 450\nint x; void f0() { x++; }\n");
    for (int i = 1; i < 60; i++)
        text_append(test_arena(), &glsl, "void f%d() { f%d(); f%d(); }\n", i, i - 1, i - 1);
    text_append(test_arena(), &glsl, "void main() { f59(); }\n");
    cr_expect_not_null(strstr(refusal_of(text_string(&glsl)), "with its calls inlined"));
}

Test(module, a_huge_variable_is_refused) {
    cr_expect_not_null(strstr(refusal_of("#version 450\nvec4 a[60000][60000];\n"
                                         "void main() { a[1][2].x = 1.0; }\n"),
                              "larger than the limit"));
}

// The sanitizers are the other half of this test.
Test(module, damaged_words_are_parsed_or_refused) {
    const Words sound = test_compile(STAGE_COMPUTE, blocks);
    Random random = {1};
    uint32_t refused = 0;
    Arena *const arena = arena_create();
    for (int round = 0; round < 20000; round++, arena_reset(arena)) {
        uint32_t *const words = arena_copy(arena, sound.data, sound.count * sizeof(uint32_t));
        words[5 + random_below(&random, sound.count - 5)] = random_chance(&random, 1, 4)
                                                                ? (uint32_t)random_next(&random)
                                                                : random_below(&random, 60);
        Error error = {};
        if (module_parse(arena, (Words){words, sound.count}, nullptr, &error))
            continue;
        refused++;
        if (!error.message[0])
            cr_assert_fail("no message in round %d", round);
    }
    arena_destroy(arena);
    cr_expect_gt(refused, 5000);
}
