#version 450
// Only the call tells that one sampler compares depths and the other does not.
layout(binding = 0) uniform texture2D depths;
layout(binding = 1) uniform samplerShadow comparing;
layout(binding = 2) uniform texture2D colours;
layout(binding = 3) uniform sampler plain;
layout(location = 0) out float lit;
layout(location = 1) out vec4 colour;

float shadow(texture2D image, samplerShadow compare, vec3 at) {
    return textureLod(sampler2DShadow(image, compare), at, 0);
}

void main() {
    const vec2 at = gl_FragCoord.xy / vec2(textureSize(sampler2D(colours, plain), 0));
    lit = shadow(depths, comparing, vec3(at, 0.4));
    colour = textureLod(sampler2D(colours, plain), at, 0);
}
