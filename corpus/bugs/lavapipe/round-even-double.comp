#version 450
// bug: RoundEven of the double 1.5 is 1.
// cause: For vectors wider than the CPU's, `lp_build_round` adds just under a half and truncates.
// tool: lavapipe 22.3.6
// newest: still in 26.2.3
// run: shdiff round-even-double.comp -b vulkan:llvmpipe
// verdict: mismatch
layout(binding = 0) buffer B { double x[4], rounded[4]; };
layout(local_size_x = 4) in;
void main() { rounded[gl_LocalInvocationIndex] = roundEven(x[gl_LocalInvocationIndex]); }
