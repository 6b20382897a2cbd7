#version 450
// bug: A ternary between an aggregate in a buffer and a local one stores a value of the wrong type.
// cause: `TGlslangToSpvTraverser::visitSelection` did not convert its sides to one type (cdb350b35).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff ternary-of-two-layouts.comp
// verdict: invalid
layout(binding = 0) buffer B { int result[1], given[1]; };
void main() { int other[1] = int[1](0); result = given[0] > 0 ? other : given; }
