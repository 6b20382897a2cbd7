// Changes a type throughout the module: other widths to 32 bits, signed to unsigned, and vectors to
// one of their components. A type that is left is one that the bug needs.
#include "reducers/passes.h"

static bool is_same_type(const Instruction *first, const Instruction *second) {
    return first->op == second->op &&
           words_equal(instruction_operands(first), instruction_operands(second));
}

// SPIR-V forbids two equal types, aggregates aside, and pointers must match to be passed.
static void merge_equal_types(Rewrite *rewrite) {
    for (bool merged = true; merged;) {
        rewrite_commit(rewrite);
        const Module *const module = rewrite->module;
        LIST(const Instruction *) distinct = {};
        merged = false;
        for (uint32_t i = 0; i < module->first_function; i++) {
            const Instruction *const type = &module->instructions[i];
            if (operations[type->op].family != FAMILY_TYPE || !type->result ||
                type->op == OP_TypeStruct || module->ids[type->result].decorations)
                continue;
            uint32_t d = 0;
            while (d < distinct.count && !is_same_type(distinct.items[d], type))
                d++;
            if (d == distinct.count) {
                LIST_PUSH(rewrite->arena, &distinct, type);
                continue;
            }
            editor_replace_uses(rewrite->editor, type->result, distinct.items[d]->result);
            editor_remove(rewrite->editor, i);
            merged = true;
        }
    }
}

static void drop_needless_conversions(Rewrite *rewrite) {
    const Module *const module = rewrite->module;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const convert = &module->instructions[i];
        if (convert->op != OP_UConvert && convert->op != OP_SConvert &&
            convert->op != OP_FConvert && convert->op != OP_Bitcast)
            continue;
        const Type *const from = module->ids[convert->operands[0]].type;
        const Type *const to = module->ids[convert->type].type;
        if (from == to) {
            editor_replace_uses(rewrite->editor, convert->result, convert->operands[0]);
            editor_remove(rewrite->editor, i);
        }
    }
    rewrite_commit(rewrite);
    for (uint32_t i = 0; i < rewrite->module->instruction_count; i++) {
        const Instruction *const convert = &rewrite->module->instructions[i];
        if ((convert->op == OP_UConvert || convert->op == OP_SConvert) &&
            scalar_size(rewrite->module->ids[convert->operands[0]].type->scalar) ==
                scalar_size(rewrite->module->ids[convert->type].type->scalar))
            editor_replace(rewrite->editor, i, OP_Bitcast, instruction_operands(convert));
    }
}

typedef struct {
    Scalar from, to;
    bool keeps_top; // an integer's highest bits stay the highest
} Retyping;

enum { KEEP_TOP = 1 << 8 }; // in a site's detail, beside the new scalar

// An integer keeps its value as a signed one if that fits; otherwise its top and bottom bits.
static uint64_t convert_bits(Retyping retyping, uint64_t bits) {
    const Scalar from = retyping.from;
    if (scalar_is_float(from))
        return scalar_from_double(retyping.to, scalar_to_double(from, bits));
    if (retyping.keeps_top)
        return bits << (64 - scalar_width(from)) >> 32;
    const int64_t value = scalar_sign_extend(from, bits);
    if (value == (int32_t)value)
        return (uint32_t)value;
    return (bits >> 32 & 0xffff0000U) | (bits & 0xffffU);
}

// An image's format fixes the type of its texels, and not every validator knows that.
static bool is_free_scalar(const Module *module, const Instruction *declaration) {
    if (declaration->op != OP_TypeInt && declaration->op != OP_TypeFloat)
        return false;
    for (uint32_t i = 0; i < module->first_function; i++)
        if (module->instructions[i].op == OP_TypeImage &&
            module->instructions[i].operands[0] == declaration->result)
            return false;
    return true;
}

static Scalar at_32_bits(Scalar scalar) {
    return scalar_is_float(scalar) ? SCALAR_F32 : scalar_integer(32, scalar_is_signed(scalar));
}

static void find_fancy_scalars(Survey *survey) {
    for (uint32_t i = 0; i < survey->module->first_function; i++) {
        const Instruction *const declaration = &survey->module->instructions[i];
        if (!is_free_scalar(survey->module, declaration))
            continue;
        const Scalar scalar = survey->module->ids[declaration->result].type->scalar;
        if (scalar_is_signed(scalar))
            survey_add(survey, i, scalar_integer(scalar_width(scalar), false));
        if (scalar_size(scalar) != 4 && !scalar_is_float(scalar))
            survey_add(survey, i, at_32_bits(scalar) | KEEP_TOP);
        if (scalar_size(scalar) != 4)
            survey_add(survey, i, at_32_bits(scalar));
    }
}

