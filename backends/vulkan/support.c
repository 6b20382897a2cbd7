// What a device offers a shader, by the tables of Vulkan's "SPIR-V Environment" appendix.
#include "backends/vulkan/device.h"

// The structure type of an extension's first struct, for those newer than the headers.
#define FIRST_STRUCTURE(number) ((VkStructureType)(1000000000 + ((number) - 1) * 1000))
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

typedef struct {
    const char *spirv;
    const char *vulkan;       // the extension that has it, unless the device's version does
    uint32_t core;            // the minor version of Vulkan that has it, or 0
    VkStructureType features; // of that extension, or 0
    uint32_t capabilities[4]; // each needs the extension, and the first of its features
} Extension;

enum {
    CAPABILITY_QUAD_CONTROL = 5087,
    CAPABILITY_REPLICATED_COMPOSITES = 6024,
    CAPABILITY_FLOAT_CONTROLS_2 = 6029,
};

static const Extension extensions[] = {
    {.spirv = "SPV_KHR_16bit_storage", .core = 1},
    {.spirv = "SPV_KHR_device_group", .core = 1},
    {.spirv = "SPV_KHR_multiview", .core = 1},
    {.spirv = "SPV_KHR_shader_draw_parameters", .core = 1},
    {.spirv = "SPV_KHR_storage_buffer_storage_class", .core = 1},
    {.spirv = "SPV_KHR_variable_pointers", .core = 1},
    {.spirv = "SPV_EXT_descriptor_indexing", .core = 2},
    {.spirv = "SPV_EXT_physical_storage_buffer", .core = 2},
    {.spirv = "SPV_KHR_8bit_storage", .core = 2},
    {.spirv = "SPV_KHR_float_controls", .core = 2},
    {.spirv = "SPV_KHR_no_integer_wrap_decoration", .core = 2},
    {.spirv = "SPV_KHR_physical_storage_buffer", .core = 2},
    {.spirv = "SPV_KHR_vulkan_memory_model", .core = 2},
    {"SPV_EXT_demote_to_helper_invocation",
     "VK_EXT_shader_demote_to_helper_invocation",
     3,
     FEATURES(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES),
     {SpvCapabilityDemoteToHelperInvocation}},
    {"SPV_KHR_integer_dot_product",
     "VK_KHR_shader_integer_dot_product",
     3,
     FEATURES(SHADER_INTEGER_DOT_PRODUCT_FEATURES),
     {SpvCapabilityDotProduct, SpvCapabilityDotProductInputAll, SpvCapabilityDotProductInput4x8Bit,
      SpvCapabilityDotProductInput4x8BitPacked}},
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info", 3, 0, {}},
    {"SPV_KHR_terminate_invocation",
     "VK_KHR_shader_terminate_invocation",
     3,
     FEATURES(SHADER_TERMINATE_INVOCATION_FEATURES),
     {}},
    {"SPV_EXT_shader_atomic_float_add",
     "VK_EXT_shader_atomic_float",
     0,
     FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
     {SpvCapabilityAtomicFloat32AddEXT}},
    {"SPV_EXT_shader_image_int64",
     "VK_EXT_shader_image_atomic_int64",
     0,
     FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT),
     {SpvCapabilityInt64ImageEXT}},
    {"SPV_EXT_shader_stencil_export",
     "VK_EXT_shader_stencil_export",
     0,
     0,
     {SpvCapabilityStencilExportEXT}},
    {"SPV_EXT_shader_viewport_index_layer",
     "VK_EXT_shader_viewport_index_layer",
     0,
     0,
     {SpvCapabilityShaderViewportIndexLayerEXT}},
    {"SPV_EXT_replicated_composites",
     "VK_EXT_shader_replicated_composites",
     0,
     FIRST_STRUCTURE(565),
     {CAPABILITY_REPLICATED_COMPOSITES}},
    {"SPV_GOOGLE_decorate_string", "VK_GOOGLE_decorate_string", 0, 0, {}},
    {"SPV_GOOGLE_hlsl_functionality1", "VK_GOOGLE_hlsl_functionality1", 0, 0, {}},
    {"SPV_GOOGLE_user_type", "VK_GOOGLE_user_type", 0, 0, {}},
    {"SPV_KHR_expect_assume",
     "VK_KHR_shader_expect_assume",
     0,
     FIRST_STRUCTURE(545),
     {SpvCapabilityExpectAssumeKHR}},
    {"SPV_KHR_float_controls2",
     "VK_KHR_shader_float_controls2",
     0,
     FIRST_STRUCTURE(529),
     {CAPABILITY_FLOAT_CONTROLS_2}},
    {"SPV_KHR_maximal_reconvergence",
     "VK_KHR_shader_maximal_reconvergence",
     0,
     FIRST_STRUCTURE(435),
     {}},
    {"SPV_KHR_post_depth_coverage",
     "VK_EXT_post_depth_coverage",
     0,
     0,
     {SpvCapabilitySampleMaskPostDepthCoverage}},
    {"SPV_KHR_quad_control",
     "VK_KHR_shader_quad_control",
     0,
     FIRST_STRUCTURE(236),
     {CAPABILITY_QUAD_CONTROL}},
    {"SPV_KHR_relaxed_extended_instruction",
     "VK_KHR_shader_relaxed_extended_instruction",
     0,
     FIRST_STRUCTURE(559),
     {}},
    {"SPV_KHR_shader_ballot",
     "VK_EXT_shader_subgroup_ballot",
     0,
     0,
     {SpvCapabilitySubgroupBallotKHR}},
    {"SPV_KHR_subgroup_rotate",
     "VK_KHR_shader_subgroup_rotate",
     0,
     FIRST_STRUCTURE(417),
     {SpvCapabilityGroupNonUniformRotateKHR}},
    {"SPV_KHR_subgroup_uniform_control_flow",
     "VK_KHR_shader_subgroup_uniform_control_flow",
     0,
     FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR),
     {}},
    {"SPV_KHR_subgroup_vote", "VK_EXT_shader_subgroup_vote", 0, 0, {SpvCapabilitySubgroupVoteKHR}},
    {"SPV_KHR_workgroup_memory_explicit_layout",
     "VK_KHR_workgroup_memory_explicit_layout",
     0,
     FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
     {SpvCapabilityWorkgroupMemoryExplicitLayoutKHR}},
};
static_assert(COUNT_OF(extensions) <= MOST_EXTENSIONS, "Features.extensions is too short");

