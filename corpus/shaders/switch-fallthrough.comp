#version 450
// A switch in a loop, with fall-through, a default in the middle and a call with an inout argument.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint ROUNDS = 5u;
layout(push_constant) uniform Settings { uint salt; };
layout(set = 0, binding = 0, std430) writeonly buffer Results { uint result[]; };

bool stir(inout uint value, uint by) {
    value = bitfieldReverse(value) + by;
    return (value & 4u) != 0u;
}

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint value = lane + salt;
    for (uint i = 0u; i < (ROUNDS & 15u); i++) {
        switch ((lane >> i) + i & 7u) {
        case 0u: value += 17u;
        case 3u: value *= 3u; break;
        default: if (stir(value, i)) continue;
        case 5u: value ^= value >> 3; break;
        case 6u: break;
        }
        value++;
    }
    result[lane] = value;
}
