#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
// Wrapping, shifts, division and sign extension in 8, 16 and 64 bits.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { uvec2 bits[]; };
struct Result { int64_t wide; i16vec2 halves; u8vec4 bytes; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { Result result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uvec2 x = bits[lane];
    uint8_t small = uint8_t(x.x);
    int16_t medium = int16_t(x.y);
    int64_t wide = int64_t(pack64(x));
    result[lane].bytes = u8vec4(small * small, small >> (lane & 7u), -small,
                                uint8_t(x.y) / (small | uint8_t(1)));
    result[lane].halves = i16vec2(medium >> (lane & 15u), int16_t(int8_t(small)) * medium);
    result[lane].wide = (wide >> (lane & 63u)) * int64_t(medium) + wide / 1000003l;
}
