#version 450
// bug: PackHalf2x16 of 70000 is a NaN, not 65504 or infinity.
// cause: `floatToHalfBits` lets an overflow run into the mantissa, and never makes an infinity.
// tool: swiftshader acb4ef06 (Chromium 156)
// newest: still in Chromium 156
// run: shdiff pack-half-overflow.comp -b vulkan:swiftshader
// verdict: mismatch
layout(binding = 0) buffer B { vec2 x; uint packed_x; };
void main() { packed_x = packHalf2x16(x); }
