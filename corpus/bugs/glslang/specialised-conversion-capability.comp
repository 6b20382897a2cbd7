#version 450
// bug: Narrowing a specialisation constant does not declare Int16.
// cause: `Builder::createSpecConstantOp` added no capability for a narrow type (#3449).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff specialised-conversion-capability.comp
// verdict: invalid
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { int16_t result; };
layout(constant_id = 0) const int K = 3;
void main() { result = int16_t(K); }
