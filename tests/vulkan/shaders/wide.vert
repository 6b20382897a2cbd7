#version 460
layout(location = 0) in uvec4 bits;
layout(location = 0) out dvec3 wide;

void main() {
    wide = dvec3(bits.xyz & 0xffffu) + dvec3(gl_DrawID, gl_BaseVertex, gl_BaseInstance);
}
