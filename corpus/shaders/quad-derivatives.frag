#version 450
// Fine and coarse derivatives of a value that differs in all four pixels of a quad.
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 coarse;

void main() {
    vec2 p = gl_FragCoord.xy;
    float saddle = p.x * p.x * p.y;
    fine = vec4(dFdxFine(saddle), dFdyFine(saddle), fwidthFine(saddle), saddle);
    float plane = 3.0 * p.x - 2.0 * p.y;
    coarse = vec4(dFdxCoarse(plane), dFdyCoarse(plane), fwidth(plane), dFdx(saddle));
}
