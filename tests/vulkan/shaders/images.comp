#version 450
// Each shape of image, fetched from and written to.
layout(binding = 0) uniform usampler1D line;
layout(binding = 1) uniform usampler2DArray layers;
layout(binding = 2) uniform isampler3D volume;
layout(binding = 3) uniform usamplerBuffer texels;
layout(binding = 4, r32ui) uniform uimageBuffer written_texels;
layout(binding = 5, rgba32ui) uniform uimage2D written;
layout(binding = 6, r32ui) uniform uimageCube cube;
layout(binding = 7) buffer Results { uvec4 results[]; };

void main() {
    results[0] = texelFetch(line, 1, 1);
    results[1] = texelFetch(layers, ivec3(1, 0, 1), 1);
    results[2] = texelFetch(volume, ivec3(2, 1, 1), 0);
    results[3] = texelFetch(texels, 3);
    results[4] = uvec4(textureSize(layers, 1), textureQueryLevels(layers));
    imageStore(written_texels, 2, results[1]);
    imageStore(written, ivec2(1, 2), imageLoad(cube, ivec3(1, 1, 4)).xxxx);
}
