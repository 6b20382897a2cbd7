#version 450
// A dynamically indexed local array: a histogram of sixteen bins in each lane.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { uint result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint bins[16];
    for (uint i = 0u; i < 16u; i++) bins[i] = i;
    uint state = lane * 747796405u + 1u;
    for (uint i = 0u; i < 32u; i++) {
        state = state * 1664525u + 1013904223u;
        bins[state >> 28] += state & 255u;
    }
    uint sum = 0u;
    for (uint i = 0u; i < 16u; i++) sum = sum * 33u + bins[i];
    result[lane] = sum;
}
