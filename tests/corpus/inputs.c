// Inputs: given ones land where they should, and drawn ones are safe, varied and can be written
// out.
#include "core/record.h"
#include "tests/corpus/helpers.h"

#include <math.h>

static const char blocks[] =
    GLSL "layout(constant_id = 3) const float gain = 2;\n"
         "layout(binding = 0, std140, row_major) uniform U { float a[2]; mat2 m; int n; } u;\n"
         "layout(binding = 1) buffer B { uint count; vec2 items[]; };\n"
         "void main() { items[count] = u.m * vec2(u.a[1], u.n) * gain; }\n";

static const char varyings[] =
    GLSL "layout(location = 0) in vec2 uv;\nlayout(location = 1) flat in int id;\n"
         "layout(location = 0) out vec4 c;\nvoid main() { c = vec4(dFdx(uv), id, 0); }\n";

static const char everything[] = GLSL
    "#extension GL_EXT_buffer_reference : require\n#extension GL_EXT_nonuniform_qualifier : "
    "require\n"
    "layout(constant_id = 0) const int k = 1;\n"
    "layout(buffer_reference) buffer Node;\nlayout(buffer_reference) buffer Node { Node next; "
    "float value; };\n"
    "layout(push_constant) uniform P { Node head; };\n"
    "layout(binding = 0) uniform sampler2DArray pages[20];\nlayout(binding = 1) uniform "
    "samplerCubeShadow shadow;\n"
    "layout(binding = 2) buffer B { float data[]; } buffers[];\n"
    "layout(location = 0) in vec3 at;\nlayout(location = 0, component = 3) in float w;\n"
    "layout(location = 0) out vec4 c;\n"
    "void main() { c = texture(pages[k], at) + texture(shadow, vec4(at, w)) + head.next.value\n"
    "    + buffers[2].data[9] + gl_FragCoord.z; }\n";

Test(inputs, lists_follow_the_layout) {
    const Case drawn = must_draw("a.comp", blocks,
                                 "{\"a\": [1, 2.5], \"u.m\": [[1, 2], [3, 4]], \"n\": -7,"
                                 " \"items\": [\"inf\", \"0x3f800000\"], \"gain\": 0.5}",
                                 (DrawOptions){});
    const Resource *u = resource_named(&drawn, "0:0"), *b = resource_named(&drawn, "0:1");
    cr_expect(float_at(u, 16) == 2.5 && float_at(u, 36) == 3 && float_at(u, 48) == 2);
    cr_expect_eq(word_at(u, 64), (uint32_t)-7);
    cr_expect(isinf(float_at(b, 8)) && float_at(b, 12) == 1 && float_at(b, 16) == 0);
    cr_expect_geq(b->data.size, 8 + 1024 * 8);
    cr_expect_eq(drawn.shaders.items[0].specialisations.items[0].bits, 0x3f000000);
}

Test(inputs, raw_memory_is_followed_by_zeros) {
    test_file("in.bin", "ABCD");
    const Case drawn = must_draw(
        "a.comp", blocks, "{\"0:0\": {\"file\": \"in.bin\"}, \"B\": {\"words\": [\"0x10\", 7]}}",
        (DrawOptions){});
    cr_expect(word_at(resource_named(&drawn, "0:0"), 0) == 0x44434241 &&
              word_at(resource_named(&drawn, "0:0"), 16) == 0);
    cr_expect(word_at(resource_named(&drawn, "0:1"), 0) == 16 &&
              word_at(resource_named(&drawn, "0:1"), 4000) == 0);
}

Test(inputs, mistakes_are_named) {
    must_not_draw("a.comp", blocks, "{\"a\": [1, 2, 3]}", "3 values");
    must_not_draw("a.comp", blocks, "{\"n\": 1.5}", "i32");
    must_not_draw("a.comp", blocks, "{\"n\": \"1,5\"}", "not a number");
    must_not_draw("a.comp", blocks, "{\"n\": {\"word\": [1]}}", "no field \"word\"");
    must_not_draw("a.comp", blocks, "{\"n\": 1,\n \"n\": 2}", "in.json:2");
    must_not_draw("a.frag", varyings, "{\"id\": [1, 2, 3, 4]}", "be equal");
    must_not_draw("a.frag", varyings, "{\"uv\": [0, 0, 1, 0, 0, 1, 5, 5]}", "plane");
    must_not_draw("a.frag", everything, "{\"shadow\": {\"image\": {\"size\": [4, 2]}}}", "square");
}

