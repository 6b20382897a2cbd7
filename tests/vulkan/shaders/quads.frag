#version 450
// Interpolated and flat inputs, helper lanes, kills, and the built-ins of a triangle.
struct Pair { vec2 plane; float more[2]; };
layout(location = 0) in Pair pair;
layout(location = 4, component = 1) flat in ivec2 constant;
layout(location = 5) in vec4 unused;
layout(location = 0) out vec4 planes;
layout(location = 2) out ivec4 state;
layout(location = 3, component = 1) out vec3 place;

void main() {
    planes = vec4(pair.plane, pair.more[1], dFdxFine(gl_HelperInvocation ? 1.0 : 0.0));
    state = ivec4(constant, gl_FrontFacing, gl_SampleMaskIn[0]);
    place = gl_FragCoord.xyz;
    if (((constant.x ^ int(gl_FragCoord.x)) & 3) == 0)
        discard;
}
