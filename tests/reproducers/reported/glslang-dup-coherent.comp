// bug: coherent together with volatile emits Coherent twice.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 00000004
// right: 00000004
// wrong: invalid output: Coherent twice on one member (only the new spirv-val rejects it)
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/pull/3570
// run: shdiff glslang-dup-coherent.comp
// verdict: invalid
#version 450
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) coherent volatile buffer In { uint i[]; };
layout(std430, set = 0, binding = 1) buffer Out { uint o[]; };
void main() {
  o[0] = i[0];
}
