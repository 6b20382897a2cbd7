#version 450
#extension GL_EXT_buffer_reference : require
// Device addresses are followed, and one is stored.
layout(buffer_reference) buffer Words { uint values[4]; };
layout(push_constant) uniform Push { Words source; };
layout(binding = 0) buffer Results { Words target; Words copy; };

void main() {
    target.values[1] = source.values[2] + 1;
    copy = source;
}
