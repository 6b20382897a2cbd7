// Mutations of an operation: into another of the same signature, or to another width.
#include "corpus/mutator/mutation.h"

// Whether every operand has one type, which is the result's too unless that is a truth.
static bool is_of_one_type(const Module *module, const Instruction *instruction) {
    if (!is_plain_operation(module, instruction))
        return false;
    const Type *const type = type_of_id(module, instruction->operands[0]);
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        if (type_of_id(module, instruction->operands[i]) != type)
            return false;
    return type->id == instruction->type || operations[instruction->op].family == FAMILY_COMPARISON;
}

static bool letter_takes(char letter, Scalar scalar) {
    switch (letter) {
    case 'b': return scalar == SCALAR_BOOL;
    case 'f': return scalar_is_float(scalar);
    case 'g': return scalar == SCALAR_F16 || scalar == SCALAR_F32;
    case 'h': return scalar == SCALAR_F32;
    case 'w': return scalar == SCALAR_I32 || scalar == SCALAR_U32;
    case 'u': return scalar_is_integer(scalar) && !scalar_is_signed(scalar);
    case 'i':
    case 's':
    case 'k': return scalar_is_integer(scalar);
    default: return false; // a lone component
    }
}

static bool takes(Op op, Scalar result, Scalar operand, uint32_t operand_count) {
    const Operation *const operation = &operations[op];
    bool fits = strlen(operation->signature) == 1 + operand_count &&
                letter_takes(operation->signature[0], result) &&
                operation->family != FAMILY_CONVERSION && op != OP_Cross;
    for (uint32_t i = 0; fits && i < operand_count; i++)
        fits = letter_takes(operation->signature[1 + i], operand);
    return fits;
}

// Mostly within its family, since the operands were made for that. Never into an integer division,
// which would seldom be defined.
bool mutate_operator(const Mutation *mutation) {
    const Instruction *const site = seek_site(mutation, is_of_one_type);
    if (!site)
        return false;
    const Scalar result = type_of_id(mutation->module, site->type)->scalar;
    const Scalar operand = type_of_id(mutation->module, site->operands[0])->scalar;
    const bool keeps_family = random_chance(mutation->random, 2, 3);
    Op chosen = site->op;
    uint32_t seen = 0;
    for (Op op = OP_SNegate; op < OP_MatrixTimesScalar; op++)
        if (op != site->op && (op < OP_UDiv || op > OP_SMod) &&
            takes(op, result, operand, site->operand_count) &&
            (!keeps_family || operations[op].family == operations[site->op].family) &&
            random_below(mutation->random, ++seen) == 0)
            chosen = op;
    if (site->operand_count == 2 && random_chance(mutation->random, 1, 4))
        redefine(mutation, site, chosen, WORDS(site->operands[1], site->operands[0]));
    else
        redefine(mutation, site, chosen, (Words){site->operands, site->operand_count});
    return true;
}

static Id emit_conversion(const Mutation *mutation, Id value, Scalar to, uint32_t count) {
    const Op op = scalar_is_float(to)    ? OP_FConvert
                  : scalar_is_signed(to) ? OP_SConvert
                                         : OP_UConvert;
    return editor_emit(mutation->editor, op, editor_type(mutation->editor, to, count),
                       WORDS(value));
}

// The operands are converted, and the result is converted back.
bool mutate_width(const Mutation *mutation) {
    static const struct {
        uint32_t feature;
        SpvCapability capability;
    } needs[SCALAR_COUNT] = {
        [SCALAR_I8] = {FEATURE_INT8, SpvCapabilityInt8},
        [SCALAR_U8] = {FEATURE_INT8, SpvCapabilityInt8},
        [SCALAR_I16] = {FEATURE_INT16, SpvCapabilityInt16},
        [SCALAR_U16] = {FEATURE_INT16, SpvCapabilityInt16},
        [SCALAR_I64] = {FEATURE_INT64, SpvCapabilityInt64},
        [SCALAR_U64] = {FEATURE_INT64, SpvCapabilityInt64},
        [SCALAR_F16] = {FEATURE_FLOAT16, SpvCapabilityFloat16},
        [SCALAR_F64] = {FEATURE_FLOAT64, SpvCapabilityFloat64},
    };
    const Instruction *const site = seek_site(mutation, is_of_one_type);
    if (!site)
        return false;
    const Type *const type = type_of_id(mutation->module, site->operands[0]);
    const Scalar from = type->scalar;
    const Scalar to =
        scalar_is_float(from)
            ? scalar_float(16U << random_below(mutation->random, 3))
            : scalar_integer(8U << random_below(mutation->random, 4), scalar_is_signed(from));
    const bool compares = type->id != site->type;
    if (from == SCALAR_BOOL || to == from || (needs[to].feature & ~mutation->profile->features) ||
        !takes(site->op, compares ? SCALAR_BOOL : to, to, site->operand_count))
        return false;
    if (needs[to].feature)
        editor_capability(mutation->editor, needs[to].capability);
    Id converted[4];
    for (uint32_t i = 0; i < site->operand_count; i++)
        converted[i] = emit_conversion(mutation, site->operands[i], to, type->count);
    Id result = editor_emit(mutation->editor, site->op,
                            compares ? site->type : editor_type(mutation->editor, to, type->count),
                            (Words){converted, site->operand_count});
    if (!compares)
        result = emit_conversion(mutation, result, from, type->count);
    redefine(mutation, site, OP_CopyObject, WORDS(result));
    return true;
}
