#version 450
// Elementary functions, each inside the domain where Vulkan bounds its error.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { vec4 result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    float x = float((lane & 1023u) + 1u) * (1.0 / 2048.0);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        float t = x + 0.125 * float(i);
        sum += vec4(sin(t) + cos(t) + 2.0, exp(t) + log(t + 2.0), pow(t + 1.0, 2.2),
                    atan(t) + inversesqrt(t));
    }
    result[lane] = sum;
}