typedef struct {
    SpvCapability capability;
    const char *feature; // for the message
    size_t offset;       // of a VkBool32 in Features
} CapabilityFeature;

#define NEEDS(capability, group, feature)                                                          \
    {SpvCapability##capability, #feature, offsetof(Features, group.feature)}
#define CORE(capability, feature) NEEDS(capability, core.features, feature)

static const CapabilityFeature capability_features[] = {
    CORE(ClipDistance, shaderClipDistance),
    CORE(CullDistance, shaderCullDistance),
    CORE(Float64, shaderFloat64),
    CORE(Geometry, geometryShader),
    CORE(ImageCubeArray, imageCubeArray),
    CORE(ImageGatherExtended, shaderImageGatherExtended),
    CORE(ImageMSArray, shaderStorageImageMultisample),
    CORE(Int16, shaderInt16),
    CORE(Int64, shaderInt64),
    CORE(InterpolationFunction, sampleRateShading),
    CORE(MinLod, shaderResourceMinLod),
    CORE(MultiViewport, multiViewport),
    CORE(SampledCubeArray, imageCubeArray),
    CORE(SampledImageArrayDynamicIndexing, shaderSampledImageArrayDynamicIndexing),
    CORE(SampleRateShading, sampleRateShading),
    CORE(StorageBufferArrayDynamicIndexing, shaderStorageBufferArrayDynamicIndexing),
    CORE(StorageImageArrayDynamicIndexing, shaderStorageImageArrayDynamicIndexing),
    CORE(StorageImageMultisample, shaderStorageImageMultisample),
    CORE(StorageImageReadWithoutFormat, shaderStorageImageReadWithoutFormat),
    CORE(StorageImageWriteWithoutFormat, shaderStorageImageWriteWithoutFormat),
    CORE(Tessellation, tessellationShader),
    CORE(UniformBufferArrayDynamicIndexing, shaderUniformBufferArrayDynamicIndexing),
    NEEDS(DrawParameters, v11, shaderDrawParameters),
    NEEDS(MultiView, v11, multiview),
    NEEDS(StorageBuffer16BitAccess, v11, storageBuffer16BitAccess),
    NEEDS(StorageInputOutput16, v11, storageInputOutput16),
    NEEDS(StoragePushConstant16, v11, storagePushConstant16),
    NEEDS(UniformAndStorageBuffer16BitAccess, v11, uniformAndStorageBuffer16BitAccess),
    NEEDS(VariablePointers, v11, variablePointers),
    NEEDS(VariablePointersStorageBuffer, v11, variablePointersStorageBuffer),
    NEEDS(Float16, v12, shaderFloat16),
    NEEDS(InputAttachmentArrayDynamicIndexing, v12, shaderInputAttachmentArrayDynamicIndexing),
    NEEDS(InputAttachmentArrayNonUniformIndexing, v12,
          shaderInputAttachmentArrayNonUniformIndexing),
    NEEDS(Int64Atomics, v12, shaderBufferInt64Atomics),
    NEEDS(Int8, v12, shaderInt8),
    NEEDS(PhysicalStorageBufferAddresses, v12, bufferDeviceAddress),
    NEEDS(RuntimeDescriptorArray, v12, runtimeDescriptorArray),
    NEEDS(SampledImageArrayNonUniformIndexing, v12, shaderSampledImageArrayNonUniformIndexing),
    NEEDS(ShaderLayer, v12, shaderOutputLayer),
    NEEDS(ShaderViewportIndex, v12, shaderOutputViewportIndex),
    NEEDS(StorageBuffer8BitAccess, v12, storageBuffer8BitAccess),
    NEEDS(StorageBufferArrayNonUniformIndexing, v12, shaderStorageBufferArrayNonUniformIndexing),
    NEEDS(StorageImageArrayNonUniformIndexing, v12, shaderStorageImageArrayNonUniformIndexing),
    NEEDS(StoragePushConstant8, v12, storagePushConstant8),
    NEEDS(StorageTexelBufferArrayDynamicIndexing, v12,
          shaderStorageTexelBufferArrayDynamicIndexing),
    NEEDS(StorageTexelBufferArrayNonUniformIndexing, v12,
          shaderStorageTexelBufferArrayNonUniformIndexing),
    NEEDS(UniformAndStorageBuffer8BitAccess, v12, uniformAndStorageBuffer8BitAccess),
    NEEDS(UniformBufferArrayNonUniformIndexing, v12, shaderUniformBufferArrayNonUniformIndexing),
    NEEDS(UniformTexelBufferArrayDynamicIndexing, v12,
          shaderUniformTexelBufferArrayDynamicIndexing),
    NEEDS(UniformTexelBufferArrayNonUniformIndexing, v12,
          shaderUniformTexelBufferArrayNonUniformIndexing),
    NEEDS(VulkanMemoryModel, v12, vulkanMemoryModel),
    NEEDS(VulkanMemoryModelDeviceScope, v12, vulkanMemoryModelDeviceScope),
};

static const SpvCapability always_offered[] = {
    SpvCapabilityDerivativeControl,
    SpvCapabilityDeviceGroup,
    SpvCapabilityImage1D,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageQuery,
    SpvCapabilityInputAttachment,
    SpvCapabilityMatrix,
    SpvCapabilitySampled1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityShader,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityStorageImageExtendedFormats,
};

// In the order of FloatMode's bits, as are the five capabilities.
static const char *const float_mode_names[] = {
    "DenormPreserve",  "DenormFlushToZero", "SignedZeroInfNanPreserve",
    "RoundingModeRTE", "RoundingModeRTZ",
};

static bool is_core(const Device *device, const Extension *extension) {
    return extension->core &&
           extension->core <= VK_API_VERSION_MINOR(device->properties.core.properties.apiVersion);
}

static bool has_extension(const Device *device, const Extension *extension) {
    if (is_core(device, extension))
        return true;
    const Features *features = &device->features;
    for (uint32_t i = 0; i < features->extension_names.count; i++)
        if (features->extension_names.items[i] == extension->vulkan)
            return !extension->features || features->extensions[extension - extensions].flags[0];
    return false;
}

static bool offers_extension(const Device *device, const char *spirv) {
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcmp(extensions[i].spirv, spirv) == 0)
            return has_extension(device, &extensions[i]);
    return false;
}

