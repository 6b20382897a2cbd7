#version 450
// The pack and unpack functions, whose words are compared field by field.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results {
    uvec4 packed_words[64];
    vec4 unpacked[64];
};

void main() {
    uint lane = gl_LocalInvocationIndex;
    float x = (float(lane) - 24.0) * 0.03125;
    vec4 v = vec4(x, -x, 0.25 * x, 0.5);
    packed_words[lane] = uvec4(packUnorm4x8(v), packSnorm4x8(v), packSnorm2x16(v.xz),
                               packHalf2x16(v.yz));
    unpacked[lane] = vec4(unpackUnorm4x8(lane * 0x04030201u).xw, unpackHalf2x16(0x3c00c000u + lane));
}
