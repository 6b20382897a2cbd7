#version 450
// What fold-remainder-short.comp means.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int16_t result; };
void main() { result = 43s; }
