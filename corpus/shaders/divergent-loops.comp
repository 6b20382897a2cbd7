#version 450
// Nested loops that each lane leaves at its own time: by break, continue, return and the condition.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { uint key[]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { uvec2 result[]; };

uint search(uint k, out uint rounds) {
    uint sum = 0u;
    for (rounds = 0u; rounds < (k & 7u) + 1u; rounds++) {
        uint inner = 0u;
        do {
            inner++;
            if (((k >> (inner + 3u)) & 1u) == 0u) continue;
            sum = sum * 31u + inner;
            if ((sum & 63u) == 33u) return ~sum;
            if ((sum & 7u) == 2u) break;
        } while (inner < 5u);
        sum ^= inner << rounds;
    }
    return sum;
}

void main() {
    uint lane = gl_GlobalInvocationID.x;
    uint rounds;
    uint found = search(key[lane] ^ lane * 0x9e3779b9u, rounds);
    result[lane] = uvec2(found, rounds);
}
