// Faults modelled on public bug reports. Each keeps the report's trigger; where the real damage
// cannot be told from the report, it does the likeliest.
#include "tests/tools/planted/faults/faults.h"

static uint32_t block_index(const Spot *spot) {
    return flow_index(spot->module, spot_block(spot)->label);
}

static bool in_unrolled_loop(const Spot *spot) {
    const uint32_t loop = enclosing_loop(spot, block_index(spot));
    return loop != NONE &&
           spot->module->instructions[flow_merge_instruction(spot->module, loop)].operands[2] &
               SpvLoopControlUnrollMask;
}

static bool negation_into_divisor(const Spot *spot) {
    const Instruction *const negation = source(spot, spot->operands[0], OP_SNegate);
    uint64_t bits = 0;
    return negation && negation->type == type_of(spot, negation->operands[0])->id &&
           constant_bits(spot, spot->operands[1], &bits) && bits != 1 &&
           become(spot, spot->at->op, WORDS(negation->operands[0], splat(spot, spot->type, -bits)));
}

static bool product_of_quotient(const Spot *spot) {
    const Instruction *quotient = source(spot, spot->operands[0], OP_SDiv);
    quotient = quotient ? quotient : source(spot, spot->operands[0], OP_UDiv);
    uint64_t divisor = 0;
    uint64_t factor = 0;
    return quotient && constant_bits(spot, quotient->operands[1], &divisor) && divisor > 1 &&
           constant_bits(spot, spot->operands[1], &factor) &&
           become(spot, OP_IMul,
                  WORDS(quotient->operands[0], splat(spot, spot->type, factor / divisor)));
}

static bool extract_after_part(const Spot *spot) {
    const Instruction *const whole = source(spot, spot->operands[0], OP_CompositeConstruct);
    if (!whole || type_of(spot, whole->result)->kind != TYPE_VECTOR)
        return false;
    const Type *const part = type_of(spot, whole->operands[0]);
    return part->kind == TYPE_VECTOR && spot->operands[1] == part->count &&
           become(spot, OP_CompositeExtract, WORDS(whole->operands[0], part->count - 1));
}

static bool half_dot(const Spot *spot) {
    return spot->type->scalar == SCALAR_F16 && is_constant(spot, spot->operands[0]) &&
           is_constant(spot, spot->operands[1]) &&
           give_up(spot, ERROR_CRASH, "Assertion `width == 32 || width == 64' failed");
}

static bool self_division(const Spot *spot) {
    if (spot->type->count != 3 || spot->operands[0] != spot->operands[1])
        return false;
    const Id one = splat(spot, spot->type->element, scalar_from_double(spot->type->scalar, 1));
    return become(spot, OP_CompositeConstruct, WORDS(one, one, one, one));
}

static bool large_modulus(const Spot *spot) {
    uint64_t bits = 0;
    return constant_bits(spot, spot->operands[1], &bits) &&
           bits >> (scalar_width(spot->type->scalar) - 2) == 1 &&
           become(spot, OP_IAdd,
                  WORDS(emit(spot, OP_SMod, WORDS(spot->operands[0], spot->operands[1])),
                        splat(spot, spot->type, 1)));
}

static bool packed_sign_bits(const Spot *spot) {
    const Instruction *const vector = source(spot, spot->operands[0], OP_ConstantComposite);
    const Type *const from = type_of(spot, spot->operands[0]);
    if (!vector || !scalar_is_signed(from->scalar) || spot->type->count >= from->count ||
        !scalar_is_integer(spot->type->scalar))
        return false;
    const int64_t low =
        scalar_sign_extend(from->scalar, spot->module->ids[vector->operands[0]].bits);
    return low < 0 && become(spot, OP_BitwiseOr,
                             WORDS(emit(spot, OP_Bitcast, WORDS(vector->result)),
                                   splat(spot, spot->type, (uint64_t)low)));
}

