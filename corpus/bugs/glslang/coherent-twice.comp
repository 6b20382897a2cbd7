#version 450
// bug: coherent with volatile gives the Coherent decoration twice.
// cause: `Builder::addMemberDecoration` kept duplicates (#3570).
// tool: glslang 12.0
// newest: fixed in 16.6
// run: shdiff coherent-twice.comp
// verdict: invalid
layout(binding = 0) coherent volatile buffer B { int result; };
void main() { result = 1; }