static void convert_input(Rewrite *rewrite, Id id, Retyping retyping) {
    const Type *const type = rewrite->module->ids[id].type;
    const uint32_t count = draft_lanes(&rewrite->draft) * type->leaf_count;
    uint64_t *const values = arena_copy(rewrite->arena, draft_port(&rewrite->draft, id)->values,
                                        count * sizeof(uint64_t));
    for (uint32_t i = 0; i < count; i++)
        if (type_leaf(type, i % type->leaf_count)->scalar == retyping.from)
            values[i] = convert_bits(retyping, values[i]) & scalar_mask(retyping.to);
    rewrite_set_port(rewrite, id, &(Port){.values = values});
}

// A bug may show only where NaNs or denormals are kept, so those modes go with the type.
static void move_float_modes(Rewrite *rewrite, uint32_t width) {
    for (uint32_t i = 0; i < rewrite->module->first_function; i++) {
        const Instruction *const mode = &rewrite->module->instructions[i];
        if (mode->op != OP_ExecutionMode || mode->operands[1] < SpvExecutionModeDenormPreserve ||
            mode->operands[1] > SpvExecutionModeRoundingModeRTZ)
            continue;
        if (mode->operands[2] == width)
            rewrite_operand(rewrite, i, 2, 32);
        else if (mode->operands[2] == 32)
            editor_remove(rewrite->editor, i);
    }
}

static void change_scalar(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Module *const module = rewrite->module;
    const Instruction *const declaration = &module->instructions[sites->at];
    const Scalar from = module->ids[declaration->result].type->scalar;
    const Scalar to = (Scalar)(sites->detail & ~KEEP_TOP);
    const Retyping retyping = {from, to, sites->detail & KEEP_TOP};
    const bool resizes = scalar_size(from) != scalar_size(to);
    editor_replace(rewrite->editor, sites->at, declaration->op,
                   scalar_is_float(to) ? WORDS(scalar_width(to))
                                       : WORDS(scalar_width(to), scalar_is_signed(to)));
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const uint64_t bits = module->ids[instruction->result].bits;
        if ((instruction->op == OP_Constant || instruction->op == OP_SpecConstant) &&
            instruction->type == declaration->result)
            rewrite_set_constant(rewrite, i, to, resizes ? convert_bits(retyping, bits) : bits);
        else if (resizes && draft_is_input(&rewrite->draft, instruction->result))
            convert_input(rewrite, instruction->result, retyping);
        else if (instruction->op == OP_Switch && scalar_size(from) == 8 && resizes &&
                 module->ids[instruction->operands[0]].type->scalar == from)
            rewrite_abandon(rewrite); // its literals would change in length
    }
    if (scalar_is_float(from))
        move_float_modes(rewrite, scalar_width(from));
    merge_equal_types(rewrite);
    drop_needless_conversions(rewrite);
}

// The values that showed a bug may not survive a change of width, as a shift by 40 does not. So
// these are tried too, lest one bug be taken for several, each of one width. Each row is cycled
// through, and integers drop the fractions.
static constexpr double fresh_values[][3] = {
    {13.25, 3.5, 6.75}, {-13.75, 3.5, 6.25}, {3.5, -6.25, 13.75}, {0.375, 0.75, 2.5}, {5, 5, 5}};

enum { MAX_FRESH_SIZE = 12 };

static void find_odd_widths(Survey *survey) {
    const Module *const module = survey->module;
    if (module->blocks.count > 1 || module_body_size(module) > MAX_FRESH_SIZE)
        return;
    for (uint32_t row = COUNT_OF(fresh_values); row-- > 0;)
        survey_add(survey, row, 0);
}

static uint64_t fresh_value(Scalar scalar, uint32_t row, uint32_t *turn) {
    const double value = fresh_values[row][(*turn)++ % COUNT_OF(fresh_values[0])];
    if (scalar == SCALAR_BOOL)
        return value > 4;
    return scalar_is_float(scalar) ? scalar_from_double(scalar, value)
                                   : (uint64_t)(int64_t)value & scalar_mask(scalar);
}

// Every operand that no instruction computes gets a fresh value.
static void give_fresh_operands(Rewrite *rewrite, uint32_t row) {
    const Module *const module = rewrite->module;
    uint32_t turn = 0;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Instruction *const user = &module->instructions[i];
        if (operations[user->op].family < FAMILY_CONVERSION || !op_is_pure(user->op))
            continue;
        uint32_t *const operands =
            arena_copy(rewrite->arena, user->operands, user->operand_count * sizeof(uint32_t));
        for (uint32_t k = 0; k < user->operand_count; k++) {
            const IdInfo *const given =
                instruction_operand_is_id(module, user, k) ? &module->ids[operands[k]] : nullptr;
            if (!given || operations[given->definition->op].family != FAMILY_CONSTANT ||
                !type_fits_port(given->type))
                continue;
            uint64_t leaves[MAX_PORT_LEAVES];
            for (uint32_t leaf = 0; leaf < given->type->leaf_count; leaf++)
                leaves[leaf] = fresh_value(type_leaf(given->type, leaf)->scalar, row, &turn);
            editor_seek(rewrite->editor, i);
            operands[k] = draft_is_input(&rewrite->draft, operands[k])
                              ? rewrite_uniform_input(rewrite, given->type, leaves)
                              : constant_of(rewrite->editor, given->type, leaves);
        }
        editor_replace(rewrite->editor, i, user->op, (Words){operands, user->operand_count});
    }
    rewrite_commit(rewrite);
}

