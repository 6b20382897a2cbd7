#version 450
// bug: A 64-bit constant modulo a multiple of 2^32 folds to the dividend.
// cause: `TIntermConstantUnion::fold` tests only the low word of the divisor for zero.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff fold-remainder-long-divisor.truth.comp fold-remainder-long-divisor.comp
// verdict: mismatch
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int64_t result; };
void main() { result = 0x100000000l % 0x100000000l; }
