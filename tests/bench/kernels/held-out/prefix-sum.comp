#version 450
// An inclusive scan over a workgroup of 128, with two barriers a step.
layout(local_size_x = 128) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { uint value[]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { uint result[]; };
shared uint sums[128];

void main() {
    uint local = gl_LocalInvocationIndex;
    uint sum = value[gl_GlobalInvocationID.x];
    for (uint reach = 1u; reach < 128u; reach *= 2u) {
        sums[local] = sum;
        barrier();
        if (local >= reach) sum += sums[local - reach];
        barrier();
    }
    result[gl_GlobalInvocationID.x] = sum;
}
