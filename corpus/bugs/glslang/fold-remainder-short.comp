#version 450
// bug: A remainder of 16-bit constants takes only the low byte of the dividend.
// cause: `TConstUnion::operator%` used the 8-bit field (19d541a91).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff fold-remainder-short.truth.comp fold-remainder-short.comp
// verdict: mismatch
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int16_t result; };
void main() { result = 32767s % 101s; }