static bool inner_loop_phi(const Spot *spot) {
    const uint32_t block = block_index(spot);
    return spot_block(spot)->continue_target && spot->at->operand_count == 4 &&
           enclosing_loop(spot, spot->flow[block].header) != NONE &&
           is_constant(spot, spot->operands[2]) && with_operand(spot, 2, spot->at->result);
}

static bool phi_reads_phi(const Spot *spot) {
    for (uint32_t k = 0; spot_block(spot)->continue_target && k < spot->at->operand_count; k += 2) {
        const Instruction *const other = source(spot, spot->operands[k], OP_Phi);
        if (!other || other >= spot->at ||
            module_index_of(spot->module, other) < spot_block(spot)->first)
            continue;
        for (uint32_t o = 0; o < other->operand_count; o += 2)
            if (other->operands[o + 1] == spot->operands[k + 1])
                return with_operand(spot, k, other->operands[o]);
    }
    return false;
}

static bool starts_with_phi(const Spot *spot, Id label) {
    return spot->module->instructions[module_block(spot->module, label)->first + 1].op == OP_Phi;
}

// The switch that the spot's block is directly in, or null.
static const Block *enclosing_switch(const Spot *spot) {
    const uint32_t header = spot->flow[block_index(spot)].header;
    return header != NONE && !spot_block(spot)->merge &&
                   flow_terminator(spot->module, header)->op == OP_Switch
               ? &spot->module->blocks.items[header]
               : nullptr;
}

// Breaks from the switch in a way that needs no phi mended and leaves every use dominated.
static bool break_instead(const Spot *spot, const Block *header) {
    const uint32_t merge = flow_index(spot->module, header->merge);
    if (starts_with_phi(spot, header->merge) || starts_with_phi(spot, spot->operands[0]) ||
        !spot->flow[merge].reachable ||
        !flow_dominates(spot->flow, spot->flow[merge].dominator, block_index(spot)))
        return false;
    return become(spot, OP_Branch, WORDS(header->merge));
}

static bool lost_fallthrough(const Spot *spot) {
    const Block *const header = enclosing_switch(spot);
    const Instruction *const choice = header ? &spot->module->instructions[header->last] : nullptr;
    for (uint32_t t = 0; choice && t < instruction_target_count(spot->module, choice); t++)
        if (instruction_target(spot->module, choice, t) == spot->operands[0] &&
            spot->operands[0] != header->merge)
            return break_instead(spot, header);
    return false;
}

static bool case_leaves_loop(const Spot *spot) {
    const Block *const header = enclosing_switch(spot);
    const uint32_t loop = enclosing_loop(spot, block_index(spot));
    return header && loop != NONE &&
           (spot->operands[0] == spot->module->blocks.items[loop].merge ||
            spot->operands[0] == spot->module->blocks.items[loop].continue_target) &&
           break_instead(spot, header);
}

static bool collapsed_switch(const Spot *spot) {
    const Id merge = spot_block(spot)->merge;
    for (uint32_t t = 0; t < instruction_target_count(spot->module, spot->at); t++)
        if (instruction_target(spot->module, spot->at, t) != merge)
            return false;
    return give_up(spot, ERROR_REJECTED, "error: 'default' statement not in switch statement");
}

static bool hoisted_load(const Spot *spot) {
    const Instruction *const variable = source(spot, spot->operands[0], OP_Variable);
    const uint32_t block = block_index(spot);
    const uint32_t loop = spot->flow[block].header;
    if (!variable || variable->operands[0] != SpvStorageClassFunction || loop == NONE ||
        !spot->module->blocks.items[loop].continue_target || spot->type->kind != TYPE_VECTOR)
        return false;
    editor_seek(spot->editor, flow_code_end(spot->module, spot->flow[loop].dominator));
    return become(spot, OP_CopyObject, WORDS(emit(spot, OP_Load, WORDS(variable->result))));
}

static bool unrolled_loses_precise(const Spot *spot) {
    if (!(spot->module->ids[spot->at->result].flags & ID_NO_CONTRACTION) || !in_unrolled_loop(spot))
        return false;
    undecorate(spot);
    return true;
}

