#version 450
// bug: A macro that names itself is expanded twice as an argument of another.
// cause: The preprocessor rescanned an expanded argument without marking its macros busy (c43008e82).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff macro-argument-expanded-twice.truth.comp macro-argument-expanded-twice.comp
// verdict: mismatch
layout(binding = 0) buffer B { int x, result; };
#define SAME(a) a
void main() { 
#define x (~x)
result = SAME(x); }
