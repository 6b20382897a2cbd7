// What `shdiff run` shows.
#include "tests/reports/helpers.h"

static json_t *outputs_of(const char *name, const char *source, const char *size) {
    const Finished run = SHDIFF("run", test_file(name, source), "--size", size, "--json");
    cr_assert_eq(run.status, 0, "%s%s", run.out, run.err);
    return json_at(parse_json(run.out), "entries/0/outputs");
}

Test(outputs, a_buffer_is_its_leaves_in_order_with_poison_as_null) {
    const char *source =
        "#version 450\n"
        "layout(binding = 2, std140, row_major) buffer B { int i; mat2 m; uint u[2]; };\n"
        "layout(binding = 0) readonly buffer In { uint unused; };\n"
        "void main() { uint never; i = -1; m = mat2(1, 2, 3, 4.5); u[0] = 7u + (unused & 0u); u[1] "
        "= never; }\n";
    cr_expect_str_eq(json_text(outputs_of("a.comp", source, "2x2"), ""),
                     "{\"0:2\":[-1,1.0,2.0,3.0,4.5,7,null]}");
    const Finished text = SHDIFF("run", "a.comp");
    expect_has(text.out, "m[1]  3");
    expect_has(text.out, "u[1]  undefined");
}

Test(outputs, a_stage_output_is_one_list_a_lane) {
    json_t *outputs = outputs_of(
        "a.frag",
        "#version 450\nlayout(location = 1) out ivec2 pixel;\n"
        "void main() { pixel = ivec2(gl_FragCoord); if (pixel == ivec2(0, 1)) discard; }\n",
        "2x2");
    cr_expect_str_eq(json_text(outputs, "pixel"), "[[0,0],[1,0],[null,null],[1,1]]");
    expect_has(SHDIFF("run", "a.frag", "--size", "2x2").out, "(0,1)  discarded");
}

Test(outputs, built_ins_go_by_their_own_names) {
    json_t *outputs = outputs_of(
        "a.vert", "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex); }\n", "2x1");
    cr_expect_str_eq(json_text(outputs, "gl_Position"), "[[0.0,0.0,0.0,0.0],[1.0,1.0,1.0,1.0]]");
}
