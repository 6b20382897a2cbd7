#version 450
// Shading with four lights: normalisation, dot products, a specular power and gamma.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) uniform Lights { vec4 position[4]; vec4 colour[4]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { vec4 result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    vec3 point = vec3(vec2(lane & 127u, (lane >> 7) & 127u) * (1.0 / 128.0), 0.0);
    vec3 normal = normalize(vec3(point.xy * 0.5, 1.0));
    vec3 total = vec3(0.03125);
    for (int i = 0; i < 4; i++) {
        vec3 to_light = position[i].xyz - point;
        vec3 direction = normalize(to_light);
        float facing = max(dot(normal, normalize(direction + vec3(0.0, 0.0, 1.0))), 0.0625);
        float light = max(dot(normal, direction), 0.0) + pow(facing, colour[i].w);
        total += colour[i].rgb * light / dot(to_light, to_light);
    }
    result[lane] = vec4(pow(total, vec3(1.0 / 2.2)), 1.0);
}
