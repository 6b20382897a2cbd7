#version 450
// bug: Before SPIR-V 1.4, a ternary between arrays of vectors gives an OpSelect of arrays.
// cause: `TGlslangToSpvTraverser::visitSelection` asks `isVector()`, which is true of an array of vectors too.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff select-array-of-vectors.comp
// verdict: invalid
layout(binding = 0) buffer B { int x; vec4 result; };
void main() { vec4 chosen[1] = x > 0 ? vec4[1](vec4(0)) : vec4[1](vec4(1)); result = chosen[0]; }
