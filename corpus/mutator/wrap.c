// Wraps one operation in control flow that depends on the lane. Its block is cut in two there.
#include "corpus/mutator/mutation.h"

// A loop's header must keep its merge instruction, and a sampled image must stay beside its use.
static bool may_wrap(const Module *module, const Instruction *instruction) {
    if (!is_plain_operation(module, instruction) ||
        type_of_id(module, instruction->operands[0])->id != instruction->type)
        return false;
    constexpr uint32_t REACH = 256; // a longer block is left alone, so that the search stays linear
    const Block *const block = module_block_at(module, module_index_of(module, instruction));
    if (block->continue_target || module_index_of(module, instruction) - block->first > REACH)
        return false;
    for (const Instruction *earlier = instruction; earlier->op != OP_Label; earlier--)
        if (earlier->op == OP_SampledImage)
            return false;
    return true;
}

static const Block *block_of(const Mutation *mutation, const Instruction *site) {
    return module_block_at(mutation->module, module_index_of(mutation->module, site));
}

static void rename_parent(const Mutation *mutation, const Block *successor, Id from, Id to) {
    for (uint32_t at = successor->first; at < successor->last; at++) {
        const Instruction *const phi = &mutation->module->instructions[at];
        if (phi->op != OP_Phi)
            continue;
        Id *const operands =
            arena_copy(mutation->arena, phi->operands, phi->operand_count * sizeof(Id));
        for (uint32_t i = 1; i < phi->operand_count; i += 2)
            operands[i] = operands[i] == from ? to : operands[i];
        redefine(mutation, phi, OP_Phi, (Words){operands, phi->operand_count});
    }
}

// Starts the block that holds what follows the site, and that the old block's jump now comes from.
static void start_rest(const Mutation *mutation, const Instruction *site, Id label) {
    const Module *const module = mutation->module;
    const Block *const block = block_of(mutation, site);
    const Instruction *const jump = &module->instructions[block->last];
    bool *const is_renamed = NEW_ARRAY(mutation->arena, bool, module->blocks.count);
    for (uint32_t i = 0; i < instruction_target_count(module, jump); i++) {
        const uint32_t successor = module->ids[instruction_target(module, jump, i)].index;
        if (!is_renamed[successor])
            rename_parent(mutation, &module->blocks.items[successor], block->label, label);
        is_renamed[successor] = true;
    }
    editor_emit_as(mutation->editor, label, OP_Label, 0, NO_WORDS);
}

// An if or a switch, in which one lane in four skips the operation and keeps its first operand.
bool mutate_into_selection(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, may_wrap);
    if (!site)
        return false;
    Editor *const editor = mutation->editor;
    const Id bits = emit_lane_bits(mutation, site, 2);
    const Id body = editor_new_id(editor), rest = editor_new_id(editor);
    if (random_chance(mutation->random, 1, 3)) {
        editor_emit(editor, OP_SelectionMerge, 0, WORDS(rest, SpvSelectionControlMaskNone));
        editor_emit(editor, OP_Switch, 0, WORDS(bits, body, 1, rest));
    } else {
        const Id one = editor_constant(editor, SCALAR_U32, 1);
        const Id skips =
            editor_emit(editor, OP_IEqual, editor_type(editor, SCALAR_BOOL, 1), WORDS(bits, one));
        editor_emit(editor, OP_SelectionMerge, 0, WORDS(rest, SpvSelectionControlMaskNone));
        editor_emit(editor, OP_BranchConditional, 0, WORDS(skips, rest, body));
    }
    editor_emit_as(editor, body, OP_Label, 0, NO_WORDS);
    const Id value = emit_copy(mutation, site, nullptr);
    editor_emit(editor, OP_Branch, 0, WORDS(rest));
    start_rest(mutation, site, rest);
    redefine(mutation, site, OP_Phi,
             WORDS(value, body, site->operands[0], block_of(mutation, site)->label));
    return true;
}

// The operation is applied to its own result a few times: as often in every lane, or not.
bool mutate_into_loop(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, may_wrap);
    if (!site)
        return false;
    Editor *const editor = mutation->editor;
    const bool is_unrolled = random_chance(mutation->random, 1, 2);
    const Id trips =
        is_unrolled ? editor_constant(editor, SCALAR_U32, 1 + random_below(mutation->random, 3))
                    : emit_lane_bits(mutation, site, 2);
    const Id word = editor_type(editor, SCALAR_U32, 1), before = block_of(mutation, site)->label;
    const Id header = editor_new_id(editor), body = editor_new_id(editor),
             rest = editor_new_id(editor);
    const Id next_count = editor_new_id(editor), next_value = editor_new_id(editor);
    editor_emit(editor, OP_Branch, 0, WORDS(header));
    editor_emit_as(editor, header, OP_Label, 0, NO_WORDS);
    const Id count =
        editor_emit(editor, OP_Phi, word,
                    WORDS(editor_constant(editor, SCALAR_U32, 0), before, next_count, body));
    Id *const operands =
        arena_copy(mutation->arena, site->operands, site->operand_count * sizeof(Id));
    operands[0] =
        editor_emit(editor, OP_Phi, site->type, WORDS(site->operands[0], before, next_value, body));
    const Id goes_on =
        editor_emit(editor, OP_ULessThan, editor_type(editor, SCALAR_BOOL, 1), WORDS(count, trips));
    editor_emit(editor, OP_LoopMerge, 0,
                WORDS(rest, body, is_unrolled ? SpvLoopControlUnrollMask : SpvLoopControlMaskNone));
    editor_emit(editor, OP_BranchConditional, 0, WORDS(goes_on, body, rest));
    editor_emit_as(editor, body, OP_Label, 0, NO_WORDS);
    editor_emit_as(editor, next_value, site->op, site->type,
                   (Words){operands, site->operand_count});
    editor_emit_as(editor, next_count, OP_IAdd, word,
                   WORDS(count, editor_constant(editor, SCALAR_U32, 1)));
    editor_emit(editor, OP_Branch, 0, WORDS(header));
    start_rest(mutation, site, rest);
    redefine(mutation, site, OP_CopyObject, WORDS(operands[0]));
    return true;
}
