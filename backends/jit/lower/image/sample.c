// Sampling, in the order of Vulkan's "Image Operations": projection, the cube's face, the level of
// detail, wrapping, border and depth comparison, then filtering. Weights are not quantised.
#include "backends/jit/lower/image/texture.h"

typedef struct {
    const Texture *texture;
    const Request *request;
    Floats singles;
    Value coordinates[3]; // projected; for a cube, the direction
    Value seen[3];        // that direction, from its face
    Face face;
    Value layer, reference;
    Value linear; // the lanes that blend texels
    bool whole;   // texels are blended first and normalised afterwards
} Sampling;

// Along one axis: the texels on either side, and the second's weight.
typedef struct {
    Value positions[2], outside[2], weight;
} Neighbours;

static bool is_cube(const Texture *texture) {
    return texture->image->dim == SpvDimCube;
}

static Value floor_of(Ir *ir, Value x) {
    return ir_unary(ir, IR_FROUND, ROUND_DOWN, x);
}

static Sampling locate(const Texture *texture, const Request *request) {
    Ir *ir = texture->ir;
    const uint32_t count = is_cube(texture) ? 3 : texture->axes;
    const Value last = request->coordinates[count];
    Sampling sampling = {texture, request, floats_plain(ir, SCALAR_F32), .layer = IR_ZERO,
                         .reference = request->reference};
    for (uint32_t i = 0; i < count; i++)
        sampling.coordinates[i] = request->projects ? ir_fdiv(ir, request->coordinates[i], last)
                                                    : request->coordinates[i];
    if (request->reference && request->projects)
        sampling.reference = ir_fdiv(ir, request->reference, last);
    if (request->reference && texture->format->numeric == NUMERIC_UNORM)
        sampling.reference = real_clamp(&sampling.singles, real_of(sampling.reference), 0, 1).first;
    const uint32_t faces = is_cube(texture) ? 6 : 1;
    if (texture->type->arrayed && last) {
        const uint32_t highest = MAX(texture->image->layers / faces, 1U) - 1;
        const Real layer = real_clamp(&sampling.singles, real_of(last), 0, highest);
        sampling.layer = ir_with(
            ir, IR_MUL, ir_to_int(ir, ir_unary(ir, IR_FROUND, ROUND_EVEN, layer.first)), faces);
    }
    if (is_cube(texture)) {
        sampling.face = cube_face(ir, sampling.coordinates);
        cube_project(ir, sampling.face, sampling.coordinates, sampling.seen);
    }
    return sampling;
}

// The square of how many texels a step along the screen's axis moves.
static Value squared_scale(const Sampling *sampling, uint32_t screen_axis) {
    const Texture *texture = sampling->texture;
    Ir *ir = texture->ir;
    Value change[3] = {IR_ZERO, IR_ZERO, IR_ZERO};
    for (uint32_t i = 0; i < 3 && sampling->coordinates[i]; i++)
        change[i] =
            sampling->request->gradients[0][0]
                ? sampling->request->gradients[screen_axis][i]
                : lower_quad_difference(&sampling->singles, real_of(sampling->coordinates[i]),
                                        screen_axis, true)
                      .first;
    if (is_cube(texture)) {
        const Value *seen = sampling->seen;
        Value seen_change[3];
        cube_project(ir, sampling->face, change, seen_change);
        for (int i = 0; i < 2; i++) {
            const Value drift = ir_fmul(ir, ir_fdiv(ir, seen[i], seen[2]), seen_change[2]);
            const Value motion = ir_fsub(ir, seen_change[i], drift);
            change[i] = ir_fdiv(ir, motion, ir_fadd(ir, seen[2], seen[2]));
        }
    }
    const Level base = texture_level(texture, IR_ZERO);
    Value sum = IR_ZERO;
    for (uint32_t i = 0; i < texture->axes; i++) {
        const Value texels = ir_fmul(ir, change[i], ir_from_int(ir, base.extent[i]));
        sum = ir_fma(ir, texels, texels, sum);
    }
    return sum;
}

static Value unclamped_lod(const Sampling *sampling) {
    Ir *ir = sampling->texture->ir;
    const Request *request = sampling->request;
    if (request->lod)
        return request->lod;
    const Value across = squared_scale(sampling, 0);
    const Value greatest = ir_fmax(ir, across, squared_scale(sampling, 1));
    return ir_fma(ir, single_log2(&sampling->singles, greatest), ir_float(ir, 0.5F),
                  request->bias ? request->bias : IR_ZERO);
}

