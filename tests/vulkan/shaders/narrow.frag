#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) flat in f16vec2 halves;
layout(location = 1) flat in i16vec2 shorts;
layout(location = 0) out f16vec2 same_halves;
layout(location = 1) out i16vec2 same_shorts;

void main() {
    same_halves = halves;
    same_shorts = shorts;
}
