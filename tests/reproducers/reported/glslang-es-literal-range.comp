#version 310 es
// bug: ESSL float literals outside the 32-bit range keep their double value instead of becoming infinity or zero.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: none
// right: 00000001 00000000
// wrong: 00000000 00000001
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/commit/854db99ff
// run: shdiff glslang-es-literal-range.truth.spvasm glslang-es-literal-range.comp
// verdict: mismatch
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer In { uint i[]; };
layout(std430, set = 0, binding = 1) buffer Out { uint o[]; };
void main() {
  o[0] = isinf(5.0e45) ? 1u : 0u;
  o[1] = 3.0e-60 > 0.0 ? 1u : 0u;
}
