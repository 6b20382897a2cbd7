#version 450
// Four octaves of value noise: hashing, conversions, floor, fract and mix.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { float result[]; };

float corner(ivec2 cell) {
    uint h = uint(cell.x) * 374761393u + uint(cell.y) * 668265263u;
    return float(((h ^ (h >> 13)) * 1274126177u) >> 16) * (1.0 / 65536.0);
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 f = fract(p), t = f * f * (3.0 - 2.0 * f);
    return mix(mix(corner(cell), corner(cell + ivec2(1, 0)), t.x),
               mix(corner(cell + ivec2(0, 1)), corner(cell + 1), t.x), t.y);
}

void main() {
    uint lane = gl_GlobalInvocationID.x;
    vec2 p = (vec2(lane & 255u, lane >> 8) + 0.5) * (1.0 / 32.0);
    float sum = 0.0, weight = 0.5;
    for (int octave = 0; octave < 4; octave++, p *= 2.0, weight *= 0.5) sum += weight * noise(p);
    result[lane] = sum;
}
