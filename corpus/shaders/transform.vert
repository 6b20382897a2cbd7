#version 450
// A vertex transform: matrix products, a normalised normal, and a flat integer output.
layout(set = 0, binding = 0) uniform Camera { mat4 projection; mat4 view; };
layout(location = 0) out vec3 normal;
layout(location = 1) flat out int corner;

void main() {
    corner = gl_VertexIndex & 7;
    vec3 position = vec3(corner & 1, corner >> 1 & 1, corner >> 2) + 0.25 * float(gl_VertexIndex + 1);
    normal = normalize(mat3(view) * position);
    gl_Position = projection * view * vec4(position, 1.0);
}
