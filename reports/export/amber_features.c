// What a script must ask of the device for a module's capabilities and extensions.
#include "reports/export/amber.h"

#define FEATURE(name) "DEVICE_FEATURE " name
#define EXTENSION(name) "DEVICE_EXTENSION " name

static const struct {
    SpvCapability capability;
    const char *lines[2];
} requirements[] = {
    {SpvCapabilityFloat64, {FEATURE("shaderFloat64")}},
    {SpvCapabilityInt64, {FEATURE("shaderInt64")}},
    {SpvCapabilityInt16, {FEATURE("shaderInt16")}},
    {SpvCapabilityClipDistance, {FEATURE("shaderClipDistance")}},
    {SpvCapabilityCullDistance, {FEATURE("shaderCullDistance")}},
    {SpvCapabilitySampleRateShading, {FEATURE("sampleRateShading")}},
    {SpvCapabilityInterpolationFunction, {FEATURE("sampleRateShading")}},
    {SpvCapabilityImageGatherExtended, {FEATURE("shaderImageGatherExtended")}},
    {SpvCapabilityMinLod, {FEATURE("shaderResourceMinLod")}},
    {SpvCapabilityStorageImageExtendedFormats, {FEATURE("shaderStorageImageExtendedFormats")}},
    {SpvCapabilityStorageImageReadWithoutFormat, {FEATURE("shaderStorageImageReadWithoutFormat")}},
    {SpvCapabilityStorageImageWriteWithoutFormat,
     {FEATURE("shaderStorageImageWriteWithoutFormat")}},
    {SpvCapabilityFloat16,
     {EXTENSION("VK_KHR_shader_float16_int8"), FEATURE("Float16Int8Features.shaderFloat16")}},
    {SpvCapabilityInt8,
     {EXTENSION("VK_KHR_shader_float16_int8"), FEATURE("Float16Int8Features.shaderInt8")}},
    {SpvCapabilityStorageBuffer8BitAccess,
     {EXTENSION("VK_KHR_8bit_storage"), FEATURE("Storage8BitFeatures.storageBuffer8BitAccess")}},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess,
     {EXTENSION("VK_KHR_8bit_storage"),
      FEATURE("Storage8BitFeatures.uniformAndStorageBuffer8BitAccess")}},
    {SpvCapabilityStoragePushConstant8,
     {EXTENSION("VK_KHR_8bit_storage"), FEATURE("Storage8BitFeatures.storagePushConstant8")}},
    {SpvCapabilityStorageBuffer16BitAccess,
     {EXTENSION("VK_KHR_16bit_storage"), FEATURE("Storage16BitFeatures.storageBuffer16BitAccess")}},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess,
     {EXTENSION("VK_KHR_16bit_storage"),
      FEATURE("Storage16BitFeatures.uniformAndStorageBuffer16BitAccess")}},
    {SpvCapabilityStoragePushConstant16,
     {EXTENSION("VK_KHR_16bit_storage"), FEATURE("Storage16BitFeatures.storagePushConstant16")}},
    {SpvCapabilityStorageInputOutput16,
     {EXTENSION("VK_KHR_16bit_storage"), FEATURE("Storage16BitFeatures.storageInputOutput16")}},
    // The amber program never enables VariablePointerFeatures, and then fails a script that asks.
    {SpvCapabilityVariablePointers, {EXTENSION("VK_KHR_variable_pointers")}},
    {SpvCapabilityVariablePointersStorageBuffer, {EXTENSION("VK_KHR_variable_pointers")}},
    {SpvCapabilityVulkanMemoryModel, {FEATURE("VulkanMemoryModelFeatures.vulkanMemoryModel")}},
    {SpvCapabilityVulkanMemoryModelDeviceScope,
     {FEATURE("VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope")}},
    {SpvCapabilityGroupNonUniformVote, {FEATURE("SubgroupSupportedOperations.vote")}},
    {SpvCapabilityGroupNonUniformArithmetic, {FEATURE("SubgroupSupportedOperations.arithmetic")}},
    {SpvCapabilityGroupNonUniformBallot, {FEATURE("SubgroupSupportedOperations.ballot")}},
    {SpvCapabilityGroupNonUniformShuffle, {FEATURE("SubgroupSupportedOperations.shuffle")}},
    {SpvCapabilityGroupNonUniformShuffleRelative,
     {FEATURE("SubgroupSupportedOperations.shuffleRelative")}},
    {SpvCapabilityGroupNonUniformClustered, {FEATURE("SubgroupSupportedOperations.clustered")}},
    {SpvCapabilityGroupNonUniformQuad, {FEATURE("SubgroupSupportedOperations.quad")}},
    {SpvCapabilityDemoteToHelperInvocation,
     {EXTENSION("VK_EXT_shader_demote_to_helper_invocation")}},
    {SpvCapabilityDotProduct, {EXTENSION("VK_KHR_shader_integer_dot_product")}},
    {SpvCapabilityInt64Atomics, {EXTENSION("VK_KHR_shader_atomic_int64")}},
    {SpvCapabilityMultiView, {EXTENSION("VK_KHR_multiview")}},
    {SpvCapabilityDrawParameters, {EXTENSION("VK_KHR_shader_draw_parameters")}},
};

// The SPIR-V extensions that no capability above stands for.
static const struct {
    const char *extension, *line;
} extensions[] = {
    {"SPV_KHR_float_controls", EXTENSION("VK_KHR_shader_float_controls")},
    {"SPV_KHR_float_controls2", EXTENSION("VK_KHR_shader_float_controls2")},
    {"SPV_KHR_non_semantic_info", EXTENSION("VK_KHR_shader_non_semantic_info")},
    {"SPV_KHR_storage_buffer_storage_class", EXTENSION("VK_KHR_storage_buffer_storage_class")},
    {"SPV_KHR_terminate_invocation", EXTENSION("VK_KHR_shader_terminate_invocation")},
};

// Amber links a feature structure to itself when it is asked for two of its members, and hangs
// unless another structure follows. This one sorts last, and changes nothing for the shader.
static const char chain_end[] =
    FEATURE("ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory");

void amber_require(Script *script, const char *line) {
    Arena *arena = script->arena;
    const char *before = text_string(&script->features);
    if (strstr(before, arena_printf(arena, "%s\n", line)))
        return;
    const char *member = strstr(line, "Features.");
    const bool doubles =
        member && strstr(before, arena_strndup(arena, line, (size_t)(member - line)));
    text_append(arena, &script->features, "%s\n", line);
    if (doubles)
        amber_require(script, chain_end);
}

void amber_require_module(Script *script, Words words) {
    const Module *module = module_parse(script->arena, words, nullptr, script->bailout->error);
    if (!module)
        longjmp(script->bailout->jump, 1);
    for (size_t i = 0; i < COUNT_OF(requirements); i++)
        for (size_t j = 0; j < 2 && requirements[i].lines[j]; j++)
            if (module_has_capability(module, requirements[i].capability))
                amber_require(script, requirements[i].lines[j]);
    for (uint32_t i = 0; i < module->extensions.count; i++)
        for (size_t j = 0; j < COUNT_OF(extensions); j++)
            if (strcmp(module->extensions.items[i], extensions[j].extension) == 0)
                amber_require(script, extensions[j].line);
}
