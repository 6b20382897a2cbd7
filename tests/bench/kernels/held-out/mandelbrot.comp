#version 450
// The Mandelbrot set in fixed point, so that the escape test is exact.
layout(local_size_x = 64) in;
layout(set = 0, binding = 0, std430) writeonly buffer Results { int result[]; };

void main() {
    int lane = int(gl_GlobalInvocationID.x);
    ivec2 c = ivec2(lane & 127, (lane >> 7) & 127) * ivec2(80, 64) - ivec2(8192, 4096);
    ivec2 z = ivec2(0);
    int steps = 0;
    for (; steps < 48; steps++) {
        ivec2 squares = z * z >> 12;
        if (squares.x + squares.y > 4 << 12) break;
        z = ivec2(squares.x - squares.y, z.x * z.y >> 11) + c;
    }
    result[lane] = steps;
}