Test(inputs, unmatched_keys_are_listed) {
    Error error;
    Strings options = {};
    LIST_PUSH(test_arena(), &options, "3=1");
    LIST_PUSH(test_arena(), &options, "n=1");
    const GivenInputs *given = inputs_read(
        test_arena(), test_file("in.json", "{\"count\": 1, \"cuont\": 1}"), &options, &error);
    const Strings keys =
        inputs_unmatched(test_arena(), given,
                         &(Cases){&must_load("a.comp", bytes_of(blocks)).items[0].test_case, 1, 1});
    cr_assert_eq(keys.count, 2);
    cr_expect(strcmp(keys.items[0], "cuont") == 0 && strcmp(keys.items[1], "n") == 0);
}

Test(inputs, what_is_given_stays_in_every_draw) {
    for (uint32_t attempt = 0; attempt < 8; attempt++) {
        const Case drawn = must_draw("a.comp", blocks, "{\"count\": 99999}",
                                     (DrawOptions){.attempt = attempt, .tameness = attempt / 2});
        cr_expect_eq(word_at(resource_named(&drawn, "0:1"), 0), 99999);
    }
}

Test(inputs, quads_are_planes_and_rectangles) {
    uint32_t helpers = 0;
    for (uint32_t attempt = 0; attempt < 4; attempt++) {
        const Case drawn =
            must_draw("a.frag", varyings, nullptr, (DrawOptions){.attempt = attempt});
        const Resource *records = resource_named(&drawn, "inputs");
        const uint32_t stride = records->lane_stride;
        for (uint32_t at = 0; at < 64 * stride; at += 4 * stride) {
            const uint32_t uv = at + RECORD_LOCATIONS, id = uv + RECORD_LOCATION_BYTES;
            cr_expect_eq(float_at(records, uv) + float_at(records, uv + 3 * stride),
                         float_at(records, uv + stride) + float_at(records, uv + 2 * stride));
            cr_expect_eq(word_at(records, id), word_at(records, id + 3 * stride));
            cr_expect_eq(word_at(records, at) * word_at(records, at + 3 * stride),
                         word_at(records, at + stride) * word_at(records, at + 2 * stride));
            helpers += !word_at(records, at);
        }
        cr_expect(attempt > 0 || helpers == 0);
    }
    cr_expect_gt(helpers, 0);
}

Test(inputs, edge_values_appear) {
    const Case drawn = must_draw(
        "a.comp", GLSL "layout(binding = 0) buffer B { float x[]; };\nvoid main() { x[0] *= 2; }\n",
        nullptr, (DrawOptions){.groups = {1024}});
    uint32_t classes = 0;
    for (uint32_t i = 0; i < 1024; i++)
        classes |= 1U << fpclassify((float)float_at(resource_named(&drawn, "0:0"), 4 * i));
    cr_expect_eq(__builtin_popcount(classes), 5);
}

Test(inputs, even_the_wildest_draws_keep_in_bounds_and_end) {
    const char *source = GLSL
        "layout(local_size_x = 8, local_size_y = 8) in;\n"
        "layout(binding = 0) uniform U { int width, lights, step, pick, parts; vec4 table[6]; };\n"
        "layout(binding = 1) buffer B { vec4 pixels[]; };\n"
        "vec4 look(int i) { return table[i]; }\n"
        "void main() { vec4 sum = look(pick + 1);\n"
        "  for (int i = 0; i < lights; i += step) sum += table[i] * (100 / parts);\n"
        "  pixels[gl_GlobalInvocationID.y * width + gl_GlobalInvocationID.x] = sum; }\n";
    for (uint32_t attempt = 0; attempt < 16; attempt++) {
        const Case drawn = must_draw("a.comp", source, nullptr,
                                     (DrawOptions){.attempt = attempt, .tameness = attempt / 4});
        const Prepared prepared = prepared_of(&drawn);
        cr_expect_eq(prepared.prediction.faults.count, 0, "attempt %u: %s", attempt,
                     prepared.prediction.faults.count
                         ? reason_text(prepared.prediction.faults.items[0].reason)
                         : "");
    }
}

Test(inputs, the_second_draw_meets_the_constants) {
    const Case drawn =
        must_draw("a.comp",
                  GLSL "layout(binding = 0) buffer B { vec2 v; int mode; int hit; };\n"
                       "void main() { if (v == vec2(1.25, -7) && mode == 12345) hit = 1; }\n",
                  nullptr, (DrawOptions){.attempt = 1});
    const Resource *buffer = resource_named(&drawn, "0:0");
    cr_expect(float_at(buffer, 0) == 1.25 && float_at(buffer, 4) == -7 &&
              word_at(buffer, 8) == 12345);
}

