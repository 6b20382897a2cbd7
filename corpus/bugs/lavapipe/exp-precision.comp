#version 450
// bug: Exp(-0.05062948) is 3.2 ulp off, and 3.1 are allowed.
// cause: The polynomial of `lp_build_exp2`, of degree 5, leaves no room for the rounding of its argument.
// tool: lavapipe 22.3.6
// newest: still in 26.2.3
// run: shdiff exp-precision.comp -b vulkan:llvmpipe
// verdict: mismatch
layout(binding = 0) buffer B { float x, result; };
void main() { result = exp(x); }
