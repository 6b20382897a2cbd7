// A Vulkan sampler either compares depths or does not, and only the instructions that it reaches
// say which. So each one's operand is followed back to its variables.
#include "backends/vulkan/job.h"

static uint8_t use_of(Op op) {
    switch (op) {
    case OP_ImageSampleImplicitLod:
    case OP_ImageSampleExplicitLod:
    case OP_ImageSampleProjImplicitLod:
    case OP_ImageSampleProjExplicitLod:
    case OP_ImageGather: return SAMPLER_READS;
    case OP_ImageSampleDrefImplicitLod:
    case OP_ImageSampleDrefExplicitLod:
    case OP_ImageSampleProjDrefImplicitLod:
    case OP_ImageSampleProjDrefExplicitLod:
    case OP_ImageDrefGather: return SAMPLER_COMPARES;
    default: return 0;
    }
}

static bool spread(uint8_t *uses, Id to, uint8_t use) {
    const bool changes = use & ~uses[to];
    uses[to] |= use;
    return changes;
}

// Passes what is done with an instruction's result on to the operands that it came from.
static bool follow(const Module *module, const Instruction *instruction, uint8_t *uses) {
    const uint32_t *operands = instruction->operands;
    const uint8_t use = uses[instruction->result];
    bool changed = false;
    switch (instruction->op) {
    case OP_SampledImage: return spread(uses, operands[1], use);
    case OP_Store: return spread(uses, operands[1], uses[operands[0]]);
    case OP_Load:
    case OP_CopyObject:
    case OP_AccessChain:
    case OP_InBoundsAccessChain: return spread(uses, operands[0], use);
    case OP_Select:
    case OP_Phi:
        for (uint32_t i = 0; use && i < instruction->operand_count; i++)
            changed |= spread(uses, operands[i], use);
        return changed;
    case OP_FunctionCall:
        for (uint32_t i = 1; i < instruction->operand_count; i++)
            changed |= spread(uses, operands[i],
                              uses[module_function(module, operands[0])->parameters[i - 1]]);
        return changed;
    default: return use_of(instruction->op) && spread(uses, operands[0], use_of(instruction->op));
    }
}

const uint8_t *sampler_uses(Arena *arena, const Shader *shader) {
    const EntryPoint *entry = shader->entry_point;
    uint8_t *uses = NEW_ARRAY(arena, uint8_t, shader->module->bound);
    // Callees first and each backwards, so only a loop's phi needs another round.
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < entry->functions.count; i++) {
            const Function *function = entry->functions.items[i];
            for (uint32_t at = function->last; at > function->first; at--)
                changed |= follow(shader->module, &shader->module->instructions[at], uses);
        }
    }
    return uses;
}
