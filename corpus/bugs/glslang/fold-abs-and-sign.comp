#version 450
// bug: abs() and sign() of an 8-, 16- or 64-bit constant fold to the operand or to stray bits.
// cause: `TIntermConstantUnion::fold` reads every signed operand of these two as a 32-bit int, or skips it.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff fold-abs-and-sign.truth.comp fold-abs-and-sign.comp
// verdict: mismatch
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int64_t result; };
void main() { result = abs(-4l); }
