#version 450
// Uniforms, push constants, a specialisation constant, an array of buffers, and a gap in the sets.
layout(local_size_x = 4, local_size_y = 2) in;
layout(constant_id = 3) const uint scale = 5;
layout(push_constant) uniform Push { uint offset; };
layout(set = 0, binding = 1) uniform Table { uvec4 rows[2]; uint last; };
layout(set = 2, binding = 7) buffer Results { uint values[]; } results[2];
shared uint exchanged[8];

void main() {
    const uint lane = gl_LocalInvocationIndex;
    exchanged[lane] = rows[lane / 4][lane % 4] * scale + offset;
    barrier();
    results[0].values[lane] = exchanged[7 - lane];
    results[1].values[lane] ^= last;
}
