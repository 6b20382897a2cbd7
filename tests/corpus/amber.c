// Scripts whose expectations hold or do not, as the program judges them, and those it refuses.
#include "tests/corpus/helpers.h"

#define COUNTER                                                                                    \
    "#!amber\nSHADER compute count GLSL\n" GLSL                                                    \
    "layout(binding = 0) buffer B { int n; float x; };\nvoid main() { n++; x += 0.5; }\nEND\n"     \
    "STRUCT pair\n int32 n\n float x\nEND\n"                                                       \
    "BUFFER b DATA_TYPE pair DATA -2 0.25 END\n"                                                   \
    "PIPELINE compute p\n ATTACH count\n BIND BUFFER b AS storage \\\n DESCRIPTOR_SET 0 BINDING "  \
    "0\nEND\n"

#define PAINTER                                                                                    \
    "#!amber\nSHADER vertex v PASSTHROUGH\nSHADER fragment f GLSL\n" GLSL                          \
    "layout(location = 0) out vec4 c;\n"                                                           \
    "void main() { if (gl_FragCoord.y < 1) discard; c = vec4(1, 0.2, 0, 1); }\nEND\n"              \
    "BUFFER frame FORMAT B8G8R8A8_UNORM\n"                                                         \
    "PIPELINE graphics p\n ATTACH v\n ATTACH f\n FRAMEBUFFER_SIZE 9 6\n"                           \
    " BIND BUFFER frame AS color LOCATION 0\nEND\nCLEAR_COLOR p 0 0 255 255\nCLEAR p\n"

static void expect_status(const char *script, int status) {
    const Finished finished = SHDIFF(test_file("a.amber", script), "-b", "ref");
    cr_expect_eq(finished.status, status, "%s%s\n%s", finished.out, finished.err, script);
}

Test(amber, each_expectation_is_of_its_own_moment) {
    expect_status(COUNTER "RUN p 1 1 1\nEXPECT b IDX 0 EQ -1 0.75\nREPEAT 3\nRUN p 1 1 "
                          "1\nEND\nEXPECT b IDX 0 EQ 2 2.25\n",
                  0);
    expect_status(COUNTER "RUN p 1 1 1\nEXPECT b IDX 0 EQ 0\nRUN p 1 1 1\n", 1);
}

