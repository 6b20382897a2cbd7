#version 450
// bug: A constructor of a storage-only vector from the same type gives an instruction of the wrong type.
// cause: `TParseContext::constructBuiltIn` went by way of a 32-bit vector, built from components that it had not converted.
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff identity-conversion.comp
// verdict: invalid
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer B { u8vec4 result; uvec4 x; };
void main() { result = u8vec4(u8vec4(x)); }
