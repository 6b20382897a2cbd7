// Derivatives and interpolation. A quad is four neighbouring lanes, so these are permutations.
#include "backends/jit/lower/lowering.h"

static Real from_quad(const Floats *floats, Real value, uint32_t kept_bits, uint32_t set_bits) {
    Ir *ir = floats->ir;
    Pattern lanes;
    for (uint32_t lane = 0; lane < ir->lanes; lane++)
        lanes.words[lane] = (lane % ir->width & (~3U | kept_bits)) | set_bits;
    const Floats exact = floats_plain(ir, value.second ? SCALAR_F64 : SCALAR_F32);
    const Bits bits = real_to_bits(&exact, value);
    return real_from_bits(&exact, bits_permute(ir, ir_pattern(ir, &lanes, false), bits));
}

Real lower_quad_difference(const Floats *floats, Real value, uint32_t axis, bool fine) {
    const uint32_t along = 1U << axis, across = fine ? 3 ^ along : 0;
    const Real end = from_quad(floats, value, across, along);
    return real_subtract(floats, end, from_quad(floats, value, across, 0));
}

static Bits differentiate(Lowering *lowering, const Component *component) {
    (void)lowering;
    const Op op = component->op;
    const Floats *floats = &component->floats;
    const Real value = real_from_bits(floats, component->args[0]);
    const bool fine = op != OP_DPdxCoarse && op != OP_DPdyCoarse && op != OP_FwidthCoarse;
    if (op == OP_Fwidth || op == OP_FwidthFine || op == OP_FwidthCoarse) {
        const Real across = real_abs(floats, lower_quad_difference(floats, value, 0, fine));
        const Real down = real_abs(floats, lower_quad_difference(floats, value, 1, fine));
        return real_to_bits(floats, real_add(floats, across, down));
    }
    const bool vertical = op == OP_DPdy || op == OP_DPdyFine || op == OP_DPdyCoarse;
    return real_to_bits(floats, lower_quad_difference(floats, value, vertical, fine));
}

// With one sample, the centroid and the sample are the pixel's centre. Inputs lie on a plane.
static void interpolate(Lowering *lowering, const Instruction *instruction) {
    const Type *type = lower_type_of(lowering, instruction->result);
    const Floats floats = lower_floats(lowering, instruction, type->scalar);
    const Bits *centre = lower_load(lowering, instruction->operands[0]);
    Bits *result = lower_result(lowering, instruction);
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        result[i] = centre[i];
        if (instruction->op != OP_InterpolateAtOffset)
            continue;
        const Real value = real_from_bits(&floats, centre[i]);
        Real moved = value;
        for (uint32_t axis = 0; axis < 2; axis++) {
            const Value offset = lower_operand(lowering, instruction, 1)[axis].low;
            const Real distance = value.second ? real_widen(lowering->ir, offset) : real_of(offset);
            const Real slope = lower_quad_difference(&floats, value, axis, true);
            moved = real_add(&floats, real_multiply(&floats, slope, distance), moved);
        }
        result[i] = real_to_bits(&floats, moved);
    }
}

void lower_derivative(Lowering *lowering, const Instruction *instruction) {
    if (operations[instruction->op].extended)
        interpolate(lowering, instruction);
    else
        lower_componentwise(lowering, instruction, differentiate);
}
