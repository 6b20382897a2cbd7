// bug: A self-referring macro passed as a macro argument is expanded twice.
// tool: glslang 12.0 -V --target-env vulkan1.1
// input: 0000000a
// right: 0000000b
// wrong: 0000000c
// newest: fixed in 16.6
// report: https://github.com/KhronosGroup/glslang/commit/c43008e82
// run: shdiff glslang-macro-expanded-twice.truth.spvasm glslang-macro-expanded-twice.comp
// verdict: mismatch
#version 450
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer In { uint i[]; };
layout(std430, set = 0, binding = 1) buffer Out { uint o[]; };
#define SAME(e) e
void main() {
  uint n = i[0];
  #define n (n + 1u)
  o[0] = SAME(n);
}
