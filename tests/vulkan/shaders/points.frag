#version 450
#extension GL_EXT_multiview : require
layout(location = 0) out vec4 place;

void main() {
    place = vec4(gl_PointCoord, gl_FragCoord.x, gl_ViewIndex);
    gl_SampleMask[0] = int(gl_FragCoord.y) == 1 ? 2 : 3;
}
