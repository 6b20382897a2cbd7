#version 450
// A small virtual machine: each lane runs its own program through a switch, with calls.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { uint result[]; };

uint rotate(uint value, uint by) { return (value << (by & 31u)) | (value >> (-by & 31u)); }

void exchange(inout uint a, inout uint b) {
    uint kept = a;
    a = b + 1u;
    b = kept;
}

bool settle(inout uint a, uint b) {
    if (a < b) return false;
    a -= b >> 1;
    return true;
}

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint program = lane * 2654435761u, a = lane, b = 0x1234567u;
    for (uint step = 0u; step < 24u; step++) {
        program = program * 22695477u + 1u;
        switch (program >> 29) {
        case 0u: a += b; break;
        case 1u: a = rotate(a, b); break;
        case 2u: exchange(a, b); break;
        case 3u: b ^= a >> 3;
        case 4u: b *= 5u; break;
        case 5u: if (settle(a, b)) continue; b++; break;
        default: a = max(a, b) - step;
        }
    }
    result[lane] = a ^ b;
}
