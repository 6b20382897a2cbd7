// Drawn inputs must show up a wrong compiler, also where a shader hides its results well.
#include "tests/corpus/helpers.h"

#define BUFFERS                                                                                    \
    GLSL "layout(binding = 0) uniform U { vec4 given; mat2 turn; uvec4 words; };\n"                \
         "layout(binding = 1) buffer B { uint keys[64]; float results[64]; };\n"                   \
         "layout(local_size_x = 64) in;\n#define LANE gl_LocalInvocationIndex\n"

// `edit` is a command of sed, on the module's text.
static void expect_caught(const char *source, const char *edit) {
    const char *translator =
        test_file("wrong.sh", arena_printf(test_arena(),
                                           "spirv-dis \"$1\" | sed '%s' |"
                                           " spirv-as --target-env spv1.3 - -o \"$2\"\n",
                                           edit));
    const Finished finished = SHDIFF(test_file("a.comp", source), "--timeout", "100s", "--via",
                                     arena_printf(test_arena(), "sh %s {in} {out}", translator));
    cr_expect(finished.status == 1 && strstr(finished.out, "MISMATCH"), "%s%s", finished.out,
              finished.err);
}

static void expect_agreement(const char *name, const char *source, const char *words) {
    const Finished finished = SHDIFF(test_file(name, source), "-b", "ref");
    cr_expect(finished.status == 0 && strstr(finished.out, words), "%s%s", finished.out,
              finished.err);
}

Test(strength, a_result_that_is_only_compared) {
    expect_caught(BUFFERS "void main() { if (cos(given.x) == 7) results[LANE] = 1; keys[LANE]++; }",
                  "s/ Cos / Sin /");
}

Test(strength, an_index_that_the_shader_guards_takes_any_value) {
    expect_caught(BUFFERS "void main() { uint key = keys[LANE]; keys[LANE] = key >> 20;\n"
                          "  if (key < 4) results[LANE] = given[key]; }",
                  "s/OpShiftRightLogical/OpShiftRightArithmetic/");
}

Test(strength, constants_are_met_component_by_component) {
    expect_agreement("a.comp",
                     BUFFERS
                     "void main() { if (abs(given.wzy * 4 + 1) == vec3(3, 9, 41))\n"
                     "  if (turn[0] == vec2(5, 6)) if (turn[1] == vec2(7, 8)) keys[LANE] = 1; }",
                     "7 of 7 blocks");
}

Test(strength, words_that_hold_floats_are_drawn_as_floats) {
    const Case drawn =
        must_draw("a.comp", BUFFERS "void main() { results[LANE] = uintBitsToFloat(words.yx).x; }",
                  nullptr, (DrawOptions){.tameness = TAME_VERY});
    const double value = float_at(resource_named(&drawn, "0:0"), 52);
    cr_expect(value > 0.01 && value < 1, "%g", value);
}

Test(strength, a_linked_list_ends) {
    expect_agreement("a.comp",
                     BUFFERS "void main() { float sum = 0;\n"
                             "  for (uint at = keys[LANE]; at != ~0u; at = keys[at]) sum++;\n"
                             "  results[LANE] = sum; }",
                     "6 of 6 blocks");
}

Test(strength, lanes_that_always_race_run_alone) {
    expect_agreement("a.frag",
                     GLSL "layout(binding = 0) buffer B { float last; };\n"
                          "void main() { last = gl_FragCoord.x; }",
                     "1 of 1 block");
}

Test(strength, what_a_shader_without_outputs_stores_is_probed) {
    expect_agreement("a.comp", GLSL "int n = 3;\nvoid main() { n *= 2; }", "values checked");
}

Test(strength, a_pixel_that_fetches_its_neighbours_lies_inside) {
    expect_agreement("a.frag",
                     GLSL
                     "layout(binding = 0) uniform sampler2D t;\nlayout(location = 0) out vec4 c;\n"
                     "void main() { c = texelFetch(t, ivec2(gl_FragCoord) - 1, 0); }",
                     "1 of 1 block");
}
