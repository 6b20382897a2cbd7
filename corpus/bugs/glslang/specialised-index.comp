#version 450
// bug: A constant vector indexed by a specialisation constant gives an OpSpecConstantOp whose operand is computed in the function.
// cause: `TParseContext::handleBracketDereference` calls the element a specialisation constant, though only OpVectorExtractDynamic can give it.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff specialised-index.comp
// verdict: invalid
layout(binding = 0) buffer B { int result; };
layout(constant_id = 0) const int K = 0;
void main() { result = ivec2(1, 2)[K] + 1; }
