#version 450
layout(early_fragment_tests) in;
layout(binding = 0) buffer Results { uint marks[]; };

void main() {
    if (gl_FragCoord.x > gl_FragCoord.y)
        discard;
    marks[int(gl_FragCoord.y) * 16 + int(gl_FragCoord.x)] = 1;
}
