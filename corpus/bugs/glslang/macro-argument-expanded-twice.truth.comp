#version 450
// What macro-argument-expanded-twice.comp means.
layout(binding = 0) buffer B { int x, result; };
#define SAME(a) a
void main() { result = ~x; }