static void query_features(Arena *arena, Device *device) {
    Features *features = &device->features;
    features->core.sType = FEATURES(FEATURES_2);
    features->v11.sType = FEATURES(VULKAN_1_1_FEATURES);
    features->v12.sType = FEATURES(VULKAN_1_2_FEATURES);
    features->v13.sType = FEATURES(VULKAN_1_3_FEATURES);
    features->core.pNext = &features->v11;
    features->v11.pNext = &features->v12;
    void **tail = &features->v12.pNext;
    if (device->properties.core.properties.apiVersion >= VK_API_VERSION_1_3) {
        *tail = &features->v13;
        tail = &features->v13.pNext;
    }
    uint32_t count = 0;
    device->vk.EnumerateDeviceExtensionProperties(device->physical, nullptr, &count, nullptr);
    VkExtensionProperties *offered = NEW_ARRAY(arena, VkExtensionProperties, count);
    device->vk.EnumerateDeviceExtensionProperties(device->physical, nullptr, &count, offered);
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        const Extension *extension = &extensions[i];
        for (uint32_t j = 0; j < count && !is_core(device, extension); j++) {
            if (strcmp(offered[j].extensionName, extension->vulkan) != 0)
                continue;
            LIST_PUSH(arena, &features->extension_names, extension->vulkan);
            features->extensions[i].sType = extension->features;
            if (extension->features) {
                *tail = &features->extensions[i];
                tail = &features->extensions[i].pNext;
            }
        }
    }
    device->vk.GetPhysicalDeviceFeatures2(device->physical, &features->core);
    features->core.features.robustBufferAccess = VK_FALSE;
    features->v13.robustImageAccess = VK_FALSE;
    features->v12.bufferDeviceAddressCaptureReplay = VK_FALSE;
}

