#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
// atanh in half precision, on a vector and on a scalar that is widened afterwards.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results {
    f16vec2 narrow[64];
    float widened[64];
};

void main() {
    uint lane = gl_LocalInvocationIndex;
    float16_t x = float16_t((float(lane) - 31.5) * 0.03125);
    narrow[lane] = atanh(f16vec2(x, -0.5hf * x));
    widened[lane] = float(atanh(x));
}
