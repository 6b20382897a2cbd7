// Front ends such as Tint declare the capabilities of a type whether or not a shader uses them.
// Vulkan forbids even declaring one that the device lacks, so such a declaration is taken out.
#include "backends/vulkan/device.h"
#include "core/editor.h"
#include "core/spirv_tools.h"

typedef struct {
    SpvCapability capability;
    // It is needed by a pointer into one of these classes to a scalar of this size. With no size,
    // the validator tells whether it is needed.
    uint32_t scalar_size, class_count;
    SpvStorageClass classes[3];
} Optional;

#define BUFFERS                                                                                    \
    3, {                                                                                           \
        SpvStorageClassUniform, SpvStorageClassStorageBuffer, SpvStorageClassPhysicalStorageBuffer \
    }

static const Optional optionals[] = {
    {.capability = SpvCapabilityFloat16},
    {.capability = SpvCapabilityFloat64},
    {.capability = SpvCapabilityInt8},
    {.capability = SpvCapabilityInt16},
    {.capability = SpvCapabilityInt64},
    {SpvCapabilityStorageInputOutput16, 2, 2, {SpvStorageClassInput, SpvStorageClassOutput}},
    {SpvCapabilityStoragePushConstant16, 2, 1, {SpvStorageClassPushConstant}},
    {SpvCapabilityStoragePushConstant8, 1, 1, {SpvStorageClassPushConstant}},
    {SpvCapabilityStorageBuffer16BitAccess, 2, BUFFERS},
    {SpvCapabilityStorageBuffer8BitAccess, 1, BUFFERS},
    {SpvCapabilityUniformAndStorageBuffer16BitAccess, 2, BUFFERS},
    {SpvCapabilityUniformAndStorageBuffer8BitAccess, 1, BUFFERS},
};

// For each type's id, the sizes of its scalars as a mask. A type comes after those that it holds.
static const uint8_t *scalar_sizes(Arena *arena, const Module *module) {
    uint8_t *sizes = NEW_ARRAY(arena, uint8_t, module->bound);
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Id id = module->instructions[i].result;
        const Type *type = id ? module->ids[id].type : nullptr;
        if (!type || type->id != id)
            continue;
        if (type->kind == TYPE_SCALAR)
            sizes[id] = (uint8_t)scalar_size(type->scalar);
        const uint32_t children = type->kind == TYPE_STRUCT ? type->count : type_is_composite(type);
        for (uint32_t child = 0; child < children; child++)
            sizes[id] |= sizes[type_child(type, child)->id];
    }
    return sizes;
}

static bool is_needed(const Module *module, const uint8_t *sizes, const Optional *optional) {
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *pointer = &module->instructions[i];
        for (uint32_t j = 0; pointer->opcode == SpvOpTypePointer && j < optional->class_count; j++)
            if (pointer->operands[0] == optional->classes[j] &&
                sizes[pointer->operands[1]] & optional->scalar_size)
                return true;
    }
    return false;
}

static bool is_idle(const Module *module, const uint8_t *sizes, SpvCapability capability) {
    for (size_t i = 0; i < COUNT_OF(optionals); i++)
        if (optionals[i].capability == capability)
            return !is_needed(module, sizes, &optionals[i]);
    return false;
}

const Shader *without_idle_capabilities(Arena *arena, const Device *device, const Shader *shader) {
    const Module *module = shader->module;
    Editor *editor = nullptr;
    Error ignored;
    for (uint32_t i = 0; module->instructions[i].opcode == SpvOpCapability; i++) {
        const SpvCapability capability = module->instructions[i].operands[0];
        if (device_supports_capability(device, capability, &ignored))
            continue;
        if (!is_idle(module, scalar_sizes(arena, module), capability))
            return shader;
        editor = editor ? editor : editor_open(arena, module);
        editor_remove(editor, i);
    }
    if (!editor)
        return shader;
    Shader *trimmed = arena_copy(arena, shader, sizeof *shader);
    trimmed->words = editor_write(editor);
    trimmed->module = nullptr;
    return spirv_validate(trimmed->words, &ignored) && shader_parse(arena, trimmed, &ignored)
               ? trimmed
               : shader;
}
