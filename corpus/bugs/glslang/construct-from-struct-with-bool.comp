#version 450
// bug: A constructor given a struct from a buffer that holds a bool gives a garbled instruction.
// cause: `TGlslangToSpvTraverser::createCompositeConstruct` takes a uint that stands for a bool to be an array.
// tool: glslang 12.0
// newest: still in 16.6
// run: shdiff construct-from-struct-with-bool.comp
// verdict: invalid
struct Inner { int a; bool b; };
struct Outer { Inner inner; };
layout(binding = 0) buffer B { Inner given; int result; };
void main() { Outer outer = Outer(given); result = outer.inner.a; }
