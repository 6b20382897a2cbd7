#version 450
// What fold-abs-and-sign.comp means.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int64_t result; };
void main() { result = 4l; }