Test(amber, comparisons) {
    static const struct {
        const char *comparison;
        int status;
    } rows[] = {{"LT 0 0.8", 0},
                {"LT -1", 1},
                {"LE -1 0.75", 0},
                {"GT -2 0.5", 0},
                {"GT -2 0.75", 1},
                {"GE -1", 0},
                {"GE 5", 1},
                {"NE 1 1", 0},
                {"NE -1", 1},
                {"TOLERANCE 0.1 EQ -1 0.8", 0},
                {"TOLERANCE 1% EQ -1 0.8", 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect_status(arena_printf(test_arena(), "%sRUN p 1 1 1\nEXPECT b IDX 0 %s\n", COUNTER,
                                   rows[i].comparison),
                      rows[i].status);
}

Test(amber, copies_and_equal_buffers) {
    expect_status(COUNTER "BUFFER c DATA_TYPE pair SIZE 1 FILL 0\nRUN p 1 1 1\nCOPY b TO c\nEXPECT "
                          "b EQ_BUFFER c\nRUN p 1 1 1\n",
                  0);
    expect_status(
        COUNTER
        "BUFFER c DATA_TYPE pair SIZE 1 FILL 0\nCOPY b TO c\nRUN p 1 1 1\nEXPECT b EQ_BUFFER c\n",
        1);
}

Test(amber, a_rectangle_over_a_clear) {
    expect_status(PAINTER "RUN p DRAW_RECT POS 3 0 SIZE 6 5\n"
                          "EXPECT frame IDX 3 1 SIZE 6 4 EQ_RGBA 255 51 0 255\n"
                          "EXPECT frame IDX 0 0 SIZE 3 6 EQ_RGB 0 0 255\n"
                          "EXPECT frame IDX 0 0 SIZE 9 1 EQ_RGB 0 0 255\n"
                          "EXPECT frame IDX 0 5 SIZE 9 1 EQ_RGB 0 0 255\n",
                  0);
    expect_status(
        PAINTER "RUN p DRAW_RECT POS 3 0 SIZE 6 5\nEXPECT frame IDX 2 1 SIZE 7 4 EQ_RGB 255 51 0\n",
        1);
}

Test(amber, vkscript_with_varyings) {
    expect_status(
        "[require]\nfbsize 4 2\nframebuffer R32G32B32A32_SFLOAT\n"
        "[vertex shader]\n" GLSL
        "layout(location = 0) in vec2 at;\nlayout(location = 1) in float x;\n"
        "layout(location = 0) out float v;\nvoid main() { gl_Position = vec4(at, 0, 1); v = x; }\n"
        "[fragment shader]\n" GLSL
        "layout(location = 0) in float v;\nlayout(location = 0) out vec4 c;\n"
        "layout(push_constant) uniform P { float k; };\nvoid main() { c = vec4(v, k, 0, 1); }\n"
        "[vertex data]\n0/R32G32_SFLOAT 1/R32_SFLOAT\n-1 -1 0\n1 -1 8\n-1 1 0\n1 1 8\n"
        "[test]\nuniform float 0 0.5\ndraw arrays TRIANGLE_STRIP 0 4\nprobe rgba (2, 1) (5, 0.5, "
        "0, 1)\n",
        0);
}

Test(amber, vkscript_buffers) {
    const char *script =
        "[compute shader]\n" GLSL "layout(set = 1, binding = 2) buffer B { vec3 v[2]; };\n"
        "void main() { v[1] += v[0]; }\n[test]\nssbo 1:2 subdata vec3 0 1 2 3 10 20 30\ncompute 1 "
        "1 1\n"
        "ssbo 1:2 subdata vec3 0 5 5 5\ncompute 1 1 1\ntolerance 1%\nprobe ssbo vec3 1:2 16 ~= 16 "
        "27 ";
    expect_status(arena_printf(test_arena(), "%s38.1\n", script), 0);
    expect_status(arena_printf(test_arena(), "%s39\n", script), 1);
}

Test(amber, what_is_missing_is_named) {
    must_refuse("a", bytes_of("#!amber\nPIPELINE graphics p\nBLEND\nEND\nEND\n"), ERROR_UNSUPPORTED,
                "line 3: BLEND");
    must_refuse("a", bytes_of("#!amber\nSHADER geometry g GLSL\nEND\n"), ERROR_UNSUPPORTED,
                "SHADER geometry");
    must_refuse("a", bytes_of(COUNTER "EXPECT b RMSE_BUFFER b TOLERANCE 1\n"), ERROR_UNSUPPORTED,
                "RMSE_BUFFER");
    must_refuse(
        "a",
        bytes_of(
            PAINTER
            "RUN p DRAW_ARRAY AS LINE_LIST COUNT 0\nEXPECT frame IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0\n"),
        ERROR_UNSUPPORTED, "LINE_LIST");
    must_refuse("a", bytes_of(COUNTER "REPEAT 1000000\nRUN p 1 1 1\nEND\n"), ERROR_UNSUPPORTED,
                "steps");
    must_refuse("a", bytes_of("#!amber\nBUFFER b DATA_TYPE double SIZE 2000000000 FILL 0\n"),
                ERROR_UNSUPPORTED, "bytes");
    must_refuse("a", bytes_of("[test]\nblendEnable true\n"), ERROR_UNSUPPORTED, "blendEnable");
}

Test(amber, mistakes_are_named) {
    must_refuse("a", bytes_of(COUNTER "RUN q 1 1 1\n"), ERROR_INPUT, "no pipeline is named q");
    must_refuse("a", bytes_of(COUNTER "EXPECT b IDX 8 EQ 1\n"), ERROR_INPUT, "past the end");
    must_refuse("a", bytes_of("#!amber\nSHADER compute c GLSL\n"), ERROR_INPUT, "END is missing");
}

Test(amber, a_vertex_shader_that_computes) {
    const char *script =
        "#!amber\nSHADER vertex v GLSL\n" GLSL
        "layout(location = 0) in vec4 at;\nlayout(location = 0) flat out int shade;\n"
        "layout(binding = 0) buffer B { float scale; int seen[4]; };\n"
        "void main() { gl_Position = vec4(at.xy * scale, 0, 1); shade = 3 * 17;\n"
        "  seen[gl_VertexIndex] = int(at.x + 2 * at.y); }\nEND\n"
        "SHADER compute halve GLSL\n" GLSL
        "layout(binding = 0) buffer B { float scale; };\nvoid main() { scale = 0.5; }\nEND\n"
        "SHADER fragment f GLSL\n" GLSL
        "layout(location = 0) flat in int shade;\nlayout(location = 0) out uvec4 c;\n"
        "void main() { c = uvec4(shade, 0, 0, 0) / 51; }\nEND\n"
        "BUFFER b DATA_TYPE int32 SIZE 5 FILL 0\nBUFFER frame FORMAT R8G8B8A8_UINT\n"
        "PIPELINE compute c\n ATTACH halve\n BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING "
        "0\nEND\n"
        "PIPELINE graphics p\n ATTACH v\n ATTACH f\n FRAMEBUFFER_SIZE 8 8\n"
        " BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\n"
        " BIND BUFFER frame AS color LOCATION 0\nEND\n"
        "CLEAR p\nRUN c 1 1 1\nRUN p DRAW_RECT POS 0 0 SIZE 8 8\nEXPECT b IDX 4 EQ 1 -3 3 -1\n"
        "EXPECT frame IDX 0 0 SIZE 8 2 EQ_RGB 0 0 0\nEXPECT frame IDX 2 2 SIZE 4 ";
    expect_status(arena_printf(test_arena(), "%s4 EQ_RGB 255 0 0\n", script), 0);
    expect_status(arena_printf(test_arena(), "%s5 EQ_RGB 255 0 0\n", script), 1);
}

Test(amber, halves_are_rounded_towards_zero) {
    expect_status("#!amber\nBUFFER b DATA_TYPE float16 DATA 2051 END\nEXPECT b IDX 0 EQ 2050\n", 0);
}

// The two halves meet on a diagonal through pixel centres, and each pixel is shaded once.
Test(amber, triangles_share_their_edge) {
    expect_status(
        "[require]\nfbsize 5 5\n[vertex shader]\n" GLSL
        "layout(location = 0) in vec3 at;\nlayout(location = 0) flat out float red;\n"
        "void main() { gl_Position = vec4(at.xy, 0, 1); red = at.z; }\n[fragment shader]\n" GLSL
        "layout(location = 0) flat in float red;\nlayout(location = 0) out vec4 c;\n"
        "layout(binding = 0) buffer B { uint shaded[2]; };\n"
        "void main() { c = vec4(red, 1, 0, 1); atomicAdd(shaded[int(red)], 1); }\n"
        "[vertex data]\n0/R32G32B32_SFLOAT\n-1 -1 0\n1 -1 1\n-1 1 1\n1 1 1\n"
        "[test]\nssbo 0 subdata uint 0 0 0\ndraw arrays TRIANGLE_STRIP 0 4\n"
        "probe ssbo uint 0 0 == 10 15\nprobe rect rgb (0, 0, 2, 2) (0, 1, 0)\n"
        "probe rect rgb (2, 2, 3, 3) (1, 1, 0)\n",
        0);
}

Test(amber, instances_have_their_own_data) {
    expect_status(
        "#!amber\nSHADER vertex v GLSL\n" GLSL
        "layout(location = 0) in int weight;\nlayout(binding = 0) buffer B { int seen[4]; };\n"
        "void main() { seen[gl_InstanceIndex] = weight; }\nEND\n"
        "BUFFER weights DATA_TYPE int32 DATA 5 6 7 8 END\nBUFFER b DATA_TYPE int32 SIZE 4 FILL 0\n"
        "PIPELINE graphics p\n ATTACH v\n VERTEX_DATA weights LOCATION 0 RATE instance\n"
        " BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n"
        "RUN p DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 3 START_INSTANCE 1 INSTANCE_COUNT 2\n"
        "EXPECT b IDX 0 EQ 0 6 7 0\n",
        0);
}
