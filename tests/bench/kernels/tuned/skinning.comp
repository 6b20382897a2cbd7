#version 450
// Matrix skinning: four bones for each vertex, gathered from a uniform block and blended.
layout(local_size_x = 64) in;
struct Vertex { vec4 position; vec4 weights; uvec4 joints; };
layout(set = 0, binding = 0) uniform Skeleton { mat4 bones[64]; };
layout(set = 0, binding = 1, std430) readonly buffer Inputs { Vertex vertices[]; };
layout(set = 0, binding = 2, std430) writeonly buffer Results { vec4 result[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x;
    Vertex v = vertices[lane];
    uvec4 joints = (v.joints + lane * uvec4(1u, 3u, 5u, 7u)) & 63u;
    mat4 skin = v.weights.x * bones[joints.x] + v.weights.y * bones[joints.y] +
                v.weights.z * bones[joints.z] + v.weights.w * bones[joints.w];
    result[lane] = skin * vec4(v.position.xyz, 1.0);
}
