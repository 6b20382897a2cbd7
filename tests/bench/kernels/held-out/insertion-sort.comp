#version 450
// The median of twelve numbers, by insertion sort in a local array.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { uint result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint sorted[12];
    uint state = lane;
    for (int count = 0; count < 12; count++) {
        state = (state ^ (state >> 15)) * 0x2c1b3c6du + 12345u;
        int at = count;
        while (at > 0 && sorted[at - 1] > state) {
            sorted[at] = sorted[at - 1];
            at--;
        }
        sorted[at] = state;
    }
    result[lane] = sorted[6];
}