static uint32_t profile_features(const Device *device) {
    const VkPhysicalDeviceFeatures *core = &device->features.core.features;
    const VkPhysicalDeviceVulkan11Features *v11 = &device->features.v11;
    const VkPhysicalDeviceVulkan12Features *v12 = &device->features.v12;
    const struct {
        uint32_t feature;
        bool offered;
    } rows[] = {
        {FEATURE_INT8, v12->shaderInt8},
        {FEATURE_INT16, core->shaderInt16},
        {FEATURE_INT64, core->shaderInt64},
        {FEATURE_FLOAT16, v12->shaderFloat16},
        {FEATURE_FLOAT64, core->shaderFloat64},
        {FEATURE_STORAGE8, v12->storageBuffer8BitAccess && v12->uniformAndStorageBuffer8BitAccess},
        {FEATURE_STORAGE16,
         v11->storageBuffer16BitAccess && v11->uniformAndStorageBuffer16BitAccess},
        {FEATURE_STAGE_IO16, v11->storageInputOutput16},
        {FEATURE_SCALAR_LAYOUT, v12->scalarBlockLayout},
        {FEATURE_VERTEX_STORES, core->vertexPipelineStoresAndAtomics},
        {FEATURE_FRAGMENT_STORES, core->fragmentStoresAndAtomics},
        {FEATURE_DEMOTE, offers_extension(device, "SPV_EXT_demote_to_helper_invocation")},
        {FEATURE_TERMINATE, offers_extension(device, "SPV_KHR_terminate_invocation")},
        {FEATURE_MULTIVIEW, v11->multiview},
        {FEATURE_VARIABLE_POINTERS, v11->variablePointers},
        {FEATURE_DEVICE_ADDRESS, v12->bufferDeviceAddress},
        {FEATURE_DOT_PRODUCT, offers_extension(device, "SPV_KHR_integer_dot_product")},
        {FEATURE_INT64_ATOMICS, v12->shaderBufferInt64Atomics && v12->shaderSharedInt64Atomics},
        {FEATURE_SUBGROUP_EXTENDED_TYPES, v12->shaderSubgroupExtendedTypes},
        {FEATURE_DESCRIPTOR_INDEXING, v12->runtimeDescriptorArray &&
                                          v12->shaderStorageBufferArrayNonUniformIndexing &&
                                          v12->shaderSampledImageArrayNonUniformIndexing},
        {FEATURE_EXTENDED_IMAGES, core->imageCubeArray && core->shaderImageGatherExtended &&
                                      core->shaderStorageImageMultisample &&
                                      core->shaderSampledImageArrayDynamicIndexing},
        {FEATURE_SAMPLE_SHADING, core->sampleRateShading},
        {FEATURE_CLIP_DISTANCE, core->shaderClipDistance && core->shaderCullDistance},
        {FEATURE_DRAW_PARAMETERS, v11->shaderDrawParameters},
        {FEATURE_IMAGES | FEATURE_WORKGROUP_MEMORY, true},
    };
    uint32_t features = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        features |= rows[i].offered ? rows[i].feature : 0;
    return features;
}

