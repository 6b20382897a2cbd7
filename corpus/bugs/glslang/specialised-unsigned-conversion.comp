#version 450
// bug: Widening an unsigned specialisation constant gives OpSpecConstantOp UConvert before SPIR-V 1.4.
// cause: `TIntermediate::isSpecializationOperation` accepts the conversion whatever the version.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff specialised-unsigned-conversion.comp
// verdict: invalid
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint64_t result; };
layout(constant_id = 0) const uint K = 3;
void main() { result = uint64_t(K); }
