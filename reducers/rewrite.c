// The edits that several passes share.
#include "reducers/rewrite.h"

static Shader *own_shader(Rewrite *rewrite) {
    return &rewrite->draft.test_case.shaders.items[rewrite->draft.shader];
}

static void open_stage(Rewrite *rewrite) {
    rewrite->module = own_shader(rewrite)->module;
    rewrite->editor = editor_open(rewrite->arena, rewrite->module);
}

void rewrite_begin(Rewrite *rewrite, Arena *arena, const Draft *draft) {
    *rewrite = (Rewrite){.arena = arena, .draft = *draft};
    rewrite->bailout.error = NEW(arena, Error);
    rewrite->draft.test_case = case_copy(arena, &draft->test_case);
    rewrite->draft.ports = arena_copy(arena, draft->ports, draft->port_bound * sizeof(Port *));
    open_stage(rewrite);
}

void rewrite_abandon(Rewrite *rewrite) {
    longjmp(rewrite->bailout.jump, 1);
}

static void rename_parents(Rewrite *rewrite) {
    const Module *const module = rewrite->module;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const phi = &module->instructions[i];
        if (phi->op != OP_Phi)
            continue;
        uint32_t *const operands =
            arena_copy(rewrite->arena, phi->operands, phi->operand_count * sizeof(uint32_t));
        for (uint32_t k = 1; k < phi->operand_count; k += 2)
            if (rewrite->parents[operands[k]])
                operands[k] = rewrite->parents[operands[k]];
        editor_replace(rewrite->editor, i, OP_Phi, (Words){operands, phi->operand_count});
    }
    rewrite->parents = nullptr;
}

void rewrite_commit(Rewrite *rewrite) {
    if (rewrite->parents)
        rename_parents(rewrite);
    Shader *const shader = own_shader(rewrite);
    const Words words = editor_write(rewrite->editor);
    if (!words_equal(words, shader->words)) {
        shader->words = words;
        if (!shader_parse(rewrite->arena, shader, rewrite->bailout.error))
            rewrite_abandon(rewrite);
    }
    open_stage(rewrite);
}

void rewrite_tidy(Rewrite *rewrite, const Module *before, uint32_t tidiness) {
    own_shader(rewrite)->glsl = nullptr;
    rewrite->draft.test_case.choices = (Choices){};
    rewrite_commit(rewrite);
    if (rewrite->control_changed || tidiness == TIDY_ALL)
        mend_control(rewrite);
    sweep(rewrite, tidiness & TIDY_DEAD_CODE ? nullptr : before);
    if (tidiness & TIDY_BLOCKS) {
        join_blocks(rewrite, nullptr);
        sweep(rewrite, tidiness & TIDY_DEAD_CODE ? nullptr : before);
    }
    drop_unused_resources(rewrite->arena, &rewrite->draft.test_case);
}

