// Questions about a parsed module and its instructions.
#include "core/module.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

bool module_has_capability(const Module *module, SpvCapability capability) {
    for (uint32_t i = 0; i < module->capabilities.count; i++)
        if (module->capabilities.items[i] == capability)
            return true;
    return false;
}

uint32_t module_decoration(const Module *module, Id id, uint32_t member, SpvDecoration kind,
                           uint32_t absent) {
    for (const Decoration *each = module->ids[id].decorations; each; each = each->next)
        if (each->member == member && each->kind == kind)
            return each->value;
    return absent;
}

uint32_t module_body_size(const Module *module) {
    uint32_t size = 0;
    for (uint32_t b = 0; b < module->blocks.count; b++)
        for (uint32_t i = module->blocks.items[b].first + 1; i <= module->blocks.items[b].last; i++)
            size += operations[module->instructions[i].op].family != FAMILY_META;
    return size;
}

const Block *module_block_at(const Module *module, uint32_t instruction) {
    uint32_t low = 0;
    uint32_t high = module->blocks.count;
    while (low < high) {
        const Block *const middle = &module->blocks.items[low + (high - low) / 2];
        if (instruction < middle->first)
            high = low + (high - low) / 2;
        else if (instruction > middle->last)
            low += (high - low) / 2 + 1;
        else
            return middle;
    }
    return nullptr;
}

static const Instruction *defined_by(const Module *module, Id id, Op op) {
    const Instruction *const definition = id < module->bound ? module->ids[id].definition : nullptr;
    return definition && definition->op == op && definition->operand_count > 0 ? definition
                                                                               : nullptr;
}

static const char *format_line(Arena *arena, const Module *module, Id file, uint64_t line) {
    const Instruction *const name = defined_by(module, file, OP_String);
    return arena_printf(arena, "%s:%u", name ? (const char *)name->operands : "", (uint32_t)line);
}

static bool is_debug_info(const Module *module, const Instruction *instruction, uint32_t number) {
    return instruction->op == OP_NON_SEMANTIC && instruction->operands[-1] == number &&
           strcmp((const char *)module->ids[instruction->operands[-2]].definition->operands,
                  "NonSemantic.Shader.DebugInfo.100") == 0;
}

const char *module_source_line(Arena *arena, const Module *module, uint32_t instruction) {
    const Block *const block = module_block_at(module, instruction);
    for (uint32_t i = instruction; block && i > block->first; i--) {
        const Instruction *const line = &module->instructions[i];
        if (line->op == OP_NoLine ||
            is_debug_info(module, line, NonSemanticShaderDebugInfo100DebugNoLine))
            break;
        if (line->operand_count < 2)
            continue;
        if (line->op == OP_Line)
            return format_line(arena, module, line->operands[0], line->operands[1]);
        uint64_t number = 0;
        if (is_debug_info(module, line, NonSemanticShaderDebugInfo100DebugLine) &&
            module_constant(module, line->operands[1], &number)) {
            const Instruction *const source =
                defined_by(module, line->operands[0], OP_NON_SEMANTIC);
            return format_line(arena, module, source ? source->operands[0] : 0, number);
        }
    }
    return nullptr;
}

// The words of one literal and its label.
static uint32_t switch_case_words(const Module *module, const Instruction *terminator) {
    const Id selector = terminator->operands[0];
    const Type *const type = selector < module->bound ? module->ids[selector].type : nullptr;
    return type && scalar_size(type->scalar) == 8 ? 3 : 2;
}

// Each mask is followed by a literal if it has Aligned, then by the ids of scopes.
static bool memory_operand_is_id(const Instruction *instruction, uint32_t first, uint32_t operand) {
    for (uint32_t at = first; at < operand;) {
        const uint32_t mask = instruction->operands[at++];
        at += (mask & SpvMemoryAccessAlignedMask) != 0;
        const uint32_t scopes =
            (uint32_t)__builtin_popcount(mask & (SpvMemoryAccessMakePointerAvailableMask |
                                                 SpvMemoryAccessMakePointerVisibleMask));
        if (operand >= at && operand < at + scopes)
            return true;
        at += scopes;
    }
    return operand < first;
}

bool instruction_operand_is_id(const Module *module, const Instruction *instruction,
                               uint32_t operand) {
    switch (instruction->op) {
    case OP_Switch:
        return operand < 2 || (operand - 1) % switch_case_words(module, instruction) == 0;
    case OP_EntryPoint:
        return operand == 1 || operand >= 3 + strlen((const char *)&instruction->operands[2]) / 4;
    case OP_Source: return operand == 2;
    case OP_GroupMemberDecorate: return operand == 0 || operand % 2 == 1;
    case OP_Load: return memory_operand_is_id(instruction, 1, operand);
    case OP_Store:
    case OP_CopyMemory: return memory_operand_is_id(instruction, 2, operand);
    default: break;
    }
    const char *pattern = operations[instruction->op].operands;
    for (; operand > 0 && pattern[1] != '*' && pattern[1] != '\0'; operand--)
        pattern++;
    return *pattern == 'i';
}

uint32_t instruction_target_count(const Module *module, const Instruction *terminator) {
    switch (terminator->op) {
    case OP_Branch: return 1;
    case OP_BranchConditional: return 2;
    case OP_Switch:
        return 1 + (terminator->operand_count - 2U) / switch_case_words(module, terminator);
    default: return 0;
    }
}

Id instruction_target(const Module *module, const Instruction *terminator, uint32_t index) {
    if (terminator->op == OP_Switch)
        return terminator->operands[1 + index * switch_case_words(module, terminator)];
    return terminator->operands[terminator->op == OP_Branch ? 0 : 1 + index];
}

uint64_t instruction_case_value(const Module *module, const Instruction *terminator,
                                uint32_t index) {
    const uint32_t *const literal =
        &terminator->operands[2 + (index - 1) * switch_case_words(module, terminator)];
    // A narrow signed literal is written sign-extended.
    return (literal[0] | (uint64_t)literal[1] << 32) &
           scalar_mask(module->ids[terminator->operands[0]].type->scalar);
}
