// bug: A spec-constant conversion to 16 bits does not declare the capability.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: none
// right: 00000015
// wrong: invalid output: Int16 capability missing
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/issues/3449
// run: shdiff glslang-spec-op-capability.comp
// verdict: invalid
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 1) buffer Out { int16_t dst; };
layout(constant_id = 0) const int K = 21;
void main() {
  dst = int16_t(K);
}
