#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// Half-precision arithmetic: eight steps of a contracting polynomial on four channels.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { vec4 result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    f16vec4 x = f16vec4(vec4((uvec4(lane) >> uvec4(0, 2, 4, 6)) & 255u) * (1.0 / 256.0));
    f16vec4 y = x;
    for (int i = 0; i < 8; i++) y = min(y * 0.25hf + x.yzwx * 0.5hf, 0.875hf) + 0.0625hf;
    result[lane] = vec4(y);
}
