#version 450
// bug: A built-in function as the only 16-bit arithmetic does not declare Float16.
// cause: `Builder::postProcessType` skipped GLSL.std.450 instructions (a3a83d095).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff built-in-capability.comp
// verdict: invalid
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { float16_t x, result; };
void main() { result = floor(x); }
