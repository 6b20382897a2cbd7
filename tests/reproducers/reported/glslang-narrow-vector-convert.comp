// bug: A 16-bit to 8-bit vector constructor skips the widening step when only the storage extensions are on.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 00020001
// right: 00000201
// wrong: invalid output: 32-bit extract from a 16-bit vector
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/issues/3607
// run: shdiff glslang-narrow-vector-convert.comp
// verdict: invalid
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer In { u16vec2 src; };
layout(std430, set = 0, binding = 1) buffer Out { u8vec2 dst; };
void main() {
  dst = u8vec2(src);
}
