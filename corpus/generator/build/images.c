// What is done with images: each statement declares one and uses it. A sample with nearest
// filtering is taken well inside a texel, so that it has one answer.
#include "corpus/generator/build/builder.h"

#include <math.h>

static const Shape *coordinate_shape(Builder *builder, const Texture *texture, Scalar scalar) {
    return vector_of(builder, scalar, texture_axis_count(texture) + texture->arrayed);
}

typedef struct {
    const Node *operands[MAX_OPERANDS];
    uint32_t count, mask; // SpvImageOperandsMask
    bool is_inexact;      // its level of detail is approximate
} Access;

static void add_operand(Access *access, SpvImageOperandsMask mask, const Node *operand) {
    access->operands[access->count++] = operand;
    access->mask |= mask;
}

static Node *make_access(Builder *builder, Op op, const Shape *shape, const Access *access) {
    Node *node = make_operation(builder, op, shape, access->operands, access->count);
    node->literal = access->mask;
    node->is_stable = false;
    if (shape == access->operands[0]->shape)
        node->fact = access->operands[0]->fact;
    if (access->is_inexact)
        node->fact.grade = GRADE_COARSE;
    return node;
}

static const Node *gen_level(Builder *builder, const Texture *texture) {
    return gen_in_range(builder, vector_of(builder, SCALAR_I32, 1), 0, texture->image.levels - 1,
                        0);
}

// Within the smallest level, and within the layers.
static const Node *gen_texel_index(Builder *builder, const Texture *texture) {
    const uint32_t side = texture->image.width >> (texture->image.levels - 1);
    return gen_in_range(builder, coordinate_shape(builder, texture, SCALAR_I32), 0,
                        (texture->arrayed ? MIN(side, 4) : side) - 1, 1);
}

static const Node *gen_fetch(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    const Shape *word = vector_of(builder, SCALAR_I32, 1);
    const bool is_attachment = texture->use == USE_ATTACHMENT;
    Access access = {
        .operands = {image, is_attachment ? make_bits(builder, vector_of(builder, SCALAR_I32, 2), 0)
                                          : gen_texel_index(builder, texture)},
        .count = 2};
    if (texture->use >= USE_STORAGE)
        return make_access(builder, OP_ImageRead, image->shape, &access);
    if (texture->image.samples > 1)
        add_operand(&access, SpvImageOperandsSampleMask,
                    gen_in_range(builder, word, 0, texture->image.samples - 1, 0));
    else if (texture->image.dim != SpvDimBuffer)
        add_operand(&access, SpvImageOperandsLodMask, gen_level(builder, texture));
    if (access.mask == SpvImageOperandsLodMask && !texture->arrayed && chance(builder, 25)) {
        const Shape *shape = access.operands[1]->shape;
        const double offset = (double)pick(builder, 15) - 7;
        access.operands[1] = make_with_number(builder, OP_ISub, access.operands[1], offset);
        add_operand(&access, SpvImageOperandsConstOffsetMask, make_number(builder, shape, offset));
    }
    return make_access(builder, OP_ImageFetch, image->shape, &access);
}

static const Node *gen_query(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    const SpvDim dim = texture->image.dim;
    const Shape *size = dim == SpvDimCube ? vector_of(builder, SCALAR_I32, 2 + texture->arrayed)
                                          : coordinate_shape(builder, texture, SCALAR_I32);
    const bool counts = chance(builder, 35) && !builder->program->es;
    Access access = {.operands = {image}, .count = 1};
    Node *node;
    if (texture->image.samples > 1 && counts) {
        node =
            make_access(builder, OP_ImageQuerySamples, vector_of(builder, SCALAR_I32, 1), &access);
    } else if (texture->use == USE_STORAGE || dim == SpvDimBuffer || texture->image.samples > 1) {
        node = make_access(builder, OP_ImageQuerySize, size, &access);
    } else if (counts) {
        node =
            make_access(builder, OP_ImageQueryLevels, vector_of(builder, SCALAR_I32, 1), &access);
    } else {
        add_operand(&access, 0, gen_level(builder, texture));
        node = make_access(builder, OP_ImageQuerySizeLod, size, &access);
    }
    node->fact = fact_range(1, 64);
    return node;
}

