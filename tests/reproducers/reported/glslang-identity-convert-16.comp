// bug: A 16-bit to 16-bit constructor emits a conversion when only the storage extension is on.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 00001234
// right: 00001234
// wrong: invalid output: OpUConvert between equal widths
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/issues/3616
// run: shdiff glslang-identity-convert-16.comp
// verdict: invalid
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer In { uint16_t src; };
layout(std430, set = 0, binding = 1) buffer Out { uint16_t dst; };
void main() {
  dst = uint16_t(src);
}
