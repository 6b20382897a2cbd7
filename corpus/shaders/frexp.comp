#version 450
// frexp with its exponent written through a swizzle, and ldexp to put the value together again.
layout(local_size_x = 4) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { vec2 x[4]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results {
    vec2 mantissa[4];
    ivec2 exponent[4];
    vec2 rebuilt[4];
};

void main() {
    uint lane = gl_LocalInvocationIndex;
    ivec3 e = ivec3(99);
    vec2 m = frexp(x[lane], e.zx);
    mantissa[lane] = m;
    exponent[lane] = e.zx;
    rebuilt[lane] = ldexp(m, e.zx);
}
