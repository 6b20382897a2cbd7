// Vulkan's "Cube Map Face Selection", and the way back from a face to a direction.
#include "backends/jit/lower/image/texture.h"

static Value negated(Ir *ir, Value x) {
    return ir_with(ir, IR_XOR, x, 0x80000000);
}

static Value negated_where(Ir *ir, Value mask, Value x) {
    return ir_select(ir, mask, negated(ir, x), x);
}

static Value by_axis(Ir *ir, Face face, Value x, Value y, Value z) {
    return ir_select(ir, face.along_z, z, ir_select(ir, face.along_y, y, x));
}

// In a tie z wins, and then y.
Face cube_face(Ir *ir, const Value direction[3]) {
    Value sizes[3];
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = ir_with(ir, IR_AND, direction[axis], INT32_MAX);
    Face face;
    face.along_z = ir_compare(ir, IR_FCOMPARE, sizes[2], AT_LEAST, ir_fmax(ir, sizes[0], sizes[1]));
    face.along_y =
        ir_clear(ir, face.along_z, ir_compare(ir, IR_FCOMPARE, sizes[1], AT_LEAST, sizes[0]));
    face.negative = ir_is_negative(ir, by_axis(ir, face, direction[0], direction[1], direction[2]));
    return face;
}

Value cube_face_index(Ir *ir, Face face) {
    const Value positive = by_axis(ir, face, IR_ZERO, ir_int(ir, 2), ir_int(ir, 4));
    return ir_add(ir, positive, ir_mask_to_int(ir, face.negative));
}

void cube_project(Ir *ir, Face face, const Value vector[3], Value seen[3]) {
    const Value x = negated_where(ir, face.negative, vector[0]);
    const Value y = negated_where(ir, face.negative, vector[1]);
    const Value z = negated_where(ir, face.negative, vector[2]);
    seen[0] = by_axis(ir, face, negated(ir, z), vector[0], x);
    seen[1] = ir_select(ir, face.along_y, z, negated(ir, vector[1]));
    seen[2] = by_axis(ir, face, x, y, z);
}

Value cube_coordinate(Ir *ir, const Value seen[3], uint32_t axis) {
    const Value half = ir_float(ir, 0.5F);
    return ir_fma(ir, ir_fdiv(ir, seen[axis], seen[2]), half, half);
}

// The texel's centre, on a cube as many texels from its centre as a face is wide, is a direction
// like any other.
Value cube_cross_edge(Ir *ir, Face face, Value size, Value position[2]) {
    Value seen[3];
    for (int axis = 0; axis < 2; axis++) {
        const Value doubled = ir_with(ir, IR_ADD, ir_add(ir, position[axis], position[axis]), 1);
        seen[axis] = ir_from_int(ir, ir_sub(ir, doubled, size));
    }
    const Value width = ir_from_int(ir, size);
    const Value across = negated_where(ir, face.negative, seen[0]);
    const Value down = negated_where(ir, face.negative, seen[1]);
    const Value outwards = negated_where(ir, face.negative, width);
    const Value x = by_axis(ir, face, outwards, seen[0], across);
    const Value y = ir_select(ir, face.along_y, outwards, negated(ir, seen[1]));
    const Value direction[3] = {x, y, by_axis(ir, face, negated(ir, across), down, outwards)};

    const Face reached = cube_face(ir, direction);
    cube_project(ir, reached, direction, seen);
    for (uint32_t axis = 0; axis < 2; axis++) {
        const Value index = ir_to_int(ir, ir_fmul(ir, cube_coordinate(ir, seen, axis), width));
        position[axis] = ir_umin(ir, index, ir_with(ir, IR_SUB, size, 1));
    }
    return cube_face_index(ir, reached);
}