// A quarter of the way into a texel of the first level, and so clear of every edge and centre.
static const Node *gen_coordinates(Builder *builder, const Texture *texture) {
    const bool is_cube = texture->image.dim == SpvDimCube;
    const Shape *shape = vector_of(builder, SCALAR_F32, texture_axis_count(texture));
    const double side = texture->image.width;
    const Fact whole = is_cube ? fact_range(-2, 1) : fact_range(-side, 2 * side);
    const Node *texels = make_with_number(
        builder, OP_FAdd,
        gen_expression(builder, is_cube ? vector_of(builder, SCALAR_F32, 2) : shape, &whole,
                       pick(builder, 2)),
        0.25);
    if (is_cube) {
        const Node *major = make_number(builder, shape->element, chance(builder, 50) ? -2 : 2);
        const uint8_t turn = (uint8_t)pick(builder, 3);
        return make_swizzle(builder, make_construct(builder, shape, NODES(texels, major)),
                            (const uint8_t[]){turn, (turn + 1) % 3, (turn + 2) % 3}, 3);
    }
    return make_with_number(builder, OP_FMul, texels, 1 / side);
}

static const Node *with_component(Builder *builder, const Node *vector, const Node *last) {
    return make_construct(builder, vector_of(builder, SCALAR_F32, vector->shape->count + 1),
                          NODES(vector, last));
}

// Between two values of a 16-bit depth, which inputs.c draws as multiples of 1/16.
static const Node *gen_reference_depth(Builder *builder) {
    const Fact sixteenths = fact_grid(0, 0.9375, -4);
    return make_with_number(
        builder, OP_FAdd,
        gen_expression(builder, vector_of(builder, SCALAR_F32, 1), &sixteenths, 0), 0x1p-5);
}

static void gen_level_operands(Builder *builder, const Texture *texture, Access *access) {
    const Shape *slope = vector_of(builder, SCALAR_F32, texture_axis_count(texture));
    const bool lacks_lod = texture->use == USE_COMPARE && texture->arrayed; // in GLSL
    if (lacks_lod || chance(builder, texture->image.levels == 1 ? 30 : 6)) {
        for (uint32_t axis = 0; axis < 2; axis++)
            add_operand(access, SpvImageOperandsGradMask, gen_in_range(builder, slope, -1, 1, 0));
        access->is_inexact = texture->image.levels > 1;
    } else {
        const Fact levels =
            fact_grid(0, 2, texture->use == USE_FILTER && texture->sampler.mipmap_mode ? -2 : 0);
        add_operand(access, SpvImageOperandsLodMask,
                    gen_expression(builder, vector_of(builder, SCALAR_F32, 1), &levels, 0));
    }
}

static void gen_offset(Builder *builder, const Texture *texture, Access *access, bool gathers) {
    const Shape *shape = vector_of(builder, SCALAR_I32, texture_axis_count(texture));
    const Fact offsets = fact_range(-8, 7);
    const uint32_t way =
        gathers && has_feature(builder, FEATURE_EXTENDED_IMAGES) && !builder->program->es
            ? pick(builder, 3)
            : 0;
    if (way == 1)
        add_operand(access, SpvImageOperandsOffsetMask,
                    gen_expression(builder, shape, &offsets, 0));
    else if (way == 2)
        add_operand(
            access, SpvImageOperandsConstOffsetsMask,
            gen_constant(builder, shape_array(&builder->program->shapes, shape, 4), &offsets));
    else
        add_operand(access, SpvImageOperandsConstOffsetMask,
                    gen_constant(builder, shape, &offsets));
}

// Derivatives need the whole quad, and on one image.
static bool gen_wish_for_derivatives(Builder *builder, const Node *image, uint32_t percent) {
    const bool derives = chance(builder, percent) && builder->program->stage == STAGE_FRAGMENT &&
                         lanes_together(builder) &&
                         !(image->count && image->operands[0]->level == LEVEL_VARYING);
    builder->frame->routine->is_collective |= derives;
    return derives;
}

static const Node *gen_level_query(Builder *builder, const Node *image) {
    const Access access = {.operands = {image, gen_coordinates(builder, image->symbol->texture)},
                           .count = 2,
                           .is_inexact = true};
    return make_access(builder, OP_ImageQueryLod, vector_of(builder, SCALAR_F32, 2), &access);
}

