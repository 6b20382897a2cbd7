// The reference's image instructions, on given texels. Each value is worked out from the formulas
// of Vulkan's "Image Operations" chapter.
#include "tests/corpus/helpers.h"

#include <math.h>

// Texel (x, y) of the first level is 1 + x + 4y; the second level is 100 and 200, the last 300.
#define GRID                                                                                       \
    "\"image\": {\"format\": \"R32_SFLOAT\", \"size\": [4, 2], \"levels\": 3,"                     \
    " \"values\": [1, 2, 3, 4, 5, 6, 7, 8, 100, 200, 300]}"
#define SAMPLER(settings) GRID ", \"sampler\": {" settings "}"
// Each face has 2x2 texels: ten times the face's number, and 0 to 3.
#define CUBE                                                                                       \
    "\"image\": {\"format\": \"R32_SFLOAT\", \"size\": [2, 2], \"values\": [0, 1, 2, 3, 10, 11, "  \
    "12, 13, 20, 21, 22, 23, 30, 31, 32, 33, 40, 41, 42, 43, 50, 51, 52, 53]}"

static Prepared look_up(const char *type, const char *given, const char *expression) {
    const char *source = arena_printf(test_arena(),
                                      GLSL "layout(binding = 0) buffer B { float result; };\n"
                                           "layout(binding = 1) uniform %s t;\n"
                                           "void main() { result = %s; }\n",
                                      type, expression);
    const Case drawn = must_draw(
        "a.comp", source, arena_printf(test_arena(), "{\"t\": {%s}}", given), (DrawOptions){});
    return prepared_of(&drawn);
}

// The set must reach from `low` to `high`, and little further.
static void expect_range(const char *type, const char *given, const char *expression, double low,
                         double high) {
    const Prepared prepared = look_up(type, given, expression);
    cr_assert_eq(prepared.prediction.faults.count, 0, "%s", expression);
    const Binding *binding = step_binding(&prepared.test_case.steps.items[0], 0, 0, 0);
    const Allowed *allowed = &cells_find(&prepared.prediction.cells[binding->resource], 0)->allowed;
    const double margin = 0.02 * fmax(high, 1);
    const double values[] = {low, high, low - margin, high + margin};
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        cr_expect_eq(allowed_contains(allowed, scalar_from_double(SCALAR_F32, values[i])), i < 2,
                     "%s allows %s, asked of %g", expression, allowed_format(test_arena(), allowed),
                     values[i]);
}

static void expect_texel(const char *given, const char *expression, double value) {
    expect_range("sampler2D", given, expression, value, value);
}

Test(images, wrapping) {
    const char *outside = "textureLod(t, vec2(-0.375, 0.25), 0).x"; // texel -2
    expect_texel(SAMPLER("\"address\": \"repeat\""), outside, 3);
    expect_texel(SAMPLER("\"address\": \"mirror\""), outside, 2);
    expect_texel(SAMPLER("\"address\": \"clamp\""), outside, 1);
    expect_texel(SAMPLER("\"address\": \"border\""), outside, 0);
    expect_texel(SAMPLER(""), "textureLodOffset(t, vec2(0.125, 0.25), 0, ivec2(2, 1)).x", 7);
    expect_texel(SAMPLER(""), "textureProjLod(t, vec3(1.25, 1.5, 2), 0).x", 7);
}

Test(images, filtering) {
    expect_texel(SAMPLER("\"filter\": \"linear\""), "textureLod(t, vec2(0.4375, 0.5), 0).x", 4.25);
    expect_texel(SAMPLER("\"mipmap\": \"linear\""), "textureLod(t, vec2(0.8, 0.3), 1.25).x", 225);
    expect_texel(SAMPLER("\"max_lod\": 1"), "textureLod(t, vec2(0.8, 0.3), 2).x", 200);
}

Test(images, what_vulkan_leaves_open_is_a_range) {
    // Just short of an edge between texels, or on a mirrored one; halfway between levels; a scale
    // factor of 2 to 2√2.
    expect_range("sampler2D", SAMPLER(""), "textureLod(t, vec2(0.4999, 0.25), 0).x", 2, 3);
    expect_range("sampler2D", SAMPLER("\"address\": \"mirror\""),
                 "textureLod(t, vec2(-0.5, 0.25), 0).x", 2, 3);
    expect_range("sampler2D", SAMPLER(""), "textureLod(t, vec2(0.8, 0.3), 1.5).x", 200, 300);
    expect_range("sampler2D", SAMPLER("\"mipmap\": \"linear\""),
                 "textureGrad(t, vec2(0.8, 0.3), vec2(0.5, 0), vec2(0)).x", 200, 250);
}

Test(images, gathering_goes_round_from_the_lower_left) {
    expect_texel(SAMPLER(""), "dot(textureGather(t, vec2(0.5)), vec4(1, 10, -10, -1))",
                 6 + 70 - 30 - 2);
}

Test(images, cube_faces) {
    expect_range("samplerCube", CUBE, "textureLod(t, vec3(1, 0.5, -0.5), 0).x", 1, 1);
    expect_range("samplerCube", CUBE, "textureLod(t, vec3(-0.5, -1, -0.5), 0).x", 32, 32);
    expect_range("samplerCube", CUBE, "textureLod(t, vec3(-0.5, -0.5, -1), 0).x", 53, 53);
    // On +z, a quarter of the weight goes over the edge, to the first texel of +x.
    expect_range("samplerCube", CUBE ", \"sampler\": {\"filter\": \"linear\"}",
                 "textureLod(t, vec3(0.75, 0.5, 1), 0).x", 30.75, 30.75);
}

Test(images, depth_comparison) {
    const char *depth =
        "\"image\": {\"format\": \"D32_SFLOAT\", \"size\": [1, 1], \"values\": [0.5]},"
        " \"sampler\": {\"compare\": \"less\"}";
    expect_range("sampler2DShadow", depth, "textureLod(t, vec3(0.5, 0.5, 0.25), 0)", 1, 1);
    expect_range("sampler2DShadow", depth, "textureLod(t, vec3(0.5, 0.5, 0.5), 0)", 0, 0);
}

Test(images, formats_are_decoded) {
    static const struct {
        const char *format, *channel;
        double value;
    } rows[] = {{"R8G8B8A8_UNORM", "g", 128 / 255.0},
                {"B8G8R8A8_UNORM", "b", 188 / 255.0},
                {"R8G8B8A8_SNORM", "g", -1},
                {"R8G8B8A8_SRGB", "r", 0.5029},
                {"R16_UNORM", "a", 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_texel(
            arena_printf(
                test_arena(),
                "\"image\": {\"size\": [1, 1], \"words\": [\"0x80bc\"], \"format\": \"%s\"}",
                rows[i].format),
            arena_printf(test_arena(), "texelFetch(t, ivec2(0), 0).%s", rows[i].channel),
            rows[i].value);
}

Test(images, fetching_and_asking) {
    expect_texel(GRID, "texelFetch(t, ivec2(1, 0), 1).x", 200);
    expect_texel(GRID, "textureSize(t, 1).x * 10 + textureQueryLevels(t)", 23);
    cr_expect_eq(
        look_up("sampler2D", GRID, "texelFetch(t, ivec2(2, 0), 1).x").prediction.faults.count, 1);
}

// At a corner of a cube, lavapipe's three weights add up to 0.99999994.
Test(images, filtering_may_round_a_channel_that_the_format_lacks) {
    expect_range("samplerCube", CUBE ", \"sampler\": {\"filter\": \"linear\"}",
                 "textureLod(t, vec3(-1.75, -1.75, -2), 0).w", 0.99999994, 1);
}
