#version 450
layout(binding = 0, input_attachment_index = 2) uniform usubpassInput earlier;
layout(location = 1) out uvec4 colour;

void main() {
    colour = subpassLoad(earlier).wzyx;
}
