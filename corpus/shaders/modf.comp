#version 450
// modf with its whole part written to an array element that each lane picks for itself.
layout(local_size_x = 8) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { float x[8]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results {
    float fraction[8];
    vec2 wholes[8];
};

void main() {
    uint lane = gl_LocalInvocationIndex;
    float whole[2] = float[](99.0, 99.0);
    fraction[lane] = modf(x[lane], whole[lane & 1u]);
    wholes[lane] = vec2(whole[0], whole[1]);
}