#define FLOAT_MODES(v12, width)                                                                    \
    (uint8_t)((v12)->shaderDenormPreserveFloat##width * FLOAT_DENORM_PRESERVE |                    \
              (v12)->shaderDenormFlushToZeroFloat##width * FLOAT_DENORM_FLUSH |                    \
              (v12)->shaderSignedZeroInfNanPreserveFloat##width * FLOAT_PRESERVE_SPECIALS |        \
              (v12)->shaderRoundingModeRTEFloat##width * FLOAT_ROUND_EVEN |                        \
              (v12)->shaderRoundingModeRTZFloat##width * FLOAT_ROUND_ZERO)

void device_query_support(Arena *arena, Device *device) {
    query_features(arena, device);
    const VkPhysicalDeviceVulkan11Properties *v11 = &device->properties.v11;
    const VkPhysicalDeviceVulkan12Properties *v12 = &device->properties.v12;
    const VkShaderStageFlags stages = v11->subgroupSupportedStages;
    const bool has_1_3 = device->properties.core.properties.apiVersion >= VK_API_VERSION_1_3;
    device->profile = (Profile){
        .features = profile_features(device),
        .spirv_version = SPIRV_VERSION(1, has_1_3 ? 6 : 5),
        .float_modes = {FLOAT_MODES(v12, 16), FLOAT_MODES(v12, 32), FLOAT_MODES(v12, 64)},
        .independent_float_modes =
            v12->denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL &&
            v12->roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .subgroup_size = v11->subgroupSize,
        .subgroup_operations = v11->subgroupSupportedOperations,
        .subgroup_stages = (stages & VK_SHADER_STAGE_COMPUTE_BIT ? 1U << STAGE_COMPUTE : 0) |
                           (stages & VK_SHADER_STAGE_VERTEX_BIT ? 1U << STAGE_VERTEX : 0) |
                           (stages & VK_SHADER_STAGE_FRAGMENT_BIT ? 1U << STAGE_FRAGMENT : 0),
        .max_workgroup_lanes = device->limits->maxComputeWorkGroupInvocations,
        .sub_texel_bits = device->limits->subTexelPrecisionBits,
        .mipmap_bits = device->limits->mipmapPrecisionBits,
    };
}

static bool lacks(Error *error, const char *what) {
    return fail(error, ERROR_UNSUPPORTED, "the device lacks %s", what);
}

bool device_supports_capability(const Device *device, SpvCapability capability, Error *error) {
    for (size_t i = 0; i < COUNT_OF(always_offered); i++)
        if (always_offered[i] == capability)
            return true;
    for (size_t i = 0; i < COUNT_OF(capability_features); i++) {
        const CapabilityFeature *row = &capability_features[i];
        if (row->capability == capability)
            return *(const VkBool32 *)((const char *)&device->features + row->offset) ||
                   lacks(error, row->feature);
    }
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        for (size_t j = 0; j < COUNT_OF(extensions[i].capabilities); j++)
            if (extensions[i].capabilities[j] == capability)
                return has_extension(device, &extensions[i]) || lacks(error, extensions[i].vulkan);
    const Profile *profile = &device->profile;
    if (capability >= SpvCapabilityDenormPreserve && capability <= SpvCapabilityRoundingModeRTZ) {
        const uint32_t bit = capability - SpvCapabilityDenormPreserve;
        const uint8_t *modes = profile->float_modes;
        return (modes[0] | modes[1] | modes[2]) >> bit & 1 || lacks(error, float_mode_names[bit]);
    }
    if (capability >= SpvCapabilityGroupNonUniform &&
        capability <= SpvCapabilityGroupNonUniformQuad) {
        // In the order of both the capabilities and Vulkan's bits.
        static const char *const names[] = {"basic",     "vote",    "arithmetic",
                                            "ballot",    "shuffle", "relative shuffle",
                                            "clustered", "quad"};
        const uint32_t bit = capability - SpvCapabilityGroupNonUniform;
        return profile->subgroup_operations >> bit & 1 ||
               fail(error, ERROR_UNSUPPORTED, "the device lacks %s subgroup operations",
                    names[bit]);
    }
    return fail(error, ERROR_UNSUPPORTED, "the Vulkan backend cannot enable SPIR-V capability %u",
                capability);
}

// Whether two widths that the device ties together ask for different ones of these modes.
static bool modes_conflict(const EntryPoint *entry, uint8_t mask,
                           VkShaderFloatControlsIndependence independence) {
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
        return false;
    uint8_t asked = entry->float_modes[0] | entry->float_modes[2];
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
        asked |= entry->float_modes[1];
    return (asked & mask) == mask;
}

static bool supports_float_modes(const Device *device, const EntryPoint *entry, Error *error) {
    for (uint32_t width = 0; width < 3; width++) {
        const uint32_t missing = entry->float_modes[width] & ~device->profile.float_modes[width];
        if (missing)
            return fail(error, ERROR_UNSUPPORTED, "the device lacks %s for f%u",
                        float_mode_names[__builtin_ctz(missing)], 16U << width);
    }
    const VkPhysicalDeviceVulkan12Properties *v12 = &device->properties.v12;
    if (modes_conflict(entry, FLOAT_DENORM_PRESERVE | FLOAT_DENORM_FLUSH,
                       v12->denormBehaviorIndependence) ||
        modes_conflict(entry, FLOAT_ROUND_EVEN | FLOAT_ROUND_ZERO, v12->roundingModeIndependence))
        return lacks(error, "float controls that differ between widths");
    return true;
}

static bool supports_subgroup_operation(const Device *device, const Shader *shader,
                                        const Instruction *instruction, Error *error) {
    const bool is_quad = instruction->opcode == SpvOpGroupNonUniformQuadBroadcast ||
                         instruction->opcode == SpvOpGroupNonUniformQuadSwap;
    if (!(device->profile.subgroup_stages >> shader->stage & 1) ||
        (is_quad && shader->stage == STAGE_VERTEX &&
         !device->properties.v11.subgroupQuadOperationsInAllStages))
        return fail(error, ERROR_UNSUPPORTED, "the device lacks %s in %s shaders",
                    operations[instruction->op].name, stage_name(shader->stage));
    const Scalar scalar = shader->module->ids[instruction->type].type->scalar;
    return scalar_size(scalar) == 4 || scalar == SCALAR_F64 ||
           device->features.v12.shaderSubgroupExtendedTypes ||
           lacks(error, "shaderSubgroupExtendedTypes");
}

static bool supports_subgroups(const Device *device, const Shader *shader, Error *error) {
    const EntryPoint *entry = shader->entry_point;
    if (!shader_uses_subgroups(shader))
        return true;
    for (uint32_t i = 0; i < entry->functions.count; i++) {
        const Function *function = entry->functions.items[i];
        for (uint32_t at = function->first; at < function->last; at++) {
            const Instruction *instruction = &shader->module->instructions[at];
            if (operations[instruction->op].family == FAMILY_SUBGROUP &&
                !supports_subgroup_operation(device, shader, instruction, error))
                return false;
        }
    }
    return true;
}

bool shader_uses_subgroups(const Shader *shader) {
    for (uint32_t i = 0; i < shader->module->capabilities.count; i++) {
        const SpvCapability capability = shader->module->capabilities.items[i];
        if ((capability >= SpvCapabilityGroupNonUniform &&
             capability <= SpvCapabilityGroupNonUniformQuad) ||
            capability == SpvCapabilitySubgroupBallotKHR ||
            capability == SpvCapabilitySubgroupVoteKHR)
            return true;
    }
    return false;
}

bool device_supports(const Device *device, const Shader *shader, Error *error) {
    const Module *module = shader->module;
    if (module->version > device->profile.spirv_version)
        return lacks(error, "SPIR-V 1.6");
    for (uint32_t i = 0; i < module->capabilities.count; i++)
        if (!device_supports_capability(device, module->capabilities.items[i], error))
            return false;
    for (uint32_t i = 0; i < module->extensions.count; i++)
        if (!offers_extension(device, module->extensions.items[i]))
            return lacks(error, module->extensions.items[i]);
    return supports_float_modes(device, shader->entry_point, error) &&
           supports_subgroups(device, shader, error);
}
