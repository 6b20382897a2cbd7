// bug: ?: between a buffer struct and a local struct mixes their two SPIR-V types.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 00000001 00000007 00000008
// right: 00000008
// wrong: invalid output: store of the wrong struct type
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/issues/3164
// run: shdiff glslang-ternary-struct-layout.comp
// verdict: invalid
#version 450
layout(local_size_x = 1) in;
struct P { uint a; uint b; };
layout(std430, set = 0, binding = 0) buffer In { uint pick; P theirs; };
layout(std430, set = 0, binding = 1) buffer Out { uint o[]; };
void main() {
  P mine = P(1u, 2u);
  P r = pick != 0u ? theirs : mine;
  o[0] = r.b;
}
