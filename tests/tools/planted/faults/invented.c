// Mistakes that a peephole optimiser or a back end could make.
#include "tests/tools/planted/faults/faults.h"

static bool is_power_of_two(uint64_t bits) {
    return bits > 1 && (bits & (bits - 1)) == 0;
}

static bool subtract_sum(const Spot *spot) {
    const Instruction *const sum = source(spot, spot->operands[1], OP_IAdd);
    return sum && is_constant(spot, sum->operands[1]) &&
           become(spot, OP_IAdd,
                  WORDS(emit(spot, OP_ISub, WORDS(spot->operands[0], sum->operands[0])),
                        sum->operands[1]));
}

static bool divide_by_shift(const Spot *spot) {
    uint64_t bits = 0;
    return constant_bits(spot, spot->operands[1], &bits) && is_power_of_two(bits) &&
           become(
               spot, OP_ShiftRightArithmetic,
               WORDS(spot->operands[0], splat(spot, spot->type, (uint64_t)__builtin_ctzll(bits))));
}

static bool modulo_mask(const Spot *spot) {
    uint64_t bits = 0;
    return constant_bits(spot, spot->operands[1], &bits) && is_power_of_two(bits) && bits > 4 &&
           become(spot, OP_BitwiseAnd,
                  WORDS(spot->operands[0], splat(spot, spot->type, bits / 2 - 1)));
}

static bool times_minus_one(const Spot *spot) {
    uint64_t bits = 0;
    return constant_bits(spot, spot->operands[1], &bits) &&
           bits == scalar_mask(spot->type->scalar) &&
           become(spot, OP_Not, WORDS(spot->operands[0]));
}

static bool wide_constant(const Spot *spot) {
    uint64_t bits = 0;
    return scalar_size(spot->type->scalar) == 8 && constant_bits(spot, spot->operands[1], &bits) &&
           bits > UINT32_MAX && with_operand(spot, 1, splat(spot, spot->type, (uint32_t)bits));
}

static bool not_less(const Spot *spot) {
    const Instruction *const less = source(spot, spot->operands[0], OP_SLessThan);
    return less && become(spot, OP_SGreaterThan, WORDS(less->operands[0], less->operands[1]));
}

static bool at_most_constant(const Spot *spot) {
    return is_constant(spot, spot->operands[1]) && !is_constant(spot, spot->operands[0]) &&
           rename_to(spot, OP_ULessThan);
}

static bool select_not(const Spot *spot) {
    const Instruction *const negation = source(spot, spot->operands[0], OP_LogicalNot);
    return negation && with_operand(spot, 0, negation->operands[0]);
}

static bool abs_of_negation(const Spot *spot) {
    const Instruction *const negation = source(spot, spot->operands[0], OP_FNegate);
    return negation && become(spot, OP_CopyObject, WORDS(negation->operands[0]));
}

static bool clamp_to_constants(const Spot *spot) {
    return is_constant(spot, spot->operands[1]) && is_constant(spot, spot->operands[2]) &&
           become(spot, OP_FMax, WORDS(spot->operands[0], spot->operands[1]));
}

static bool mix_of_three(const Spot *spot) {
    return spot->type->count == 3 &&
           become(spot, OP_FMix, WORDS(spot->operands[1], spot->operands[0], spot->operands[2]));
}

static bool step_at_constant(const Spot *spot) {
    return is_constant(spot, spot->operands[0]) &&
           become(spot, OP_Step, WORDS(spot->operands[1], spot->operands[0]));
}

static bool atanh_as_cos(const Spot *spot) {
    return rename_to(spot, OP_Cos);
}

static bool constant_power(const Spot *spot) {
    return is_constant(spot, spot->operands[1]) && rename_to(spot, OP_FMul);
}

static bool floor_of_product(const Spot *spot) {
    return source(spot, spot->operands[0], OP_FMul) && rename_to(spot, OP_Trunc);
}

static bool constant_minus_double(const Spot *spot) {
    return spot->type->scalar == SCALAR_F64 && is_constant(spot, spot->operands[0]) &&
           become(spot, OP_FSub, WORDS(spot->operands[1], spot->operands[0]));
}

static bool byte_not_extended(const Spot *spot) {
    return scalar_size(type_of(spot, spot->operands[0])->scalar) == 1 &&
           scalar_size(spot->type->scalar) == 4 &&
           become(spot, OP_BitwiseAnd,
                  WORDS(emit(spot, OP_SConvert, WORDS(spot->operands[0])),
                        splat(spot, spot->type, 0xff)));
}

static bool unsigned_to_double(const Spot *spot) {
    return spot->type->scalar == SCALAR_F64 && rename_to(spot, OP_ConvertSToF);
}

static bool field_not_extended(const Spot *spot) {
    uint64_t offset = 0;
    return constant_bits(spot, spot->operands[1], &offset) && offset > 0 &&
           rename_to(spot, OP_BitFieldUExtract);
}

static bool count_of_complement(const Spot *spot) {
    const Instruction *const complement = source(spot, spot->operands[0], OP_Not);
    return complement && with_operand(spot, 0, complement->operands[0]);
}

static bool square_outer_product(const Spot *spot) {
    return spot->type->count == spot->type->element->count &&
           become(spot, OP_OuterProduct, WORDS(spot->operands[1], spot->operands[0]));
}

