#version 450
// Ray marching towards a sphere and a rounded box. The step count is fixed and the hit is latched
// by min, so that no branch rests on an inexact comparison and the result can be checked.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { vec2 result[]; };

float scene(vec3 p) {
    float sphere = length(p - vec3(-0.5, 0.0, 3.0)) - 1.0;
    vec3 q = abs(p - vec3(1.0, 0.25, 4.0)) - vec3(0.5);
    return min(sphere, length(max(q, 0.0625)) - 0.125);
}

void main() {
    uint lane = gl_GlobalInvocationID.x;
    vec2 pixel = vec2(lane & 127u, (lane >> 7) & 127u) * (1.0 / 128.0) - 0.5;
    vec3 direction = normalize(vec3(pixel, 1.0));
    float travelled = 0.0, nearest = 100.0;
    for (int i = 0; i < 12; i++) {
        float gap = scene(direction * travelled);
        nearest = min(nearest, gap);
        travelled = min(travelled + 0.25 * gap, 8.0);
    }
    result[lane] = vec2(travelled, nearest);
}
