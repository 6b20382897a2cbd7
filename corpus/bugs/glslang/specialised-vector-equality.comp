#version 450
// bug: == on vectors of specialisation constants gives OpSpecConstantOp All, which SPIR-V does not have.
// cause: `Builder::createCompositeCompare` reduces with OpAll even while it is making a specialisation constant.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff specialised-vector-equality.comp
// verdict: invalid
layout(binding = 0) buffer B { int result; };
layout(constant_id = 0) const int K = 3;
void main() { result = int(ivec2(K) == ivec2(0)); }
