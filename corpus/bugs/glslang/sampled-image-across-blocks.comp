#version 450
// bug: A ternary among the arguments of a sample parts OpSampledImage from its use.
// cause: The sampler constructor's result was not made again in the block that uses it (7c3c50ea9).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff sampled-image-across-blocks.comp
// verdict: invalid
layout(binding = 0) buffer B { int x; float result; };
layout(binding = 1) uniform texture2D image;
layout(binding = 2) uniform sampler nearest;
void main() { result = textureLod(sampler2D(image, nearest), vec2(x > 0 ? floor(result) : 0.0), 0.0).x; }
