#version 450
// bug: From SPIR-V 1.4 on, loading an array of bools from a block gives an OpCopyLogical from uint to bool.
// cause: `TGlslangToSpvTraverser::convertLoadedBoolInUniformToUint` takes the two array types for logically equal.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff load-bool-array.comp --target-env vulkan1.2
// verdict: invalid
layout(binding = 0) buffer B { bool result; };
layout(binding = 1) uniform U { bool given[1]; };
void main() { bool copy[1] = given; result = copy[0]; }
