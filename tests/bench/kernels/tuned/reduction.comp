#version 450
// A workgroup reduction in shared memory, with a barrier after each halving.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) readonly buffer Inputs { uint value[]; };
layout(set = 0, binding = 1, std430) writeonly buffer Results { uint result[]; };
shared uint partial[64];

void main() {
    uint local = gl_LocalInvocationIndex;
    partial[local] = value[gl_GlobalInvocationID.x];
    barrier();
    for (uint width = 32u; width > 0u; width >>= 1) {
        if (local < width) partial[local] += partial[local + width];
        barrier();
    }
    if (local == 0u) result[gl_WorkGroupID.x] = partial[0];
}