void rewrite_set_constant(Rewrite *rewrite, uint32_t instruction, Scalar scalar, uint64_t bits) {
    if (scalar_is_signed(scalar))
        bits = (uint64_t)scalar_sign_extend(scalar, bits);
    const uint32_t halves[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    editor_replace(rewrite->editor, instruction, rewrite->module->instructions[instruction].op,
                   (Words){halves, scalar_size(scalar) == 8 ? 2 : 1});
}

void rewrite_set_port(Rewrite *rewrite, Id id, const Port *port) {
    Draft *const draft = &rewrite->draft;
    if (id >= draft->port_bound) {
        const uint32_t bound = MAX(id, rewrite->module->bound) + draft->port_bound / 4 + 64;
        const Port **const ports = NEW_ARRAY(rewrite->arena, const Port *, bound);
        memcpy(ports, draft->ports, draft->port_bound * sizeof(Port *));
        draft->ports = ports;
        draft->port_bound = bound;
    }
    draft->ports[id] = port ? arena_copy(rewrite->arena, port, sizeof *port) : nullptr;
}

static Id emit_input(Rewrite *rewrite, const Type *type, const uint64_t *values) {
    const Id input = editor_emit(rewrite->editor, OP_Undef, type->id, NO_WORDS);
    rewrite_set_port(rewrite, input, &(Port){.values = values});
    return input;
}

Id rewrite_uniform_input(Rewrite *rewrite, const Type *type, const uint64_t *leaves) {
    const uint32_t count = draft_lanes(&rewrite->draft) * type->leaf_count;
    uint64_t *const values = NEW_ARRAY(rewrite->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t leaf = i % type->leaf_count;
        values[i] = leaves ? leaves[leaf] : scalar_from_double(type_leaf(type, leaf)->scalar, 1);
    }
    return emit_input(rewrite, type, values);
}

// If other lanes were traced than the draft has now, the first of them stands for all.
Id rewrite_input(Rewrite *rewrite, Id value) {
    const Type *const type = rewrite->module->ids[value].type;
    const Held *const held = rewrite->held;
    const uint64_t *const seen = held && value < held->bound ? held->values[value] : nullptr;
    if (!type_fits_port(type) || !draft_is_simple(&rewrite->draft))
        return constant_of(rewrite->editor, type, seen);
    return seen && held->lanes == draft_lanes(&rewrite->draft)
               ? emit_input(rewrite, type, seen)
               : rewrite_uniform_input(rewrite, type, seen);
}

// A new id, so that the input has none of the instruction's decorations.
void rewrite_to_input(Rewrite *rewrite, uint32_t instruction) {
    const Instruction *const old = &rewrite->module->instructions[instruction];
    uint32_t place = instruction;
    while (old->op == OP_Phi && (rewrite->module->instructions[place].op == OP_Phi ||
                                 rewrite->module->instructions[place].op == OP_Line))
        place++;
    editor_remove(rewrite->editor, instruction);
    editor_seek(rewrite->editor, place);
    editor_replace_uses(rewrite->editor, old->result, rewrite_input(rewrite, old->result));
}

void rewrite_output(Rewrite *rewrite, const Type *type, Id value) {
    static const uint32_t needs[] = {0, FEATURE_VERTEX_STORES, FEATURE_FRAGMENT_STORES};
    if (!draft_is_simple(&rewrite->draft) || !type_fits_port(type) ||
        needs[own_shader(rewrite)->stage] & ~rewrite->judge->profile.features)
        return;
    rewrite_set_port(rewrite, editor_emit(rewrite->editor, OP_CopyObject, type->id, WORDS(value)),
                     &(Port){.is_output = true});
}

void rewrite_observe(Rewrite *rewrite, Id value, uint32_t before) {
    editor_seek(rewrite->editor, before);
    rewrite_output(rewrite, rewrite->module->ids[value].type, value);
}

void rewrite_move(Rewrite *rewrite, uint32_t instruction) {
    const Instruction *const moved = &rewrite->module->instructions[instruction];
    editor_remove(rewrite->editor, instruction);
    if (moved->op != OP_NON_SEMANTIC)
        editor_emit_as(rewrite->editor, moved->result, moved->op, moved->type,
                       instruction_operands(moved));
}

void rewrite_operand(Rewrite *rewrite, uint32_t instruction, uint32_t operand, uint32_t word) {
    const Instruction *const old = &rewrite->module->instructions[instruction];
    uint32_t *const operands =
        arena_copy(rewrite->arena, old->operands, old->operand_count * sizeof(uint32_t));
    operands[operand] = word;
    editor_replace(rewrite->editor, instruction, old->op, (Words){operands, old->operand_count});
}

void rewrite_rename_parent(Rewrite *rewrite, Id from, Id to) {
    if (!rewrite->parents)
        rewrite->parents = NEW_ARRAY(rewrite->arena, Id, rewrite->module->bound);
    rewrite->parents[from] = to;
}