Test(inputs, extents) {
    const char *corners = GLSL "const vec2 at[3] = {vec2(0), vec2(1), vec2(2)};\nvoid main() { "
                               "gl_Position = at[gl_VertexIndex].xyxy; }\n";
    cr_expect_eq(must_draw("a.vert", corners, nullptr, (DrawOptions){}).steps.items[0].extent[0],
                 3);
    const Case odd = must_draw("a.frag", varyings, nullptr, (DrawOptions){.size = {3, 1}});
    const Resource *records = resource_named(&odd, "inputs");
    uint32_t covered = 0;
    for (uint32_t lane = 0; lane < 8; lane++)
        covered |= word_at(records, lane * records->lane_stride) << lane;
    cr_expect(odd.steps.items[0].extent[0] == 4 && covered == 0x13);
}

Test(inputs, images_and_samplers_can_be_given) {
    // A PNG file of one red and one half-transparent blue pixel.
    static const uint8_t picture[] = {
        137, 80,  78,  71,  13,  10,  26,  10, 0,   0,   0,   13,  73, 72,  68,  82, 0,   0,
        0,   2,   0,   0,   0,   1,   8,   6,  0,   0,   0,   244, 34, 127, 138, 0,  0,   0,
        14,  73,  68,  65,  84,  120, 156, 99, 248, 207, 192, 0,   66, 13,  0,   15, 122, 3,
        126, 119, 233, 127, 151, 0,   0,   0,  0,   73,  69,  78,  68, 174, 66,  96, 130};
    Error error;
    cr_assert(file_write(path_join(test_arena(), test_folder(), "a.png"), picture, sizeof picture,
                         &error));
    const Case drawn = must_draw("a.frag", everything,
                                 "{\"pages[1]\": {\"image\": {\"file\": \"a.png\"}, \"sampler\": "
                                 "{\"filter\": \"linear\", \"address\": \"clamp\"}}}",
                                 (DrawOptions){});
    const Resource *image = resource_named(&drawn, "0:0[1]");
    cr_expect(image->image.width == 2 && image->image.format == VK_FORMAT_R8G8B8A8_UNORM);
    cr_expect(word_at(image, 0) == 0xff0000ff && word_at(image, 4) == 0x80ff0000);
    cr_expect_eq(resource_named(&drawn, "0:0[1] sampler")->sampler.min_filter, VK_FILTER_LINEAR);
    cr_expect_eq(resource_named(&drawn, "0:1")->image.format, VK_FORMAT_D32_SFLOAT);
}

Test(inputs, what_is_written_rebuilds_the_case) {
    const Case first = must_draw("a.frag", everything, nullptr,
                                 (DrawOptions){.seed = 5, .attempt = 3, .size = {6, 4}});
    const Case again = must_draw("a.frag", everything, inputs_write(test_arena(), &first),
                                 (DrawOptions){.seed = 6, .attempt = 1});
    const Prepared before = prepared_of(&first), after = prepared_of(&again);
    const Step *old = &first.steps.items[0], *new = &again.steps.items[0];
    cr_expect_eq(before.prediction.faults.count, 0);

    cr_assert_eq(old->bindings.count, new->bindings.count);
    cr_expect(memcmp(old->extent, new->extent, sizeof old->extent) == 0 &&
              old->depth == new->depth);
    cr_expect_arr_eq(first.resources.items[old->inputs].data.data,
                     again.resources.items[new->inputs].data.data,
                     first.resources.items[old->inputs].data.size);
    cr_expect_arr_eq(before.prediction.memory[old->outputs].data,
                     after.prediction.memory[new->outputs].data,
                     first.resources.items[old->outputs].data.size);
}

Test(inputs, a_pass_list_is_kept_and_holds_nothing_but_passes) {
    const Case drawn =
        must_draw("a.comp", blocks, "{\"@passes\": \"--loop-fission=2 -O\"}", (DrawOptions){});
    const Case again =
        must_draw("a.comp", blocks, inputs_write(test_arena(), &drawn), (DrawOptions){});
    cr_expect_str_eq(again.passes, "--loop-fission=2 -O");
    must_not_draw("a.comp", blocks, "{\"@passes\": \"--ccp -o kept.spv\"}", "flags of spirv-opt");
}
