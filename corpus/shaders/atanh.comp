#version 450
// atanh across (-1, 1), near its poles and near zero, where drivers differ most and legally.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { vec3 result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    float across = (float(lane & 63u) - 31.5) * 0.03125;
    float near_pole = 1.0 - ldexp(1.0, -1 - int(lane & 7u));
    float near_zero = ldexp(-1.0, -1 - int(lane & 15u));
    result[lane] = atanh(vec3(across, near_pole, near_zero));
}
