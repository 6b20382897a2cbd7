// Refuses, by name, the valid modules that shdiff does not run.
#include "core/limits.h"
#include "core/module.h"
#include "core/spirv_tools.h"

#define refuse(error, ...) fail(error, ERROR_UNSUPPORTED, __VA_ARGS__)

static const char *model_name(SpvExecutionModel model) {
    switch (model) {
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelTessellationEvaluation: return "tessellation shaders";
    case SpvExecutionModelGeometry: return "geometry shaders";
    case SpvExecutionModelKernel: return "OpenCL kernels";
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT: return "task and mesh shaders";
    default: return "ray tracing shaders";
    }
}

static bool refuse_instruction(Arena *arena, const Module *module, const Instruction *instruction,
                               const char *why, Error *error) {
    const char *const *const lines = spirv_disassemble_lines(arena, module->words, error);
    if (!lines)
        return refuse(error, "%s: opcode %u", why, instruction->opcode);
    return refuse(error, "%s: %s", why, lines[module_index_of(module, instruction)]);
}

static bool result_supported(Arena *arena, const Module *module, const Instruction *instruction,
                             Error *error) {
    const Type *const type = module->ids[instruction->result].type;
    const Type *const held = type->kind == TYPE_POINTER ? type->element : type;
    if (held->kind == TYPE_UNSUPPORTED)
        return refuse_instruction(arena, module, module->ids[held->id].definition,
                                  "this type is not supported", error);
    if (type->leaf_count > LIMIT_VALUE_SCALARS)
        return refuse(error, "%%%u holds more than the limit of %d scalars in one value",
                      instruction->result, LIMIT_VALUE_SCALARS);
    if (instruction->op != OP_Variable)
        return true;
    const bool is_own = type->storage == SpvStorageClassFunction ||
                        type->storage == SpvStorageClassPrivate ||
                        type->storage == SpvStorageClassWorkgroup;
    const uint32_t limit = is_own ? LIMIT_VARIABLE_BYTES : LIMIT_RESOURCE_BYTES;
    if (module->ids[instruction->result].layout->size > limit)
        return refuse(error, "the variable %%%u is larger than the limit of %u MiB",
                      instruction->result, limit >> 20);
    return true;
}

static bool instruction_supported(Arena *arena, const Module *module,
                                  const Instruction *instruction, Error *error) {
    if (instruction->op == OP_UNKNOWN)
        return refuse_instruction(arena, module, instruction, "this instruction is not supported",
                                  error);
    return !instruction->type || result_supported(arena, module, instruction, error);
}

static bool functions_supported(Arena *arena, const Module *module, const EntryPoint *entry,
                                Error *error) {
    uint32_t *const inlined = NEW_ARRAY(arena, uint32_t, module->functions.count);
    uint32_t *const depth = NEW_ARRAY(arena, uint32_t, module->functions.count);
    for (uint32_t f = 0; f < entry->functions.count; f++) {
        const Function *const function = entry->functions.items[f];
        const uint32_t caller = module->ids[function->id].index;
        for (uint32_t i = function->first; i < function->last; i++) {
            const Instruction *const instruction = &module->instructions[i];
            if (!instruction_supported(arena, module, instruction, error))
                return false;
            inlined[caller]++;
            if (instruction->op == OP_FunctionCall) {
                const uint32_t callee = module->ids[instruction->operands[0]].index;
                inlined[caller] += inlined[callee];
                depth[caller] = MAX(depth[caller], depth[callee] + 1);
            }
            if (inlined[caller] > LIMIT_INLINED_INSTRUCTIONS)
                return refuse(error,
                              "with its calls inlined, %s is past the limit of %d "
                              "instructions",
                              entry->name, LIMIT_INLINED_INSTRUCTIONS);
        }
        if (depth[caller] >= LIMIT_CALL_DEPTH)
            return refuse(error, "calls nest deeper than the limit of %d", LIMIT_CALL_DEPTH);
    }
    return true;
}

static bool builtin_is_provided(SpvBuiltIn builtin) {
    switch (builtin) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInFragCoord:
    case SpvBuiltInPointCoord:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInHelperInvocation:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInSampleId:
    case SpvBuiltInSampleMask:
    case SpvBuiltInSamplePosition:
    case SpvBuiltInShadingRateKHR:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask: return true;
    default: return false;
    }
}

static const Instruction *builtin_decoration(const Module *module, const Instruction *variable) {
    for (const Instruction *each = module->instructions; each < variable; each++)
        if (each->op == OP_Decorate && each->operands[0] == variable->result &&
            each->operands[1] == SpvDecorationBuiltIn)
            return each;
    return variable;
}

static bool globals_supported(Arena *arena, const Module *module, const EntryPoint *entry,
                              Error *error) {
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const instruction = &module->instructions[i];
        if (instruction->type && instruction->op != OP_Variable &&
            !instruction_supported(arena, module, instruction, error))
            return false;
    }
    for (uint32_t i = 0; i < entry->variables.count; i++) {
        const Variable *const variable = entry->variables.items[i];
        const Instruction *const declaration = module->ids[variable->id].definition;
        if (!instruction_supported(arena, module, declaration, error))
            return false;
        if (variable->builtin != SpvBuiltInMax &&
            (variable->kind == VARIABLE_UNSUPPORTED ||
             (variable->kind == VARIABLE_BUILTIN_INPUT && !builtin_is_provided(variable->builtin))))
            return refuse_instruction(arena, module, builtin_decoration(module, declaration),
                                      "this built-in is not supported", error);
        if (variable->kind == VARIABLE_UNSUPPORTED)
            return refuse_instruction(
                arena, module, declaration,
                "the storage class, built-in or location of this variable is not supported", error);
    }
    return true;
}

bool entry_point_supported(Arena *arena, const Module *module, const EntryPoint *entry,
                           Error *error) {
    if (entry->stage == STAGE_OTHER)
        return refuse(error, "%s are not supported", model_name(entry->model));
    const double lanes = (double)entry->local_size[0] * entry->local_size[1] * entry->local_size[2];
    if (lanes < 1 || lanes > LIMIT_WORKGROUP_LANES)
        return refuse(error, "a workgroup of %.0f invocations is outside the limits of 1 to %d",
                      lanes, LIMIT_WORKGROUP_LANES);
    return functions_supported(arena, module, entry, error) &&
           globals_supported(arena, module, entry, error);
}
