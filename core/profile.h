// What a target can do. The generator keeps within it, and the reference takes the choices that
// Vulkan leaves to the device from it.
#pragma once

#include "core/arena.h"

#include <vulkan/vulkan_core.h>

typedef enum {
    FEATURE_INT8 = 1 << 0,
    FEATURE_INT16 = 1 << 1,
    FEATURE_INT64 = 1 << 2,
    FEATURE_FLOAT16 = 1 << 3,
    FEATURE_FLOAT64 = 1 << 4,
    FEATURE_STORAGE8 = 1 << 5,  // in storage and uniform buffers
    FEATURE_STORAGE16 = 1 << 6, // likewise
    FEATURE_STAGE_IO16 = 1 << 7,
    FEATURE_SCALAR_LAYOUT = 1 << 8,
    FEATURE_VERTEX_STORES = 1 << 9,
    FEATURE_FRAGMENT_STORES = 1 << 10,
    FEATURE_DEMOTE = 1 << 11,
    FEATURE_TERMINATE = 1 << 12,
    FEATURE_MULTIVIEW = 1 << 13,
    FEATURE_VARIABLE_POINTERS = 1 << 14,
    FEATURE_DEVICE_ADDRESS = 1 << 15,
    FEATURE_DOT_PRODUCT = 1 << 16,
    FEATURE_INT64_ATOMICS = 1 << 17,
    FEATURE_SUBGROUP_EXTENDED_TYPES = 1 << 18,
    FEATURE_DESCRIPTOR_INDEXING = 1 << 19,
    FEATURE_IMAGES = 1 << 20,
    FEATURE_WORKGROUP_MEMORY = 1 << 21, // with barriers and atomics
    // Cube arrays, extended gathers, multisampled storage, and indexing arrays of sampled images.
    FEATURE_EXTENDED_IMAGES = 1 << 22,
    FEATURE_SAMPLE_SHADING = 1 << 23,
    FEATURE_CLIP_DISTANCE = 1 << 24,
    FEATURE_DRAW_PARAMETERS = 1 << 25,
    // Subgroups are runs of LocalInvocationIndex, even across rows. Vulkan does not promise that.
    FEATURE_LINEAR_SUBGROUPS = 1 << 26,
    FEATURE_ALL = (1 << 27) - 1,
} Feature;

typedef struct {
    uint32_t features;            // Feature
    uint32_t spirv_version;       // the highest
    uint8_t float_modes[3];       // the FloatMode bits offered for f16, f32 and f64
    bool independent_float_modes; // widths may differ in their denormal and rounding modes
    uint32_t subgroup_size;
    VkSubgroupFeatureFlags subgroup_operations;
    uint32_t subgroup_stages; // 1 << Stage
    uint32_t max_workgroup_lanes;
    uint32_t sub_texel_bits, mipmap_bits; // precision of filtering
} Profile;

// Everything that shdiff runs, with subgroups of 16.
Profile profile_full(void);
// What both offer, with the first one's subgroup size; if the sizes differ, no subgroup operations.
Profile profile_intersect(const Profile *first, const Profile *second);
