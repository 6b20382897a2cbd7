// Simplifies what a shader computes on: its inputs, its constants and its memory.
#include "reducers/passes.h"

enum { PIECES_OF_RESOURCE = 4 };

typedef enum { DATA_INPUT, DATA_CONSTANT, DATA_SPECIALISED, DATA_RESOURCE } DataKind;

static void find_inputs(Survey *survey) {
    for (uint32_t i = survey->module->first_function; i < survey->module->instruction_count; i++)
        if (draft_is_input(survey->draft, survey->module->instructions[i].result))
            survey_add(survey, i, DATA_INPUT);
}

static void inputs_to_constants(Rewrite *rewrite, const Site *sites, uint32_t count) {
    for (const Site *site = sites; site < sites + count; site++) {
        const Id id = rewrite->module->instructions[site->at].result;
        const Type *const type = rewrite->module->ids[id].type;
        const uint64_t *const values =
            draft_port(&rewrite->draft, id)->values + rewrite->draft.lane * type->leaf_count;
        editor_replace_uses(rewrite->editor, id, constant_of(rewrite->editor, type, values));
        editor_remove(rewrite->editor, site->at);
    }
}

static void find_data(Survey *survey) {
    const Module *const module = survey->module;
    const Case *const test_case = &survey->draft->test_case;
    for (uint32_t r = 0; r < test_case->resources.count; r++)
        for (uint32_t piece = 0; piece < PIECES_OF_RESOURCE; piece++)
            if (test_case->resources.items[r].kind == RESOURCE_BUFFER &&
                test_case->resources.items[r].addresses.count == 0)
                survey_add(survey, r * PIECES_OF_RESOURCE + piece, DATA_RESOURCE);
    for (uint32_t i = 0; i < module->first_function; i++) {
        const Instruction *const constant = &module->instructions[i];
        const IdInfo *const info = &module->ids[constant->result];
        if (constant->op == OP_Constant && !leaf_is_plain(info->type->scalar, info->bits))
            survey_add(survey, i, DATA_CONSTANT);
        else if ((constant->op >= OP_SpecConstantTrue && constant->op <= OP_SpecConstant) ||
                 constant->op == OP_SpecConstantComposite ||
                 constant->opcode == SpvOpSpecConstantOp)
            survey_add(survey, i, DATA_SPECIALISED);
    }
    find_inputs(survey);
}

static void make_input_plain(Rewrite *rewrite, Id id) {
    const Type *const type = rewrite->module->ids[id].type;
    const uint32_t count = draft_lanes(&rewrite->draft) * type->leaf_count;
    uint64_t *const values = NEW_ARRAY(rewrite->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = scalar_from_double(type_leaf(type, i % type->leaf_count)->scalar,
                                       draft_port(&rewrite->draft, id)->values[i] != 0);
    rewrite_set_port(rewrite, id, &(Port){.values = values});
}

static void make_constant_plain(Rewrite *rewrite, uint32_t index) {
    const Scalar scalar =
        rewrite->module->ids[rewrite->module->instructions[index].type].type->scalar;
    rewrite_set_constant(rewrite, index, scalar, scalar_from_double(scalar, 1));
}

static void zero_piece(Rewrite *rewrite, uint32_t resource, uint32_t piece) {
    Bytes *const bytes = &rewrite->draft.test_case.resources.items[resource].data;
    uint8_t *const data = arena_copy(rewrite->arena, bytes->data, bytes->size);
    const size_t start = bytes->size / 8 * piece / PIECES_OF_RESOURCE * 8;
    const size_t end = bytes->size / 8 * (piece + 1) / PIECES_OF_RESOURCE * 8;
    memset(data + start, 0, end - start);
    bytes->data = data;
}

static void freeze(Rewrite *rewrite, uint32_t index) {
    const Module *const module = rewrite->module;
    const Id id = module->instructions[index].result;
    uint64_t bits = module->ids[id].bits;
    const bool known = module->ids[id].type->kind == TYPE_SCALAR &&
                       (module->instructions[index].opcode != SpvOpSpecConstantOp ||
                        module_constant(module, id, &bits));
    editor_replace_uses(
        rewrite->editor, id,
        constant_of(rewrite->editor, module->ids[id].type, known ? &bits : nullptr));
    editor_remove(rewrite->editor, index);
}

static void make_data_plain(Rewrite *rewrite, const Site *sites, uint32_t count) {
    const Module *const module = rewrite->module;
    for (const Site *site = sites; site < sites + count; site++)
        switch ((DataKind)site->detail) {
        case DATA_INPUT: make_input_plain(rewrite, module->instructions[site->at].result); break;
        case DATA_CONSTANT: make_constant_plain(rewrite, site->at); break;
        case DATA_SPECIALISED: freeze(rewrite, site->at); break;
        case DATA_RESOURCE:
            zero_piece(rewrite, site->at / PIECES_OF_RESOURCE, site->at % PIECES_OF_RESOURCE);
            break;
        }
}

const Pass pass_inputs_to_constants = {"make inputs constant", PASS_SAME_RESULT, find_inputs,
                                       inputs_to_constants};
const Pass pass_plain_data = {"simplify data", 0, find_data, make_data_plain};
