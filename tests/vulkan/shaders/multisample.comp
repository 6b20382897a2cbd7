#version 450
layout(binding = 0) uniform usampler2DMS sampled;
layout(binding = 1, rgba32ui) uniform uimage2DMSArray written;

void main() {
    imageStore(written, ivec3(1, 0, 1), 2, texelFetch(sampled, ivec2(2, 1), 3));
}