static Value clamp_lod(const Sampling *sampling, Value lod) {
    const Sampler *sampler = sampling->texture->sampler;
    if (sampling->request->min_lod)
        lod = ir_fmax(sampling->texture->ir, lod, sampling->request->min_lod);
    return real_clamp(&sampling->singles, real_of(lod), sampler->min_lod, sampler->max_lod).first;
}

// Which has a fraction if two levels are to be blended.
static Value choose_level(const Sampling *sampling, Value lod) {
    const Texture *texture = sampling->texture;
    Ir *ir = texture->ir;
    if (texture->image->levels == 1)
        return IR_ZERO;
    lod = real_clamp(&sampling->singles, real_of(lod), 0, texture->image->levels - 1).first;
    if (texture->sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_LINEAR)
        return lod;
    const Value above = ir_unary(ir, IR_FROUND, ROUND_UP, ir_fadd(ir, lod, ir_float(ir, 0.5F)));
    return ir_fsub(ir, above, ir_float(ir, 1));
}

static Value modulo(Ir *ir, Value position, Value size, bool is_power_of_two) {
    if (is_power_of_two)
        return ir_and(ir, position, ir_with(ir, IR_SUB, size, 1));
    const Value centre = ir_fadd(ir, ir_from_int(ir, position), ir_float(ir, 0.5F));
    const Value turns = ir_to_int(ir, floor_of(ir, ir_fdiv(ir, centre, ir_from_int(ir, size))));
    return ir_sub(ir, position, ir_mul(ir, turns, size));
}

static Value wrap(const Texture *texture, uint32_t axis, Value position, Value size,
                  Value *outside) {
    Ir *ir = texture->ir;
    const Image *image = texture->image;
    const uint32_t base = axis == 0 ? image->width : axis == 1 ? image->height : image->depth;
    const bool is_power_of_two = (base & (base - 1)) == 0;
    const Value last = ir_with(ir, IR_SUB, size, 1);
    *outside = IR_FALSE;
    switch (texture->sampler->address[axis]) {
    case VK_SAMPLER_ADDRESS_MODE_REPEAT: return modulo(ir, position, size, is_power_of_two);
    case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT: {
        const Value within = modulo(ir, position, ir_add(ir, size, size), is_power_of_two);
        return ir_smin(ir, within, ir_sub(ir, ir_add(ir, size, last), within));
    }
    case VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE:
        return ir_smin(ir, ir_xor(ir, position, ir_with(ir, IR_SAR, position, 31)), last);
    case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER:
        *outside = ir_compare(ir, IR_UCOMPARE, position, GREATER, last);
        return position;
    default: return ir_smin(ir, ir_smax(ir, position, IR_ZERO), last);
    }
}

static Neighbours find_neighbours(const Sampling *sampling, const Level *level, uint32_t axis,
                                  Value offset) {
    const Texture *texture = sampling->texture;
    Ir *ir = texture->ir;
    const Value size = level->extent[axis], linear = sampling->linear;
    Value u =
        is_cube(texture) ? cube_coordinate(ir, sampling->seen, axis) : sampling->coordinates[axis];
    const Value scale = texture->sampler->unnormalised ? ir_float(ir, 1) : ir_from_int(ir, size);
    u = ir_fma(ir, u, scale, ir_select(ir, linear, ir_float(ir, -0.5F), IR_ZERO));
    u = ir_fmin(ir, u, ir_float(ir, 0x1p30F)); // or it would come out negative as an integer
    const Value first = floor_of(ir, u);
    Neighbours pair = {.positions[0] = ir_add(ir, ir_to_int(ir, first), offset ? offset : IR_ZERO),
                       .weight = ir_fsub(ir, u, first)};
    if (is_cube(texture)) { // only a blend reaches past the face
        const Value on_face = ir_smin(ir, pair.positions[0], ir_with(ir, IR_SUB, size, 1));
        pair.positions[0] = ir_select(ir, linear, pair.positions[0], on_face);
    }
    pair.positions[1] = ir_add(ir, pair.positions[0], ir_mask_to_int(ir, linear));
    for (int side = 0; side < 2; side++)
        if (is_cube(texture))
            pair.outside[side] = ir_compare(ir, IR_UCOMPARE, pair.positions[side], AT_LEAST, size);
        else
            pair.positions[side] =
                wrap(texture, axis, pair.positions[side], size, &pair.outside[side]);
    return pair;
}

