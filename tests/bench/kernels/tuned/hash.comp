#version 450
// Integer hashing: sixteen rounds of multiply, rotate and xor on a loaded key.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { uint key[]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { uint result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint a = key[lane], b = lane;
    for (uint round = 0u; round < 16u; round++) {
        a = (a ^ (a >> 16)) * 0x7feb352du + b;
        b = ((b << 13) | (b >> 19)) ^ (a * 0x846ca68bu + round);
    }
    result[lane] = a ^ b;
}