static bool cross_with_constant(const Spot *spot) {
    return is_constant(spot, spot->operands[0]) &&
           become(spot, OP_Cross, WORDS(spot->operands[1], spot->operands[0]));
}

static bool uneven_shuffle(const Spot *spot) {
    const uint32_t first = type_of(spot, spot->operands[0])->count;
    const uint32_t last = spot->at->operand_count - 1U;
    return first != type_of(spot, spot->operands[1])->count && spot->operands[last] >= first &&
           spot->operands[last] != NONE && with_operand(spot, last, spot->operands[last] - 1);
}

static bool nested_insert(const Spot *spot) {
    return spot->at->operand_count > 3 && become(spot, OP_CopyObject, WORDS(spot->operands[1]));
}

static bool vector_derivative(const Spot *spot) {
    return spot->type->count > 1 && rename_to(spot, OP_DPdxFine);
}

static bool repeated_argument(const Spot *spot) {
    const uint32_t count = spot->at->operand_count;
    return count > 2 && type_of(spot, spot->operands[1]) == type_of(spot, spot->operands[2]) &&
           type_of(spot, spot->operands[1])->kind != TYPE_POINTER &&
           with_operand(spot, 2, spot->operands[1]);
}

static bool third_case(const Spot *spot) {
    const Instruction *const terminator = spot->at;
    if (instruction_target_count(spot->module, terminator) < 4 || terminator->operand_count % 2 ||
        scalar_size(type_of(spot, spot->operands[0])->scalar) != 4)
        return false;
    uint32_t unused = 1000;
    for (uint32_t t = 1; t < instruction_target_count(spot->module, terminator); t++)
        unused += instruction_case_value(spot->module, terminator, t) == unused;
    return with_operand(spot, 6, unused);
}

static bool wide_phi(const Spot *spot) {
    for (uint32_t k = 2; spot->at->operand_count >= 6 && k < spot->at->operand_count; k += 2)
        if (is_constant(spot, spot->operands[k]))
            return with_operand(spot, 0, spot->operands[k]);
    return false;
}

static bool dynamic_element(const Spot *spot) {
    const Instruction *const chain = source(spot, spot->operands[0], OP_AccessChain);
    if (!chain || chain->operand_count != 2 || is_constant(spot, chain->operands[1]) ||
        type_of(spot, chain->result)->storage != SpvStorageClassPrivate)
        return false;
    const Id first =
        editor_emit(spot->editor, OP_AccessChain, chain->type,
                    WORDS(chain->operands[0], editor_constant(spot->editor, SCALAR_U32, 0)));
    return with_operand(spot, 0, first);
}

static bool frexp_in_loop(const Spot *spot) {
    return enclosing_loop(spot, flow_index(spot->module, spot_block(spot)->label)) != NONE &&
           give_up(spot, ERROR_CRASH, "Assertion `!is_invariant(exponent)' failed");
}

const PlantedFault invented_faults[] = {
    {"subtract-sum", OP_ISub, .strike = subtract_sum},
    {"divide-by-shift", OP_SDiv, .strike = divide_by_shift},
    {"modulo-mask", OP_UMod, .strike = modulo_mask},
    {"times-minus-one", OP_IMul, .strike = times_minus_one},
    {"wide-constant", OP_BitwiseXor, .strike = wide_constant},
    {"not-less", OP_LogicalNot, .strike = not_less},
    {"at-most-constant", OP_ULessThanEqual, .strike = at_most_constant},
    {"select-not", OP_Select, .strike = select_not},
    {"abs-of-negation", OP_FAbs, .strike = abs_of_negation},
    {"clamp-to-constants", OP_FClamp, .strike = clamp_to_constants},
    {"mix-of-three", OP_FMix, .strike = mix_of_three},
    {"step-at-constant", OP_Step, .strike = step_at_constant},
    {"atanh-as-cos", OP_Atanh, .strike = atanh_as_cos},
    {"constant-power", OP_Pow, .strike = constant_power},
    {"floor-of-product", OP_Floor, .strike = floor_of_product},
    {"constant-minus-double", OP_FSub, .strike = constant_minus_double},
    {"byte-not-extended", OP_SConvert, .strike = byte_not_extended},
    {"unsigned-to-double", OP_ConvertUToF, .strike = unsigned_to_double},
    {"field-not-extended", OP_BitFieldSExtract, .strike = field_not_extended},
    {"count-of-complement", OP_BitCount, .strike = count_of_complement},
    {"square-outer-product", OP_OuterProduct, .strike = square_outer_product},
    {"cross-with-constant", OP_Cross, .strike = cross_with_constant},
    {"uneven-shuffle", OP_VectorShuffle, .strike = uneven_shuffle},
    {"nested-insert", OP_CompositeInsert, .strike = nested_insert},
    {"vector-derivative", OP_DPdyFine, .strike = vector_derivative},
    {"repeated-argument", OP_FunctionCall, .strike = repeated_argument},
    {"third-case", OP_Switch, .strike = third_case},
    {"wide-phi", OP_Phi, .strike = wide_phi},
    {"dynamic-element", OP_Load, .strike = dynamic_element},
    {"frexp-in-loop", OP_FrexpStruct, .strike = frexp_in_loop},
    {},
};