static void apply_border(const Texture *texture, Value outside, Texel *texel) {
    Ir *ir = texture->ir;
    const VkBorderColor border = texture->sampler->border;
    const Value one = texture_is_integer(texture) ? ir_int(ir, 1) : ir_float(ir, 1);
    for (uint32_t i = 0; i < texture->format->channel_count; i++) {
        const bool is_set = border >= (i == 3 ? VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK
                                              : VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE);
        Bits *channel = &texel->channels[i];
        *channel = bits_select(
            ir, outside, (Bits){is_set ? one : IR_ZERO, channel->high ? IR_ZERO : 0}, *channel);
    }
}

// Bit `axis` of `corner` says which side of that axis's pair.
static Texel fetch_corner(const Sampling *sampling, const Level *level, const Neighbours *pairs,
                          uint32_t corner) {
    const Texture *texture = sampling->texture;
    Ir *ir = texture->ir;
    TexelPlace place = {.layer = sampling->layer};
    Value outside = IR_FALSE;
    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        place.position[axis] = pairs[axis].positions[corner >> axis & 1];
        outside = ir_or(ir, outside, pairs[axis].outside[corner >> axis & 1]);
    }
    if (is_cube(texture))
        place.layer =
            ir_add(ir, place.layer,
                   sampling->linear == IR_FALSE
                       ? cube_face_index(ir, sampling->face)
                       : cube_cross_edge(ir, sampling->face, level->extent[0], place.position));
    Texel texel = texture_load(texture, texture_offset(texture, level, &place), sampling->whole);
    if (!is_cube(texture))
        apply_border(texture, outside, &texel);
    if (sampling->reference) { // VkCompareOp has the bits of a Relation
        const Value passes =
            ir_compare(ir, IR_FCOMPARE, sampling->reference,
                       (Relation)(texture->sampler->compare & 7), texel.channels[0].low);
        texel.channels[0].low = ir_select(ir, passes, ir_float(ir, 1), IR_ZERO);
    }
    return texel;
}

// Beyond a cube's corner there is no texel, so the mean of the other three stands in.
static void fill_cube_corner(Ir *ir, const Neighbours *pairs, Texel texels[4]) {
    for (uint32_t corner = 0; corner < 4; corner++) {
        const Value missing =
            ir_and(ir, pairs[0].outside[corner & 1], pairs[1].outside[corner >> 1]);
        for (int i = 0; i < 4; i++) {
            Value sum =
                ir_fadd(ir, texels[corner ^ 1].channels[i].low, texels[corner ^ 2].channels[i].low);
            sum = ir_fadd(ir, sum, texels[corner ^ 3].channels[i].low);
            Value *own = &texels[corner].channels[i].low;
            *own = ir_select(ir, missing, ir_fdiv(ir, sum, ir_float(ir, 3)), *own);
        }
    }
}

static void fetch_corners(const Sampling *sampling, Value level_index, const Value offset[3],
                          Neighbours pairs[3], Texel texels[8]) {
    const Texture *texture = sampling->texture;
    const Level level = texture_level(texture, level_index);
    for (uint32_t axis = 0; axis < texture->axes; axis++)
        pairs[axis] = find_neighbours(sampling, &level, axis, offset[axis]);
    const bool blends = sampling->linear != IR_FALSE;
    for (uint32_t corner = 0; corner < (blends ? 1U << texture->axes : 1); corner++)
        texels[corner] = fetch_corner(sampling, &level, pairs, corner);
    if (blends && is_cube(texture) && !texture_is_integer(texture))
        fill_cube_corner(texture->ir, pairs, texels);
}

static Texel blend(Ir *ir, Texel first, const Texel *second, Value weight) {
    for (int i = 0; i < 4; i++) {
        Value *own = &first.channels[i].low;
        if (*own != second->channels[i].low)
            *own = ir_fma(ir, ir_fsub(ir, second->channels[i].low, *own), weight, *own);
    }
    return first;
}

