#version 450
// A divergent loop: the length of a Collatz sequence, which differs wildly between lanes.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { uint result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint n = (lane & 0xffffu) + 1u, steps = 0u;
    while (n != 1u && steps < 128u) {
        if ((n & 1u) == 0u) n >>= 1;
        else n = 3u * n + 1u;
        steps++;
    }
    result[lane] = steps;
}
