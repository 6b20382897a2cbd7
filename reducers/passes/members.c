// Drops the members of structs and blocks that no instruction names. The others keep their offsets.
#include "reducers/passes.h"

typedef struct {
    const Module *module;
    void *context;
    // For each index into a struct, with the operand that holds it.
    void (*visit)(void *context, const Type *type, uint32_t member, uint32_t operand);
} Walk;

static void walk_indices(const Walk *walk, const Instruction *instruction) {
    const Module *const module = walk->module;
    const bool is_chain =
        instruction->op == OP_AccessChain || instruction->op == OP_InBoundsAccessChain;
    if (!is_chain && instruction->op != OP_CompositeExtract &&
        instruction->op != OP_CompositeInsert && instruction->op != OP_ArrayLength)
        return;
    const uint32_t base = instruction->op == OP_CompositeInsert;
    const Type *type = module->ids[instruction->operands[base]].type;
    type = type->kind == TYPE_POINTER ? type->element : type;
    for (uint32_t k = base + 1; k < instruction->operand_count; k++) {
        uint64_t index = instruction->operands[k];
        if (type->kind == TYPE_STRUCT && is_chain)
            module_constant(module, instruction->operands[k], &index);
        if (type->kind == TYPE_STRUCT)
            walk->visit(walk->context, type, (uint32_t)index, k);
        type = type_child(type, (uint32_t)index);
    }
}

static bool **member_flags(Arena *arena, const Module *module) {
    bool **const flags = NEW_ARRAY(arena, bool *, module->bound);
    for (uint32_t i = 0; i < module->first_function; i++)
        if (module->instructions[i].op == OP_TypeStruct)
            flags[module->instructions[i].result] =
                NEW_ARRAY(arena, bool, module->instructions[i].operand_count);
    return flags;
}

static void mark_named(void *context, const Type *type, uint32_t member, uint32_t operand) {
    (void)operand;
    ((bool **)context)[type->id][member] = true;
}

static void pin_members(bool **named, const Type *type) {
    if (type->kind == TYPE_STRUCT)
        memset(named[type->id], true, type->count);
    for (uint32_t i = 0; i < (type->kind == TYPE_STRUCT ? type->count : type->kind == TYPE_ARRAY);
         i++)
        pin_members(named, type_child(type, i));
}

static void find_members(Survey *survey) {
    const Module *const module = survey->module;
    bool **const named = member_flags(survey->arena, module);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        walk_indices(&(Walk){module, named, mark_named}, &module->instructions[i]);
        if (draft_is_input(survey->draft, module->instructions[i].result))
            pin_members(named, module->ids[module->instructions[i].result].type);
    }
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const type = &module->instructions[i];
        for (uint32_t m = 0; type->op == OP_TypeStruct && m < type->operand_count; m++)
            if (!named[type->result][m] && type->operand_count > 1)
                survey_add(survey, type->result, m);
    }
}

typedef struct {
    Rewrite *rewrite;
    bool **dropped;
    const Instruction *instruction;
    uint32_t *operands;
} Renumbering;

static uint32_t new_index(const bool *dropped, uint32_t member) {
    uint32_t index = 0;
    for (uint32_t m = 0; m < member; m++)
        index += !dropped[m];
    return index;
}

static void renumber(void *context, const Type *type, uint32_t member, uint32_t operand) {
    const Renumbering *const renumbering = context;
    const uint32_t index = new_index(renumbering->dropped[type->id], member);
    if (index != member)
        renumbering->operands[operand] =
            instruction_operand_is_id(renumbering->rewrite->module, renumbering->instruction,
                                      operand)
                ? editor_constant(renumbering->rewrite->editor, SCALAR_U32, index)
                : index;
}

// The struct whose members are an instruction's operands, or 0.
static Id listed_struct(const Instruction *instruction) {
    switch (instruction->op) {
    case OP_TypeStruct: return instruction->result;
    case OP_CompositeConstruct:
    case OP_ConstantComposite:
    case OP_SpecConstantComposite: return instruction->type;
    default: return 0;
    }
}

static void drop_members(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Module *const module = rewrite->module;
    bool **const dropped = member_flags(rewrite->arena, module);
    for (const Site *site = sites; site < sites + count; site++)
        dropped[site->at][site->detail] = true;
    for (const Site *site = sites; site < sites + count; site++) // a struct keeps a member
        if (new_index(dropped[site->at], module->ids[site->at].type->count) == 0)
            dropped[site->at][0] = false;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const old = &module->instructions[i];
        uint32_t *const operands =
            arena_copy(rewrite->arena, old->operands, old->operand_count * sizeof(uint32_t));
        Words changed = {operands, old->operand_count};
        const bool *const listed = dropped[listed_struct(old)];
        if (old->op == OP_MemberName || old->op == OP_MemberDecorate ||
            old->op == OP_MemberDecorateString) {
            if (dropped[operands[0]][operands[1]]) {
                editor_remove(rewrite->editor, i);
                continue;
            }
            operands[1] = new_index(dropped[operands[0]], operands[1]);
        } else if (listed) {
            changed.count = 0;
            for (uint32_t m = 0; m < old->operand_count; m++)
                if (!listed[m])
                    operands[changed.count++] = old->operands[m];
        }
        walk_indices(&(Walk){module, &(Renumbering){rewrite, dropped, old, operands}, renumber},
                     old);
        if (!words_equal(changed, instruction_operands(old)))
            editor_replace(rewrite->editor, i, old->op, changed);
    }
}

const Pass pass_drop_members = {"drop struct members", 0, find_members, drop_members};
