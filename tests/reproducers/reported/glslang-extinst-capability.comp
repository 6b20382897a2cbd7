// bug: A built-in function on 16-bit values does not declare the capability.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 00090004
// right: 00000009
// wrong: invalid output: Int16 capability missing
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/commit/a3a83d095
// run: shdiff glslang-extinst-capability.comp
// verdict: invalid
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer In { uint16_t a, b; };
layout(std430, set = 0, binding = 1) buffer Out { uint16_t dst; };
void main() {
  dst = max(a, b);
}
