// A few seeded rounds of what tests/fuzz/ does at length.
#include "tests/corpus/helpers.h"
#include "tests/fuzz/exercise.h"

enum { ROUNDS = 300 };

// A number becomes an awkward one, a piece is cut out, or a byte changes.
static Bytes mutate_text(Random *random, const char *text) {
    static const char *const numbers[] = {"0",     "1",          "7",          "-1",
                                          "65536", "2147483647", "4294967296", "1e99"};
    const size_t length = strlen(text);
    size_t start = random_below(random, (uint32_t)length), end = start + 1;
    const char *insert = arena_printf(test_arena(), "%c", 1 + random_below(random, 126));
    if (random_chance(random, 2, 3)) {
        start += strcspn(text + start, "0123456789");
        end = start + strspn(text + start, "0123456789");
        insert = numbers[random_below(random, COUNT_OF(numbers))];
    } else if (random_chance(random, 1, 2)) {
        end += random_below(random, 24);
        insert = "";
    }
    return bytes_of(
        arena_printf(test_arena(), "%.*s%s%s", (int)start, text, insert, text + MIN(end, length)));
}

// Some must run and some must be refused, or the rounds would show little.
static void expect_both(uint32_t ran) {
    cr_expect(ran > ROUNDS / 20 && ran < ROUNDS, "%u of %d ran", ran, ROUNDS);
}

Test(bad_input, modules) {
    const Words words = test_compile(
        STAGE_FRAGMENT, GLSL "layout(binding = 0) buffer B { int n; mat3 m[]; };\nlayout(binding = "
                             "1) uniform sampler2D s;\n"
                             "layout(location = 0) in vec2 uv;\nlayout(location = 0) out vec3 c;\n"
                             "void main() { float a[4]; for (int i = 0; i < n; i++) a[i] = "
                             "texture(s, uv * i).x; c = m[n][1] * a[0]; }\n");
    Random random = random_seeded(1, 0);
    uint32_t ran = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t *copy = arena_copy(test_arena(), words.data, 4 * words.count);
        mutate_module(&random, copy, words.count);
        ran += exercise_file("a.spv", (Bytes){(uint8_t *)copy, 4 * words.count});
    }
    expect_both(ran);
}

Test(bad_input, inputs_files) {
    const char *json =
        "{\"count\": 3, \"uv\": [0.5, 1], \"id\": 2, \"@extent\": [4, 2], \"@covered\": [1, 1, 0, "
        "0],"
        " \"data[1]\": {\"words\": [1, 2], \"size\": 256}, \"data[0]\": {\"same\": \"data[1]\"},"
        " \"push\": {\"words\": [], \"addresses\": [{\"at\": 16, \"to\": \"memory:a\", \"offset\": "
        "4}]},"
        " \"memory:a\": {\"words\": [0, 5]}, \"albedo\": {\"image\": {\"size\": [4, 2], "
        "\"levels\": 2, \"values\": [1, 2]},"
        " \"sampler\": {\"filter\": \"linear\", \"max_lod\": 1}}, \"shadow\": {\"image\": "
        "{\"size\": [2, 2], \"layers\": 6}}}";
    Random random = random_seeded(2, 0);
    uint32_t ran = 0;
    cr_assert(exercise_inputs(bytes_of(json)));
    for (uint32_t round = 0; round < ROUNDS; round++)
        ran += exercise_inputs(mutate_text(&random, json));
    expect_both(ran);
}

Test(bad_input, scripts) {
    const char *script =
        "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n" GLSL
        "layout(binding = 0) uniform sampler2D s; layout(location = 0) out vec4 c; void main() { c "
        "= texture(s, vec2(1)); }\nEND\n"
        "IMAGE i FORMAT R8G8_UNORM DIM_2D WIDTH 2 HEIGHT 2 MIP_LEVELS 1 FILL 9\nSAMPLER s MAX_LOD "
        "2\n"
        "BUFFER at DATA_TYPE vec2<float> DATA -1 -1 3 -1 -1 3 END\nBUFFER n DATA_TYPE uint16 SIZE "
        "3 SERIES_FROM 0 INC_BY 1\n"
        "BUFFER frame FORMAT R8G8B8A8_UNORM\nPIPELINE graphics p\nATTACH v\nATTACH "
        "f\nFRAMEBUFFER_SIZE 4 4\n"
        "VIEWPORT 0 0 SIZE 4 3\nVERTEX_DATA at LOCATION 0 OFFSET 0 STRIDE 8\nINDEX_DATA n\nBIND "
        "BUFFER frame AS color LOCATION 0\n"
        "BIND BUFFER i AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 0 BINDING 0\nEND\nCLEAR "
        "p\n"
        "RUN p DRAW_ARRAY AS TRIANGLE_FAN INDEXED START_IDX 0 COUNT 3\nEXPECT frame IDX 1 1 SIZE 2 "
        "2 EQ_RGB 9 9 0\n"
        "REPEAT 2\nRUN p DRAW_GRID POS 0 0 SIZE 4 4 CELLS 2 2\nEND\nEXPECT n IDX 2 GE 1 2\n";
    Random random = random_seeded(3, 0);
    uint32_t ran = 0;
    cr_assert(exercise_file("a.amber", bytes_of(script)));
    for (uint32_t round = 0; round < ROUNDS; round++)
        ran += exercise_file("a.amber", mutate_text(&random, script));
    expect_both(ran);
}

Test(bad_input, known_failures) {
    const char *text = "# Reported.\nmismatch seed 17\ncrash    shaders/blur 2.frag on jit\n"
                       "v1 mismatch on vulkan:llvmpipe | - | SMod.32\n";
    Random random = random_seeded(4, 0);
    uint32_t ran = 0;
    for (uint32_t round = 0; round < ROUNDS; round++)
        ran += exercise_known(mutate_text(&random, text));
    expect_both(ran);
}
