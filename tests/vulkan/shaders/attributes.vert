#version 450
// Inputs and outputs that are matrices, arrays, blocks and parts of a location; an early return.
layout(location = 0) in mat2x3 matrix;
layout(location = 3, component = 1) in ivec2 pair;
layout(location = 3, component = 3) in int single;
layout(location = 5) in uint list[2];
layout(location = 7) in vec4 unused;
layout(location = 1) out Block { flat ivec3 numbers; mat2x3 copied; };
layout(location = 6, component = 2) out uint chosen;

void main() {
    numbers = ivec3(pair ^ single, gl_VertexIndex + 100 * gl_InstanceIndex);
    copied = matrix;
    gl_Position = vec4(matrix[1], -3);
    gl_PointSize = 1;
    gl_ClipDistance[1] = gl_ClipDistance[0] = -1;
    chosen = list[0];
    if (gl_VertexIndex % 3 == 0)
        return;
    chosen = list[1];
}