static const Node *gen_sample(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    const SpvDim dim = texture->image.dim;
    const Shape *real = vector_of(builder, SCALAR_F32, 1);
    const bool compares = texture->use == USE_COMPARE;
    if (!builder->program->es && !compares && gen_wish_for_derivatives(builder, image, 6))
        return gen_level_query(builder, image);
    const bool gathers =
        chance(builder, 30) && (dim == SpvDim2D || dim == SpvDimCube) && texture->use != USE_FILTER;
    const bool projects = chance(builder, 20) && !gathers && !texture->arrayed && dim != SpvDimCube;
    const bool implicit =
        !gathers && gen_wish_for_derivatives(builder, image, texture->image.levels == 1 ? 70 : 15);
    const Node *coordinates = gen_coordinates(builder, texture);
    if (texture->arrayed) {
        const Fact layers = fact_range(-1, 4);
        coordinates =
            with_component(builder, coordinates, gen_expression(builder, real, &layers, 0));
    }
    if (projects)
        coordinates = with_component(builder, coordinates,
                                     make_number(builder, real, chance(builder, 50) ? -1 : 1));
    Access access = {.operands = {image, coordinates},
                     .count = 2,
                     .is_inexact =
                         (implicit && texture->image.levels > 1) || (gathers && dim == SpvDimCube)};
    if (compares)
        add_operand(&access, 0, gen_reference_depth(builder));
    else if (gathers)
        add_operand(&access, 0,
                    make_bits(builder, vector_of(builder, SCALAR_I32, 1), pick(builder, 4)));
    if (implicit && chance(builder, 30) && !compares)
        add_operand(&access, SpvImageOperandsBiasMask, gen_in_range(builder, real, -1, 1, 0));
    if (!implicit && !gathers)
        gen_level_operands(builder, texture, &access);
    if (chance(builder, gathers ? 50 : 25) && dim != SpvDimCube && !(compares && texture->arrayed))
        gen_offset(builder, texture, &access, gathers);
    const Op plain = compares ? OP_ImageSampleDrefImplicitLod : OP_ImageSampleImplicitLod;
    const Op op = gathers ? (compares ? OP_ImageDrefGather : OP_ImageGather)
                          : plain + 2 * projects + !implicit;
    Node *node = make_access(builder, op, compares && !gathers ? real : image->shape, &access);
    if (compares)
        node->fact = fact_grid(0, 1, 0);
    if (compares && access.is_inexact)
        node->fact.grade = GRADE_COARSE;
    return node;
}

// Each lane has a texel to itself.
static const Node *make_own_texel(Builder *builder, const Texture *texture) {
    const Node *lane =
        make_conversion(builder, make_symbol(builder, builder->program->lane), SCALAR_I32);
    if (texture_axis_count(texture) == 1)
        return lane;
    const Node *column = make_with_number(builder, OP_BitwiseAnd, lane, 7);
    return make_construct(
        builder, vector_of(builder, SCALAR_I32, 2),
        NODES(column, make_with_number(builder, OP_ShiftRightArithmetic, lane, 3)));
}

static void gen_image_write(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    Access access = {.operands = {image, make_own_texel(builder, texture)}, .count = 2};
    if (texture->is_read) {
        const Node *texel =
            make_access(builder, OP_ImageTexelPointer, image->shape->element, &access);
        symbol_declare(builder, texel->shape, gen_atomic_on(builder, texel, true), false);
        return;
    }
    const Fact want =
        image->shape->scalar == SCALAR_F32 ? fact_grid(-8, 8, -2) : fact_range(0, 127);
    add_operand(&access, 0, gen_expression(builder, image->shape, &want, 1));
    add_statement(builder, STATEMENT_EVALUATE,
                  make_access(builder, OP_ImageWrite, nullptr, &access));
}

void gen_image_use(Builder *builder) {
    builder->relaxed = false;
    Symbol *symbol = gen_texture(builder);
    if (!symbol)
        return;
    const Texture *texture = symbol->texture;
    if (texture->is_written) {
        gen_image_write(builder, make_symbol(builder, symbol));
        return;
    }
    const bool fetches = texture->use == USE_FETCH || texture->use >= USE_STORAGE;
    for (uint32_t count = 1 + pick(builder, 2); count > 0; count--) {
        const Node *image = gen_handle(builder, symbol);
        const Node *value = chance(builder, 15) && texture->use != USE_ATTACHMENT
                                ? gen_query(builder, image)
                            : fetches ? gen_fetch(builder, image)
                                      : gen_sample(builder, image);
        if (!may_use(builder, value->op))
            continue;
        if (value->fact.grade == GRADE_EXACT)
            symbol_declare(builder, value->shape, value, false);
        else
            gen_result(builder, value);
    }
}
