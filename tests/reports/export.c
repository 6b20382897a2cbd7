// Exported folders, made from findings against a compiler that subtracts where it should add. With
// Google's `amber` and a Vulkan driver installed, their own commands are run too.
#include "core/process.h"
#include "reports/text.h"
#include "tests/reports/helpers.h"

// In a folder whose name needs quoting.
static const char *faulty_compiler(const char *script) {
    need_program("spirv-dis");
    const char *path = test_file("it's a/compiler.sh", script);
    return arena_printf(test_arena(), "sh %s {in} {out}", text_shell_word(test_arena(), path));
}

static void export_mismatch(const char *name, const char *source) {
    const char *via =
        faulty_compiler("spirv-dis \"$1\" | sed 's/OpFMul/OpFAdd/; s/OpBitwiseXor/OpIAdd/' | "
                        "spirv-as --target-env spv1.3 -o \"$2\" -\n");
    const Finished found = SHDIFF(test_file(name, source), "--via", via, "--db", "a.db");
    cr_assert_eq(found.status, 1, "%s%s", found.out, found.err);
    const Finished exported = SHDIFF("export", "1", "--original", "--db", "a.db", "-o", "bug");
    cr_assert_eq(exported.status, 0, "%s", exported.err);
}

// The lines of the README's first or second block of shell.
static Strings readme_commands(uint32_t block) {
    const char *start = read_back("bug/README.md");
    for (uint32_t i = 0; i <= block; i++) {
        start = strstr(start, "```sh\n");
        cr_assert_not_null(start);
        start += strlen("```sh\n");
    }
    return text_split_lines(
        test_arena(), arena_strndup(test_arena(), start, (size_t)(strstr(start, "```") - start)));
}

// Each ends as its comment says.
static void run_readme_commands(void) {
    const Strings lines = readme_commands(0);
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (strstr(line, "amber -d") && !process_find(test_arena(), "amber"))
            continue;
        const Finished run = shell("bug", line);
        const bool fails =
            strstr(line, "# fails") || strstr(line, "# invalid") || strstr(line, "# refuses");
        cr_expect_eq(run.status != 0, fails, "%s\n%s", line, run.out);
        if (strstr(line, "translated.amber"))
            expect_has(run.out, "Verifier failed");
    }
    const Finished again = shell("bug", readme_commands(1).items[0]);
    cr_expect_eq(again.status, 1, "%s", again.out);
}

// By shdiff's own reading of the script, which needs no driver.
static void expect_script_tells_them_apart(void) {
    const Finished sound = shell("bug", "shdiff case.amber");
    cr_expect_eq(sound.status, 0, "%s", sound.out);
    const Finished faulty = shell("bug", "shdiff translated.amber");
    cr_expect_eq(faulty.status, 1, "%s", faulty.out);
}

Test(export, a_compute_shader_with_every_kind_of_buffer) {
    export_mismatch(
        "a.comp",
        "#version 450\nlayout(local_size_x = 4) in;\n"
        "layout(constant_id = 3) const uint BLEND = 5u;\n"
        "layout(push_constant) uniform P { uint pushed; };\n"
        "layout(set = 1, binding = 2) uniform U { uint given; };\n"
        "layout(binding = 0) buffer B { uint END[4]; float f; };\n"
        "void main() { END[gl_LocalInvocationIndex] = (given | 3u) ^ (pushed | BLEND | 1u); }\n");
    run_readme_commands();
    expect_script_tells_them_apart();
    const char *readme = read_back("bug/README.md");
    expect_has(readme, "# sh: wrong value");
    expect_has(readme, "| allowed | got |");
    expect_has(readme, "defines the result exactly");
    expect_has(read_back("bug/case.spvasm"), "; Version: 1.3");
    expect_has(read_back("bug/case.comp"), "#version 450");
}

Test(export, a_float_range_around_zero) {
    export_mismatch(
        "a.comp",
        "#version 450\nlayout(binding = 0) buffer B { float f; };\n"
        "void main() { precise float r = sin(float(gl_LocalInvocationIndex) * 2.0); f = r; }\n");
    run_readme_commands();
    expect_script_tells_them_apart();
}

Test(export, a_fragment_shader_with_no_inputs_is_a_rectangle) {
    export_mismatch("a.frag", "#version 450\nlayout(location = 0) out vec4 color;\n"
                              "void main() { if (gl_FragCoord.x < 1.0) discard; color = "
                              "gl_FragCoord.xyxy * gl_FragCoord.yxyy; }\n");
    expect_has(read_back("bug/case.amber"), "DRAW_RECT");
    run_readme_commands();
    expect_script_tells_them_apart();
}

