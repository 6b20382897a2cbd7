// The built-in inputs, worked out from the lane's index as core/case.h numbers lanes.
#include "backends/jit/lower/lowering.h"

static Value argument(Ir *ir, size_t frame_offset, uint32_t greatest) {
    Node node = {.opcode = IR_ARGUMENT,
                 .immediate = (uint32_t)frame_offset,
                 .args[ARGUMENT_CEILING] = greatest + 1};
    return greatest ? ir_build(ir, &node) : IR_ZERO;
}

Value lower_first_lane(Lowering *lowering) {
    const uint32_t lanes = lowering->ir->lanes, last = MAX(lowering->lane_count, 1U) - 1;
    return argument(lowering->ir, offsetof(Frame, first_lane), last / lanes * lanes);
}

Value lower_helper_lanes(Lowering *lowering) {
    return lowering->entry->stage == STAGE_FRAGMENT ? ir_read(lowering->ir, lowering->helper)
                                                    : IR_FALSE;
}

static Value local_id(Lowering *lowering, uint32_t axis) {
    Ir *ir = lowering->ir;
    const uint32_t *size = lowering->entry->local_size;
    const uint32_t below = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
    const bool is_highest = below * size[axis] == size[0] * size[1] * size[2];
    if (size[axis] == 1)
        return IR_ZERO;
    // When a vector never straddles two rows, x is seen to be consecutive, and y and z uniform.
    const bool within_row = size[0] % ir->lanes == 0;
    Value id = within_row ? lower_first_lane(lowering) : lowering->lane;
    id = integer_divide(ir, id, ir_int(ir, below));
    if (!is_highest)
        id = integer_remainder(ir, id, ir_int(ir, size[axis]));
    return within_row && axis == 0 ? ir_add(ir, id, ir_ramp(ir, 1)) : id;
}

static Value workgroup_id(Lowering *lowering, uint32_t axis) {
    return argument(lowering->ir, offsetof(Frame, workgroup) + 4 * axis,
                    lowering->step->extent[axis] - 1);
}

static Value place_in_quad(Lowering *lowering, uint32_t axis) {
    return word_field(lowering->ir, ir_ramp(lowering->ir, 1), axis, 1, false);
}

Value lower_pixel(Lowering *lowering, uint32_t axis) {
    Ir *ir = lowering->ir;
    const Value quad = ir_with(ir, IR_SHR, lowering->lane, 2);
    const Value across = ir_int(ir, MAX(lowering->step->extent[0] / 2, 1U));
    const Value corner =
        axis == 0 ? integer_remainder(ir, quad, across) : integer_divide(ir, quad, across);
    return ir_add(ir, ir_add(ir, corner, corner), place_in_quad(lowering, axis));
}

static Value frag_coord(Lowering *lowering, uint32_t axis) {
    Ir *ir = lowering->ir;
    if (axis >= 2)
        return ir_float(ir, axis == 2 ? lowering->step->depth : 1);
    const Value pixel = ir_from_int(ir, lower_pixel(lowering, axis));
    return ir_fadd(ir, pixel, ir_float(ir, 0.5F));
}

// The lanes of the subgroup that stand in `relation` to each lane.
static Value lanes_where(Ir *ir, Relation relation, uint32_t component) {
    Pattern masks = {};
    for (uint32_t lane = 0; lane < ir->lanes; lane++) {
        const uint32_t own = 1U << lane, all = (1U << ir->lanes) - 1;
        masks.words[lane] = (relation & LESS ? own - 1 : 0) | (relation & EQUAL ? own : 0) |
                            (relation & GREATER ? all & ~(2 * own - 1) : 0);
    }
    return component ? IR_ZERO : ir_pattern(ir, &masks, false);
}

static Value built_in_component(Lowering *lowering, const Variable *variable, uint32_t axis) {
    Ir *ir = lowering->ir;
    const Step *step = lowering->step;
    const uint32_t *size = lowering->entry->local_size;
    switch (variable->builtin) {
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInVertexIndex: return lowering->lane;
    case SpvBuiltInLocalInvocationId: return local_id(lowering, axis % 3);
    case SpvBuiltInWorkgroupId: return workgroup_id(lowering, axis % 3);
    case SpvBuiltInGlobalInvocationId: {
        const Value first = ir_with(ir, IR_MUL, workgroup_id(lowering, axis % 3), size[axis % 3]);
        return ir_add(ir, first, local_id(lowering, axis % 3));
    }
    case SpvBuiltInNumWorkgroups: return ir_int(ir, step->extent[axis % 3]);
    case SpvBuiltInWorkgroupSize: return ir_int(ir, size[axis % 3]);
    case SpvBuiltInSubgroupSize: return ir_int(ir, ir->lanes);
    case SpvBuiltInSubgroupLocalInvocationId: return ir_ramp(ir, 1);
    case SpvBuiltInNumSubgroups:
        return ir_int(ir, (size[0] * size[1] * size[2] + ir->lanes - 1) / ir->lanes);
    case SpvBuiltInSubgroupId:
        return integer_divide(ir, lower_first_lane(lowering), ir_int(ir, ir->lanes));
    case SpvBuiltInSubgroupEqMask: return lanes_where(ir, EQUAL, axis);
    case SpvBuiltInSubgroupGeMask: return lanes_where(ir, AT_LEAST, axis);
    case SpvBuiltInSubgroupGtMask: return lanes_where(ir, GREATER, axis);
    case SpvBuiltInSubgroupLeMask: return lanes_where(ir, AT_MOST, axis);
    case SpvBuiltInSubgroupLtMask: return lanes_where(ir, LESS, axis);
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseInstance: return ir_int(ir, step->instance_index);
    case SpvBuiltInViewIndex: return ir_int(ir, step->view_index);
    case SpvBuiltInFragCoord: return frag_coord(lowering, axis);
    case SpvBuiltInPointCoord:
        return ir_select(ir, ir_is(ir, place_in_quad(lowering, axis % 2), EQUAL, 0),
                         ir_float(ir, 0.25F), ir_float(ir, 0.75F));
    case SpvBuiltInSamplePosition: return ir_float(ir, 0.5F);
    case SpvBuiltInSampleMask:
        return axis ? IR_ZERO : ir_select(ir, lower_helper_lanes(lowering), IR_ZERO, ir_int(ir, 1));
    case SpvBuiltInFrontFacing: return IR_TRUE;
    case SpvBuiltInBaseVertex:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInSampleId:
    case SpvBuiltInShadingRateKHR: return IR_ZERO;
    default:
        UNSUPPORTED(lowering, "the JIT does not provide built-in %u, of the variable %%%u",
                    variable->builtin, variable->id);
    }
}

const Bits *lower_built_in(Lowering *lowering, const Variable *variable) {
    Bits *leaves = lower_zeros(lowering, variable->type);
    for (uint32_t i = 0; i < variable->type->leaf_count; i++) {
        const Value value = built_in_component(lowering, variable, i);
        if (ir_is_mask(lowering->ir, value) != ir_is_mask(lowering->ir, leaves[i].low))
            UNSUPPORTED(lowering, "the built-in %%%u has an unusual type", variable->id);
        leaves[i].low = value;
    }
    return leaves;
}