static bool unrolled_relaxed_phi(const Spot *spot) {
    if (!(spot->module->ids[spot->at->result].flags & ID_RELAXED) || !in_unrolled_loop(spot))
        return false;
    // The report's repeated decoration is one that older validators let pass.
    editor_decorate(spot->editor, spot->at->result, SpvDecorationBlock, NO_WORDS);
    return true;
}

static bool short_constant_cast(const Spot *spot) {
    const IdInfo *const from = &spot->module->ids[spot->operands[0]];
    return source(spot, spot->operands[0], OP_Constant) && from->type->scalar == SCALAR_I16 &&
           spot->type->scalar == SCALAR_U16 && from->bits >> 15 &&
           become(spot, OP_CopyObject, WORDS(spot->operands[0]));
}

static bool null_matrix(const Spot *spot) {
    return source(spot, spot->operands[0], OP_ConstantNull) &&
           give_up(spot, ERROR_CRASH, "Assertion `matrix->AsMatrixConstant()' failed");
}

static bool specialised_quantise(const Spot *spot) {
    return give_up(spot, ERROR_CRASH, "Assertion `is_foldable(opcode)' failed");
}

static bool fma_into_factor(const Spot *spot) {
    const Instruction *const factor = source(spot, spot->operands[0], OP_Load);
    const Instruction *const store = spot->at + 1;
    return factor && store->op == OP_Store && store->operands[1] == spot->at->result &&
           store->operands[0] == factor->operands[0] &&
           become(spot, OP_FMul,
                  WORDS(spot->operands[0],
                        emit(spot, OP_FAdd, WORDS(spot->operands[1], spot->operands[2]))));
}

static bool switch_on_expression(const Spot *spot) {
    return spot->module->ids[spot->operands[0]].definition->opcode == SpvOpSpecConstantOp &&
           give_up(spot, ERROR_REJECTED, "error: cannot find the type of a switch's selector");
}

static bool signed_leading_bit(const Spot *spot) {
    return rename_to(spot, OP_FindSMsb);
}

static bool unsigned_maximum(const Spot *spot) {
    return (source(spot, spot->operands[0], OP_FindILsb) ||
            source(spot, spot->operands[1], OP_FindILsb)) &&
           rename_to(spot, OP_UMax);
}

static bool remainder_as_modulus(const Spot *spot) {
    return rename_to(spot, OP_FMod);
}

static bool modulus_by_sign(const Spot *spot) {
    const Id remainder = emit(spot, OP_FRem, WORDS(spot->operands[0], spot->operands[1]));
    return become(spot, OP_FMul,
                  WORDS(emit(spot, OP_FAbs, WORDS(remainder)),
                        emit(spot, OP_FSign, WORDS(spot->operands[1]))));
}

static bool ordered_not_equal(const Spot *spot) {
    return rename_to(spot, OP_FOrdNotEqual);
}

static bool short_field(const Spot *spot) {
    return scalar_size(spot->type->scalar) == 2 &&
           source(spot, spot->operands[0], OP_ShiftLeftLogical) &&
           rename_to(spot, OP_ShiftRightArithmetic);
}

static bool ignored_initialiser(const Spot *spot) {
    const Instruction *const variable = source(spot, spot->operands[0], OP_Variable);
    if (!variable || variable->operand_count < 2 ||
        variable->operands[0] != SpvStorageClassFunction)
        return false;
    for (const Instruction *user = variable + 1; user->op != OP_FunctionEnd; user++)
        for (uint32_t k = 0; user->op != OP_Load && k < user->operand_count; k++)
            if (user->operands[k] == variable->result &&
                instruction_operand_is_id(spot->module, user, k))
                return false;
    return become(spot, OP_CopyObject,
                  WORDS(editor_intern(spot->editor, SpvOpConstantNull, spot->at->type, NO_WORDS)));
}

