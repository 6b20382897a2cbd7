#include "core/profile.h"

#include "core/limits.h"
#include "core/module.h"

Profile profile_full(void) {
    const uint8_t modes = FLOAT_DENORM_PRESERVE | FLOAT_DENORM_FLUSH | FLOAT_PRESERVE_SPECIALS |
                          FLOAT_ROUND_EVEN | FLOAT_ROUND_ZERO;
    return (Profile){
        .features = FEATURE_ALL,
        .spirv_version = SPIRV_VERSION(1, 6),
        .float_modes = {modes, modes, modes},
        .independent_float_modes = true,
        .subgroup_size = 16,
        .subgroup_operations = 2 * VK_SUBGROUP_FEATURE_QUAD_BIT - 1,
        .subgroup_stages = 1 << STAGE_COMPUTE | 1 << STAGE_VERTEX | 1 << STAGE_FRAGMENT,
        .max_workgroup_lanes = LIMIT_WORKGROUP_LANES,
        .sub_texel_bits = 8,
        .mipmap_bits = 8,
    };
}

Profile profile_intersect(const Profile *first, const Profile *second) {
    Profile both = *first;
    both.features &= second->features;
    both.spirv_version = MIN(first->spirv_version, second->spirv_version);
    for (size_t i = 0; i < COUNT_OF(both.float_modes); i++)
        both.float_modes[i] &= second->float_modes[i];
    both.independent_float_modes &= second->independent_float_modes;
    both.subgroup_operations &=
        first->subgroup_size == second->subgroup_size ? second->subgroup_operations : 0;
    both.subgroup_stages &= second->subgroup_stages;
    both.max_workgroup_lanes = MIN(first->max_workgroup_lanes, second->max_workgroup_lanes);
    both.sub_texel_bits = MIN(first->sub_texel_bits, second->sub_texel_bits);
    both.mipmap_bits = MIN(first->mipmap_bits, second->mipmap_bits);
    return both;
}
