#version 450
#extension GL_EXT_demote_to_helper_invocation : require
// A demoted pixel writes nothing, yet its neighbours still take derivatives across it.
layout(location = 0) flat in uint key;
layout(location = 0) out vec4 color;

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    if ((pixel.x + 2u * pixel.y + (key & 3u)) % 3u == 0u) demote;
    float height = helperInvocationEXT() ? 100.0 : gl_FragCoord.x + gl_FragCoord.y;
    color = vec4(dFdxFine(height), dFdyFine(height), height, 1.0);
}