static void change_widths_afresh(Rewrite *rewrite, const Site *sites, uint32_t) {
    bool changed = false;
    for (uint32_t i = 0; i < rewrite->module->first_function; i++) {
        const Instruction *const declaration = &rewrite->module->instructions[i];
        if (!is_free_scalar(rewrite->module, declaration) || declaration->operands[0] == 32)
            continue;
        const Scalar scalar = rewrite->module->ids[declaration->result].type->scalar;
        change_scalar(rewrite, &(Site){i, at_32_bits(scalar)}, 1);
        rewrite_commit(rewrite);
        changed = true;
        i = 0;
    }
    if (!changed)
        rewrite_abandon(rewrite);
    give_fresh_operands(rewrite, sites->at);
}

// A site is the length of the vectors, and the component that stays.
static void find_vector_lengths(Survey *survey) {
    bool present[5] = {};
    for (uint32_t i = 0; i < survey->module->first_function; i++) {
        const Instruction *const type = &survey->module->instructions[i];
        if (type->op == OP_TypeMatrix)
            return;
        if (type->op == OP_TypeVector && type->operands[1] < COUNT_OF(present))
            present[type->operands[1]] = true;
    }
    for (uint32_t length = 2; length < COUNT_OF(present); length++)
        for (uint32_t component = length; present[length] && component-- > 0;)
            survey_add(survey, length, component);
}

static bool has_length(const Module *module, Id value, uint32_t length) {
    const Type *const type = module->ids[value].type;
    return type && type->kind == TYPE_VECTOR && type->count == length;
}

// The value that stands in for an instruction once such vectors are scalars, or 0.
static Id scalar_stand_in(const Module *module, const Instruction *instruction, const Site *site) {
    switch (instruction->op) {
    case OP_ConstantComposite:
    case OP_SpecConstantComposite:
    case OP_CompositeConstruct:
        return has_length(module, instruction->result, site->at)
                   ? instruction->operands[MIN(site->detail, instruction->operand_count - 1U)]
                   : 0;
    case OP_CompositeExtract:
    case OP_VectorExtractDynamic:
    case OP_Any:
    case OP_All:
        return has_length(module, instruction->operands[0], site->at) ? instruction->operands[0]
                                                                      : 0;
    default: return 0;
    }
}

static uint32_t keep_leaves(const Type *type, const Site *site, const uint64_t *from,
                            uint64_t *to) {
    if (type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && type->count == site->at)) {
        *to = from[type->kind == TYPE_SCALAR ? 0 : site->detail];
        return 1;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < type->count; i++)
        kept += keep_leaves(type_child(type, i), site, from + type_child_first_leaf(type, i),
                            to + kept);
    return kept;
}

static void narrow_input(Rewrite *rewrite, Id id, const Site *site) {
    const Type *const type = rewrite->module->ids[id].type;
    const uint32_t lanes = draft_lanes(&rewrite->draft);
    uint64_t *const values = NEW_ARRAY(rewrite->arena, uint64_t, lanes * type->leaf_count);
    for (uint32_t lane = 0, kept = 0; lane < lanes; lane++)
        kept += keep_leaves(type, site,
                            draft_port(&rewrite->draft, id)->values + lane * type->leaf_count,
                            values + kept);
    rewrite_set_port(rewrite, id, &(Port){.values = values});
}

static void keep_component(Rewrite *rewrite, const Site *sites, uint32_t) {
    const Module *const module = rewrite->module;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const Instruction *const instruction = &module->instructions[i];
        const Id stand_in =
            instruction->op == OP_TypeVector && instruction->operands[1] == sites->at
                ? instruction->operands[0]
                : scalar_stand_in(module, instruction, sites);
        if (stand_in) {
            editor_replace_uses(rewrite->editor, instruction->result, stand_in);
            editor_remove(rewrite->editor, i);
        } else if (draft_is_input(&rewrite->draft, instruction->result)) {
            narrow_input(rewrite, instruction->result, sites);
        }
    }
    merge_equal_types(rewrite);
}

const Pass pass_plain_scalars = {"use plain types", PASS_SINGLY, find_fancy_scalars, change_scalar};
const Pass pass_plain_scalars_afresh = {"use plain types and fresh values", PASS_SINGLY,
                                        find_odd_widths, change_widths_afresh};
const Pass pass_fewer_components = {"use scalars for vectors", PASS_SINGLY, find_vector_lengths,
                                    keep_component};