static Texel filter_level(const Sampling *sampling, Value level_index) {
    Neighbours pairs[3];
    Texel texels[8];
    fetch_corners(sampling, level_index, sampling->request->offsets[0], pairs, texels);
    for (uint32_t axis = sampling->linear == IR_FALSE ? 0 : sampling->texture->axes; axis-- > 0;)
        for (uint32_t i = 0; i < 1U << axis; i++)
            texels[i] = blend(sampling->texture->ir, texels[i], &texels[i + (1U << axis)],
                              pairs[axis].weight);
    return texels[0];
}

// Lanes that are exactly on a level jump over the second.
static Texel filter_two_levels(const Sampling *sampling, Value level) {
    Ir *ir = sampling->texture->ir;
    const Value index = ir_to_int(ir, level), weight = ir_fsub(ir, level, ir_from_int(ir, index));
    Texel texel = filter_level(sampling, index);
    IrVariable *channels[4];
    for (int i = 0; i < 4; i++)
        ir_write(ir, channels[i] = ir_variable(ir, false), texel.channels[i].low);
    Label done = {};
    ir_jump(ir, IR_JUMP, ir_compare(ir, IR_FCOMPARE, weight, EQUAL, IR_ZERO), &done);
    if (ir->reachable) {
        const Texel coarser = filter_level(sampling, ir_with(ir, IR_ADD, index, 1));
        texel = blend(ir, texel, &coarser, weight);
        for (int i = 0; i < 4; i++)
            ir_write(ir, channels[i], texel.channels[i].low);
    }
    ir_place(ir, &done);
    for (int i = 0; i < 4; i++) {
        texel.channels[i].low = ir_read(ir, channels[i]);
        ir_retire(ir, channels[i]);
    }
    return texel;
}

static bool has_border(const Texture *texture) {
    bool found = false;
    for (uint32_t axis = 0; axis < texture->axes; axis++)
        found |= texture->sampler->address[axis] == VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    return found;
}

static Texel filter(Sampling *sampling) {
    const Texture *texture = sampling->texture;
    const Sampler *sampler = texture->sampler;
    Ir *ir = texture->ir;
    const bool blends = !texture_is_integer(texture);
    const Value lod = clamp_lod(sampling, unclamped_lod(sampling));
    const Value magnified = ir_compare(ir, IR_FCOMPARE, lod, AT_MOST, IR_ZERO);
    const Value near = blends && sampler->mag_filter == VK_FILTER_LINEAR ? IR_TRUE : IR_FALSE;
    const Value far = blends && sampler->min_filter == VK_FILTER_LINEAR ? IR_TRUE : IR_FALSE;
    sampling->linear = near == far ? near : ir_select(ir, magnified, near, far);
    sampling->whole =
        texture->format->numeric == NUMERIC_UNORM && !sampling->reference && !has_border(texture);

    const Value level = choose_level(sampling, lod);
    Texel texel = blends && sampler->mipmap_mode == VK_SAMPLER_MIPMAP_MODE_LINEAR
                      ? filter_two_levels(sampling, level)
                      : filter_level(sampling, ir_to_int(ir, level));
    for (uint32_t i = 0; sampling->whole && i < texture->format->channel_count; i++)
        texel.channels[i].low = ir_fdiv(
            ir, texel.channels[i].low, ir_float(ir, (float)((1U << texture->format->bits[i]) - 1)));
    return texel;
}

static Texel gather(Sampling *sampling) {
    static const uint8_t order[4] = {2, 3, 1, 0};
    const Request *request = sampling->request;
    const bool separate = request->offsets[1][0];
    sampling->linear = IR_TRUE;
    Neighbours pairs[3];
    Texel texels[8], result;
    for (int i = 0; i < 4; i++) {
        if (i == 0 || separate)
            fetch_corners(sampling, IR_ZERO, request->offsets[i], pairs, texels);
        result.channels[i] = texels[separate ? 0 : order[i]].channels[request->component];
    }
    return result;
}

Texel texture_sample(const Texture *texture, const Request *request) {
    Sampling sampling = locate(texture, request);
    if (request->op == OP_ImageGather || request->op == OP_ImageDrefGather)
        return gather(&sampling);
    if (request->op != OP_ImageQueryLod)
        return filter(&sampling);
    const Value lod = unclamped_lod(&sampling);
    return (Texel){{bits_of(choose_level(&sampling, clamp_lod(&sampling, lod))), bits_of(lod)}};
}
