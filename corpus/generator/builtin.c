// The table of built-in variables. Ranges are those of the extents in build/swarm.c.
#include "corpus/generator/builtin.h"

#include "core/module.h"

enum {
    COMPUTE = 1 << STAGE_COMPUTE,
    VERTEX = 1 << STAGE_VERTEX,
    FRAGMENT = 1 << STAGE_FRAGMENT,
};

#define ROW(id, glsl, in, type, components, ...)                                                   \
    {.spirv = SpvBuiltIn##id,                                                                      \
     .name = (glsl),                                                                               \
     .stages = (in),                                                                               \
     .scalar = SCALAR_##type,                                                                      \
     .count = (components),                                                                        \
     __VA_ARGS__}
#define VARYING(most) .level = LEVEL_VARYING, .high = (most)
#define UNIFORM(most) .level = LEVEL_UNIFORM, .high = (most)
#define OUTPUT .level = LEVEL_VARYING, .is_output = true
#define SUBGROUP                                                                                   \
    .capability = SpvCapabilityGroupNonUniform, .extension = "GL_KHR_shader_subgroup_basic"
#define LANE_MASK                                                                                  \
    VARYING(INT32_MAX), .low = INT32_MIN, .capability = SpvCapabilityGroupNonUniformBallot,        \
        .extension = "GL_KHR_shader_subgroup_ballot"
#define OF_DRAW                                                                                    \
    .is_desktop_only = true, .features = FEATURE_DRAW_PARAMETERS,                                  \
    .capability = SpvCapabilityDrawParameters, .extension = "GL_ARB_shader_draw_parameters"
#define DISTANCES(kind)                                                                            \
    .elements = 2, .is_desktop_only = true, .features = FEATURE_CLIP_DISTANCE,                     \
    .capability = SpvCapability##kind

const Builtin builtins[] = {
    ROW(LocalInvocationIndex, "gl_LocalInvocationIndex", COMPUTE, U32, 1, VARYING(127)),
    ROW(GlobalInvocationId, "gl_GlobalInvocationID", COMPUTE, U32, 3, VARYING(4095)),
    ROW(LocalInvocationId, "gl_LocalInvocationID", COMPUTE, U32, 3, VARYING(127)),
    ROW(WorkgroupId, "gl_WorkGroupID", COMPUTE, U32, 3, UNIFORM(63)),
    ROW(NumWorkgroups, "gl_NumWorkGroups", COMPUTE, U32, 3, UNIFORM(64)),
    ROW(SubgroupLocalInvocationId, "gl_SubgroupInvocationID", COMPUTE, U32, 1, VARYING(63),
        SUBGROUP),
    ROW(SubgroupSize, "gl_SubgroupSize", COMPUTE, U32, 1, UNIFORM(64), SUBGROUP),
    ROW(SubgroupId, "gl_SubgroupID", COMPUTE, U32, 1, VARYING(31), SUBGROUP),
    ROW(NumSubgroups, "gl_NumSubgroups", COMPUTE, U32, 1, UNIFORM(32), SUBGROUP),
    ROW(SubgroupEqMask, "gl_SubgroupEqMask", COMPUTE, U32, 4, LANE_MASK),
    ROW(SubgroupGeMask, "gl_SubgroupGeMask", COMPUTE, U32, 4, LANE_MASK),
    ROW(SubgroupGtMask, "gl_SubgroupGtMask", COMPUTE, U32, 4, LANE_MASK),
    ROW(SubgroupLeMask, "gl_SubgroupLeMask", COMPUTE, U32, 4, LANE_MASK),
    ROW(SubgroupLtMask, "gl_SubgroupLtMask", COMPUTE, U32, 4, LANE_MASK),
    ROW(VertexIndex, "gl_VertexIndex", VERTEX, I32, 1, VARYING(63)),
    ROW(InstanceIndex, "gl_InstanceIndex", VERTEX, I32, 1, VARYING(3)),
    ROW(BaseVertex, "gl_BaseVertexARB", VERTEX, I32, 1, UNIFORM(1), OF_DRAW),
    ROW(BaseInstance, "gl_BaseInstanceARB", VERTEX, I32, 1, UNIFORM(3), OF_DRAW),
    ROW(DrawIndex, "gl_DrawIDARB", VERTEX, I32, 1, UNIFORM(1), OF_DRAW),
    ROW(ViewIndex, "gl_ViewIndex", VERTEX | FRAGMENT, I32, 1, UNIFORM(3),
        .features = FEATURE_MULTIVIEW, .capability = SpvCapabilityMultiView,
        .extension = "GL_EXT_multiview"),
    ROW(FragCoord, "gl_FragCoord", FRAGMENT, F32, 4, VARYING(31.5)),
    ROW(FrontFacing, "gl_FrontFacing", FRAGMENT, BOOL, 1, VARYING(1)),
    ROW(HelperInvocation, "gl_HelperInvocation", FRAGMENT, BOOL, 1, VARYING(1)),
    ROW(Position, "gl_Position", VERTEX, F32, 4, OUTPUT),
    ROW(PointSize, "gl_PointSize", VERTEX, F32, 1, OUTPUT),
    ROW(ClipDistance, "gl_ClipDistance", VERTEX, F32, 1, OUTPUT, DISTANCES(ClipDistance)),
    ROW(CullDistance, "gl_CullDistance", VERTEX, F32, 1, OUTPUT, DISTANCES(CullDistance)),
    ROW(FragDepth, "gl_FragDepth", FRAGMENT, F32, 1, OUTPUT, .features = FEATURE_FRAGMENT_STORES),
    ROW(SampleMask, "gl_SampleMask", FRAGMENT, I32, 1, OUTPUT, .elements = 1,
        .is_desktop_only = true, .features = FEATURE_FRAGMENT_STORES),
};

const uint32_t builtin_count = COUNT_OF(builtins);
