// Drops what a module says beside its code: unused declarations, decorations, modes, debug
// information and capabilities.
#include "core/spirv_tools.h"
#include "reducers/passes.h"

static void remove_instructions(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Module *const module = rewrite->module;
    for (const Site *site = sites; site < sites + count; site++) {
        const Instruction *const first = &module->instructions[site->at];
        const uint32_t last =
            first->op == OP_Function ? module_function(module, first->result)->last : site->at;
        for (uint32_t i = site->at; i <= last; i++)
            editor_remove(rewrite->editor, i);
    }
}

// There are any only while the bug needs some dead code, so that tidying may not take it all.
static void find_unused(Survey *survey) {
    const Module *const module = survey->module;
    const bool *const used = find_used_ids(survey->arena, module);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Type *const type = module->ids[instruction->result].type;
        const bool is_declared = i < module->first_function || instruction->op == OP_Function ||
                                 (type && !type_fits_port(type) && type->kind != TYPE_VOID &&
                                  instruction->op != OP_FunctionParameter);
        if (instruction->result && !used[instruction->result] && is_declared)
            survey_add(survey, i, 0);
    }
}

// Without these a module is invalid, or means something else to the harness.
static bool is_structural(SpvDecoration kind) {
    switch (kind) {
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationOffset:
    case SpvDecorationBuiltIn:
    case SpvDecorationLocation:
    case SpvDecorationComponent:
    case SpvDecorationIndex:
    case SpvDecorationFlat:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationInputAttachmentIndex:
    case SpvDecorationNonUniform:
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
    case SpvDecorationCoherent:
    case SpvDecorationVolatile:
    case SpvDecorationAliased:
    case SpvDecorationAliasedPointer:
    case SpvDecorationRestrictPointer: return true;
    default: return false;
    }
}

static bool is_optional(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_Decorate: return !is_structural((SpvDecoration)instruction->operands[1]);
    case OP_MemberDecorate: return !is_structural((SpvDecoration)instruction->operands[2]);
    case OP_ExecutionMode:
        return instruction->operands[1] >= SpvExecutionModeDenormPreserve &&
               instruction->operands[1] <= SpvExecutionModeRoundingModeRTZ;
    case OP_DecorateString:
    case OP_MemberDecorateString:
    case OP_Source:
    case OP_SourceContinued:
    case OP_SourceExtension:
    case OP_ModuleProcessed: return true;
    default: return false;
    }
}

static void find_annotations(Survey *survey) {
    for (uint32_t i = 0; i < survey->module->first_function; i++)
        if (is_optional(&survey->module->instructions[i]))
            survey_add(survey, i, 0);
}

static void find_hints(Survey *survey) {
    for (uint32_t i = survey->module->first_function; i < survey->module->instruction_count; i++)
        if (hint_operand(&survey->module->instructions[i]) != NONE)
            survey_add(survey, i, 0);
}

// A loop's hints may have operands of their own, which go too.
static void drop_hints(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (const Site *site = sites; site < sites + count; site++) {
        const Instruction *const old = &rewrite->module->instructions[site->at];
        if (old->op == OP_LoopMerge)
            editor_replace(rewrite->editor, site->at, OP_LoopMerge,
                           WORDS(old->operands[0], old->operands[1], SpvLoopControlMaskNone));
        else
            rewrite_operand(rewrite, site->at, hint_operand(old), 0);
    }
}

static bool is_valid_without(const Survey *survey, uint32_t instruction) {
    Editor *const editor = editor_open(survey->arena, survey->module);
    for (uint32_t i = 0; i < survey->sites.count; i++)
        editor_remove(editor, survey->sites.items[i].at);
    editor_remove(editor, instruction);
    Error error;
    return spirv_validate(editor_write(editor), &error);
}

// One capability can imply another, so that a module is valid with either; but a driver is asked
// for each by name. These are the ones that nothing else stands in for.
static bool is_droppable(const Module *module, const Instruction *declaration) {
    if (declaration->op != OP_Capability)
        return declaration->op == OP_Extension;
    const SpvCapability capability = (SpvCapability)declaration->operands[0];
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const type = &module->instructions[i];
        if ((type->op == OP_TypeFloat && type->operands[0] == 16 &&
             capability == SpvCapabilityFloat16) ||
            (type->op == OP_TypeInt && type->operands[0] == 16 &&
             capability == SpvCapabilityInt16) ||
            (type->op == OP_TypeInt && type->operands[0] == 8 && capability == SpvCapabilityInt8) ||
            (type->op == OP_TypeImage && capability != SpvCapabilityShader &&
             capability >= SpvCapabilityImageGatherExtended &&
             capability <= SpvCapabilityStorageImageWriteWithoutFormat))
            return false;
    }
    return capability != SpvCapabilityShader;
}

// The validator knows which are needless, and asking it is cheaper than asking the target.
static void find_capabilities(Survey *survey) {
    for (uint32_t i = 0; i < survey->module->first_function; i++)
        if (is_droppable(survey->module, &survey->module->instructions[i]) &&
            is_valid_without(survey, i))
            survey_add(survey, i, 0);
}

const Pass pass_drop_unused = {"drop unused declarations", 0, find_unused, remove_instructions};
const Pass pass_drop_annotations = {"drop decorations", 0, find_annotations, remove_instructions};
const Pass pass_drop_hints = {"drop hints", 0, find_hints, drop_hints};
const Pass pass_drop_capabilities = {"drop capabilities", 0, find_capabilities,
                                     remove_instructions};
