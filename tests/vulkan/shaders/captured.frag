#version 450
// A depth beyond any attachment's range, and a second source.
layout(location = 0, index = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;

void main() {
    first = vec4(1);
    second = gl_FragCoord.yxyx;
    gl_FragDepth = gl_FragCoord.x - 3;
}
