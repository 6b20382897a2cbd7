#version 450
// One struct copied between std140 and std430, with row-major and column-major matrices.
layout(local_size_x = 4) in;
struct Item { int id; vec3 direction; mat2x3 frame; float weights[3]; };
layout(set = 0, binding = 0, std140, row_major) uniform Source { Item source[4]; };
layout(set = 0, binding = 1, std430, column_major) writeonly buffer Results { Item copy[4]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    Item item = source[3u - lane];
    item.frame[lane & 1u].zx = item.direction.xy;
    item.weights[lane % 3u] = float(lane);
    copy[lane] = item;
}