Test(export, a_fragment_shader_with_inputs_gets_a_primitive_for_each_quad) {
    export_mismatch("a.frag",
                    "#version 450\nlayout(location = 0) flat in uint key;\n"
                    "layout(location = 1) in vec2 uv;\n"
                    "layout(location = 0) out vec2 same; layout(location = 2) out uvec2 mixed;\n"
                    "void main() { same = uv; mixed = uvec2(gl_FrontFacing, key ^ 0x555u); }\n");
    expect_has(read_back("bug/case.amber"), "DRAW_ARRAY AS TRIANGLE_LIST");
    run_readme_commands();
}

Test(export, a_vertex_shader_stores_its_outputs) {
    export_mismatch(
        "a.vert", "#version 450\nlayout(location = 1) in uvec2 key;\n"
                  "layout(location = 0) out uint mixed;\n"
                  "void main() { mixed = key.y ^ 0x555u; gl_Position = vec4(gl_VertexIndex); }\n");
    expect_has(read_back("bug/README.md"), "stores its outputs to a buffer");
    run_readme_commands();
}

Test(export, images_are_filled_and_compared) {
    test_file("a.json", "{\"picture\": {\"image\": {\"levels\": 1}},"
                        " \"volume\": {\"image\": {\"levels\": 1}}}");
    export_mismatch(
        "a.comp",
        "#version 450\nlayout(binding = 0) uniform usampler2D picture;\n"
        "layout(binding = 1) uniform texture3D volume; layout(binding = 2) uniform sampler how;\n"
        "layout(binding = 3) uniform usamplerBuffer row;\n"
        "layout(binding = 4, r32ui) uniform uimage2D result;\n"
        "layout(binding = 5, rgba8) uniform image2D copy;\n"
        "void main() {\n"
        "  uvec4 texel = texelFetch(picture, ivec2(1), 0) + texelFetch(row, 2);\n"
        "  imageStore(result, ivec2(1, 0), (texel | 1u) ^ 0x555u);\n"
        "  imageStore(copy, ivec2(0, 1), textureLod(sampler3D(volume, how), vec3(0.3), 0.0));\n"
        "}\n");
    expect_has(read_back("bug/case.amber"), "AS combined_image_sampler");
    expect_has(read_back("bug/case.amber"), "AS storage_image");
    run_readme_commands();
    expect_script_tells_them_apart();
}

Test(export, what_amber_cannot_say_is_named) {
    export_mismatch("a.comp",
                    "#version 450\nlayout(binding = 0) uniform usampler2DArray layers;\n"
                    "layout(binding = 1) buffer B { uint n; };\n"
                    "void main() { n = (texelFetch(layers, ivec3(0), 0).x | 1u) ^ 0x555u; }\n");
    expect_has(read_back("bug/README.md"), "There is no Amber script");
    run_readme_commands();
}

Test(export, values_that_depend_on_the_subgroup_size_require_it) {
    export_mismatch("a.comp", "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n"
                              "layout(binding = 0) buffer B { uint n; };\n"
                              "void main() { n = gl_SubgroupSize ^ 0xffu; }\n");
    expect_has(read_back("bug/case.amber"), "REQUIRED_SIZE ");
    expect_has(read_back("bug/README.md"), "- Subgroup size: ");
}

Test(export, a_refusal_keeps_its_log_as_text) {
    test_file("said", "error: " HOSTILE "\n```\n# heading\n");
    const char *via =
        faulty_compiler(arena_printf(test_arena(), "cat %s/said; exit 1\n", test_folder()));
    cr_assert_eq(
        SHDIFF(test_source_path("corpus/shaders/modf.comp"), "--via", via, "--db", "a.db").status,
        1);
    cr_assert_eq(SHDIFF("export", "1", "--db", "a.db", "-o", "bug").status, 0);
    run_readme_commands();
    expect_has(read_back("bug/compiler.log"), HOSTILE);
    const char *readme = read_back("bug/README.md");
    expect_has(readme, "````text\nerror: ");
    expect_lacks(arena_strndup(test_arena(), readme, (size_t)(strstr(readme, "````text") - readme)),
                 "<script");
}

Test(export, replaces_an_export_but_no_other_readme) {
    cr_assert_eq(
        test_run("synthetic_store", (const char *const[]){"shdiff.db", "2", nullptr}).status, 0);
    cr_expect_eq(SHDIFF("export", "1", "-o", "bug").status, 0);
    cr_expect_eq(SHDIFF("export", "2", "-o", "bug").status, 0);
    cr_expect(!file_exists(path_join(test_arena(), test_folder(), "bug/translated.amber")));
    test_file("README.md", "mine");
    cr_expect_eq(SHDIFF("export", "1", "-o", ".").status, 2);
    cr_expect_str_eq(read_back("README.md"), "mine");
    cr_expect_eq(SHDIFF("export", "3", "-o", "bug").status, 2);
}