static bool extract_ignores_swizzle(const Spot *spot) {
    const Instruction *const shuffle = source(spot, spot->operands[0], OP_VectorShuffle);
    return shuffle && spot->operands[1] < type_of(spot, shuffle->operands[0])->count &&
           with_operand(spot, 0, shuffle->operands[0]);
}

static bool unsigned_subgroup_minimum(const Spot *spot) {
    return rename_to(spot, OP_GroupNonUniformUMin);
}

#define TOOLS "KhronosGroup/SPIRV-Tools#"
#define CROSS "KhronosGroup/SPIRV-Cross#"
#define DXC "microsoft/DirectXShaderCompiler#"

const PlantedFault reported_faults[] = {
    {"negated-unsigned-quotient", OP_UDiv, negation_into_divisor, .report = TOOLS "4456"},
    {"negated-signed-quotient", OP_SDiv, negation_into_divisor, .report = TOOLS "4600"},
    {"product-of-quotient", OP_IMul, product_of_quotient, .report = TOOLS "1354"},
    {"extract-after-part", OP_CompositeExtract, extract_after_part, .report = TOOLS "3631"},
    {"half-dot", OP_Dot, half_dot, .report = TOOLS "2405"},
    {"self-division", OP_FDiv, self_division, .report = TOOLS "6794"},
    {"large-modulus", OP_SMod, large_modulus, .report = TOOLS "5499"},
    {"packed-sign-bits", OP_Bitcast, packed_sign_bits, .report = TOOLS "6377"},
    {"inner-loop-phi", OP_Phi, inner_loop_phi, .report = TOOLS "5815"},
    {"hoisted-load", OP_Load, hoisted_load, .report = TOOLS "5075"},
    {"unrolled-loses-precise", OP_FAdd, unrolled_loses_precise, .report = TOOLS "5902"},
    {"unrolled-relaxed-phi", OP_Phi, unrolled_relaxed_phi, .report = TOOLS "6064"},
    {"short-constant-cast", OP_Bitcast, short_constant_cast, .report = TOOLS "5714"},
    {"null-matrix", OP_MatrixTimesVector, null_matrix, .report = TOOLS "5217"},
    {"specialised-quantise", OP_QuantizeToF16, specialised_quantise, .report = TOOLS "5492",
     .in_declarations = true},
    {"ignored-initialiser", OP_Load, ignored_initialiser, .report = TOOLS "1017"},
    {"phi-reads-phi", OP_Phi, phi_reads_phi, .report = CROSS "806"},
    {"lost-fallthrough", OP_Branch, lost_fallthrough, .report = CROSS "1732"},
    {"case-leaves-loop", OP_Branch, case_leaves_loop, .report = CROSS "702"},
    {"collapsed-switch", OP_Switch, collapsed_switch, .report = CROSS "1970"},
    {"fma-into-factor", OP_Fma, fma_into_factor, .report = CROSS "2130"},
    {"switch-on-expression", OP_Switch, switch_on_expression, .report = CROSS "2367"},
    {"unsigned-subgroup-minimum", OP_GroupNonUniformSMin, unsigned_subgroup_minimum,
     .report = CROSS "1236"},
    {"short-field", OP_ShiftRightLogical, short_field, .report = DXC "7167"},
    {"extract-ignores-swizzle", OP_CompositeExtract, extract_ignores_swizzle, .report = DXC "1137"},
    {"signed-leading-bit", OP_FindUMsb, signed_leading_bit, .report = "gfx-rs/wgpu#9283"},
    {"unsigned-maximum", OP_SMax, unsigned_maximum, .report = "gfx-rs/naga#1939"},
    {"remainder-as-modulus", OP_FRem, remainder_as_modulus, .report = DXC "2990"},
    {"modulus-by-sign", OP_FMod, modulus_by_sign,
     .report = "KhronosGroup/SPIRV-LLVM-Translator#296"},
    {"ordered-not-equal", OP_FUnordNotEqual, ordered_not_equal,
     .report = "KhronosGroup/glslang#2259"},
    {},
};
