// Images: each statement declares one and uses it. Formats are those that Vulkan requires for the
// use. A sample with nearest filtering is taken well inside a texel, so that it has one answer.
#include "corpus/generator/build/builder.h"

#include <math.h>

enum { MAX_IMAGES = 4 };

static uint32_t dimension_count(SpvDim dim) {
    return dim == SpvDim1D || dim == SpvDimBuffer ? 1 : dim == SpvDim2D ? 2 : 3;
}

static const Shape *coordinate_shape(Builder *builder, const Texture *texture, Scalar scalar) {
    return vector_of(builder, scalar, dimension_count(texture->image.dim) + texture->arrayed);
}

static Texture *gen_texture(Builder *builder, TextureUse use) {
    static const SpvDim dims[] = {SpvDim2D, SpvDim2D, SpvDim2D,   SpvDim2D,
                                  SpvDim3D, SpvDim1D, SpvDimCube, SpvDimBuffer};
    static const VkFormat formats[] = {VK_FORMAT_R16G16B16A16_SFLOAT,
                                       VK_FORMAT_R8G8B8A8_UNORM,
                                       VK_FORMAT_R8G8B8A8_SNORM, // these can be filtered
                                       VK_FORMAT_R32G32B32A32_SFLOAT,
                                       VK_FORMAT_R32_SFLOAT,
                                       VK_FORMAT_R32G32B32A32_UINT,
                                       VK_FORMAT_R32_UINT,
                                       VK_FORMAT_R32_SINT,
                                       VK_FORMAT_R16G16B16A16_SINT,
                                       VK_FORMAT_R8G8B8A8_UINT};
    Texture *texture = NEW(builder->arena, Texture);
    SpvDim dim = CHOOSE_FROM(builder->chooser, dims);
    const bool is_filtered = use == USE_FILTER || use == USE_COMPARE;
    const bool suits = dim == SpvDimCube     ? use == USE_SAMPLE
                       : dim == SpvDimBuffer ? use == USE_FETCH || use == USE_STORAGE
                                             : dim == SpvDim2D || use != USE_COMPARE;
    if (!suits || (builder->program->es && (dim == SpvDim1D || dim == SpvDimBuffer)))
        dim = SpvDim2D;
    const uint32_t dimensions = dimension_count(dim),
                   side = dimensions == 3 ? 4 : 4U << pick(builder, 2);
    texture->use = use;
    texture->arrayed = chance(builder, 25) && (dim == SpvDim2D || dim == SpvDim1D);
    texture->image = (Image){
        .format = use == USE_COMPARE ? VK_FORMAT_D16_UNORM
                                     : formats[pick(builder, is_filtered ? 3 : COUNT_OF(formats))],
        .dim = dim,
        .width = side,
        .height = dimensions > 1 ? side : 1,
        .depth = dim == SpvDim3D ? side : 1,
        .layers = dim == SpvDimCube  ? 6
                  : texture->arrayed ? 4
                                     : 1,
        .levels = use == USE_STORAGE || dim == SpvDimBuffer ? 1 : 1 + pick(builder, 2),
        .samples = 1};
    const VkFilter filter = use == USE_FILTER ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    texture->sampler = (Sampler){.mag_filter = filter, .min_filter = filter, .max_lod = 4};
    texture->sampler.mipmap_mode = use == USE_FILTER && chance(builder, 50)
                                       ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                       : VK_SAMPLER_MIPMAP_MODE_NEAREST;
    texture->sampler.compare = VK_COMPARE_OP_LESS + pick(builder, 6);
    for (uint32_t i = 0; i < 3; i++)
        texture->sampler.address[i] = pick(builder, 3); // repeat, mirror or clamp to the edge
    return texture;
}

static const Node *make_texture(Builder *builder, const Texture *texture) {
    const Format *format = format_find(texture->image.format);
    const Scalar scalar = format->numeric == NUMERIC_UINT   ? SCALAR_U32
                          : format->numeric == NUMERIC_SINT ? SCALAR_I32
                                                            : SCALAR_F32;
    Symbol *symbol = symbol_create(builder, HOME_IMAGE, vector_of(builder, scalar, 4), 'x');
    symbol->position = BUFFER_COUNT + builder->image_count++;
    symbol->texture = texture;
    symbol->fact = scalar == SCALAR_F32 ? fact_grid(-8, 8, -2) : fact_any(scalar, GRADE_EXACT);
    if (format->numeric == NUMERIC_UNORM || format->numeric == NUMERIC_SNORM ||
        texture->use == USE_FILTER)
        symbol->fact.grade = GRADE_COARSE;
    builder->size += 6;
    return make_symbol(builder, symbol);
}

typedef struct {
    const Node *operands[MAX_OPERANDS];
    uint32_t count, mask; // SpvImageOperandsMask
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
    Access access = {.operands = {image, gen_texel_index(builder, texture)}, .count = 2};
    if (texture->use == USE_STORAGE)
        return make_access(builder, OP_ImageRead, image->shape, &access);
    if (texture->image.dim != SpvDimBuffer)
        add_operand(&access, SpvImageOperandsLodMask, gen_level(builder, texture));
    return make_access(builder, OP_ImageFetch, image->shape, &access);
}

static const Node *gen_query(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    const SpvDim dim = texture->image.dim;
    const Shape *size = dim == SpvDimCube ? vector_of(builder, SCALAR_I32, 2)
                                          : coordinate_shape(builder, texture, SCALAR_I32);
    Access access = {.operands = {image}, .count = 1};
    Node *node;
    if (texture->use == USE_STORAGE || dim == SpvDimBuffer) {
        node = make_access(builder, OP_ImageQuerySize, size, &access);
    } else if (chance(builder, 30) && !builder->program->es) {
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
    const Shape *shape = vector_of(builder, SCALAR_F32, dimension_count(texture->image.dim));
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
    const Shape *slope = vector_of(builder, SCALAR_F32, dimension_count(texture->image.dim));
    const bool lacks_lod = texture->use == USE_COMPARE && texture->arrayed; // in GLSL
    if (texture->image.levels == 1 && (chance(builder, 30) || lacks_lod)) {
        add_operand(access, SpvImageOperandsGradMask, gen_in_range(builder, slope, -1, 1, 0));
        add_operand(access, SpvImageOperandsGradMask, gen_in_range(builder, slope, -1, 1, 0));
    } else {
        const Fact levels =
            fact_grid(0, 2, texture->use == USE_FILTER && texture->sampler.mipmap_mode ? -2 : 0);
        add_operand(access, SpvImageOperandsLodMask,
                    gen_expression(builder, vector_of(builder, SCALAR_F32, 1), &levels, 0));
    }
}

static const Node *gen_sample(Builder *builder, const Node *image) {
    const Texture *texture = image->symbol->texture;
    const SpvDim dim = texture->image.dim;
    const Shape *real = vector_of(builder, SCALAR_F32, 1);
    const bool compares = texture->use == USE_COMPARE;
    const bool gathers = chance(builder, 25) && dim == SpvDim2D && texture->use != USE_FILTER;
    const bool projects = chance(builder, 15) && !gathers && !texture->arrayed && dim != SpvDimCube;
    const bool implicit = chance(builder, 60) && !gathers &&
                          builder->program->stage == STAGE_FRAGMENT && lanes_together(builder) &&
                          texture->image.levels == 1;
    builder->frame->routine->is_collective |= implicit;
    const Node *coordinates = gen_coordinates(builder, texture);
    if (texture->arrayed) {
        const Fact layers = fact_range(-1, 4);
        coordinates =
            with_component(builder, coordinates, gen_expression(builder, real, &layers, 0));
    }
    if (projects)
        coordinates = with_component(builder, coordinates,
                                     make_number(builder, real, chance(builder, 50) ? -1 : 1));
    Access access = {.operands = {image, coordinates}, .count = 2};
    if (compares)
        add_operand(&access, 0, gen_reference_depth(builder));
    else if (gathers)
        add_operand(&access, 0,
                    make_bits(builder, vector_of(builder, SCALAR_I32, 1), pick(builder, 4)));
    if (implicit && chance(builder, 30) && !compares)
        add_operand(&access, SpvImageOperandsBiasMask, gen_in_range(builder, real, -1, 1, 0));
    if (!implicit && !gathers)
        gen_level_operands(builder, texture, &access);
    if (chance(builder, 25) && dim != SpvDimCube && !(compares && texture->arrayed)) {
        const Fact offsets = fact_range(-8, 7);
        add_operand(
            &access, SpvImageOperandsConstOffsetMask,
            gen_constant(builder, vector_of(builder, SCALAR_I32, dimension_count(dim)), &offsets));
    }
    const Op plain = compares ? OP_ImageSampleDrefImplicitLod : OP_ImageSampleImplicitLod;
    const Op op = gathers ? (compares ? OP_ImageDrefGather : OP_ImageGather)
                          : plain + 2 * projects + !implicit;
    Node *node = make_access(builder, op, compares && !gathers ? real : image->shape, &access);
    if (compares)
        node->fact = fact_range(0, 1);
    return node;
}

// Each lane has a texel to itself.
static void gen_image_write(Builder *builder, Texture *texture) {
    texture->arrayed = false;
    texture->image = (Image){texture->image.format, SpvDim2D, 8, 9, 1, 1, 1, 1};
    const Node *image = make_texture(builder, texture);
    const Shape *word = vector_of(builder, SCALAR_I32, 1);
    const Node *lane =
        make_conversion(builder, make_symbol(builder, builder->program->lane), SCALAR_I32);
    const Node *column = make_with_number(builder, OP_BitwiseAnd, lane, 7);
    const Node *texel =
        make_construct(builder, vector_of(builder, word->scalar, 2),
                       NODES(column, make_with_number(builder, OP_ShiftRightArithmetic, lane, 3)));
    const Fact want =
        image->shape->scalar == SCALAR_F32 ? fact_grid(-8, 8, -2) : fact_range(0, 127);
    const Access access = {
        .operands = {image, texel, gen_expression(builder, image->shape, &want, 1)}, .count = 3};
    add_statement(builder, STATEMENT_EVALUATE,
                  make_access(builder, OP_ImageWrite, nullptr, &access));
}

void gen_image_use(Builder *builder) {
    static const TextureUse uses[] = {USE_FETCH,  USE_FETCH,   USE_SAMPLE,  USE_SAMPLE, USE_SAMPLE,
                                      USE_FILTER, USE_COMPARE, USE_STORAGE, USE_STORAGE};
    if (builder->image_count == MAX_IMAGES)
        return;
    builder->relaxed = false;
    Texture *texture = gen_texture(builder, CHOOSE_FROM(builder->chooser, uses));
    if (texture->use == USE_COMPARE && texture->arrayed)
        texture->image.levels = 1;
    texture->is_written = chance(builder, 50) && texture->use == USE_STORAGE &&
                          builder->program->stage == STAGE_COMPUTE && in_main(builder);
    if (texture->is_written) {
        gen_image_write(builder, texture);
        return;
    }
    const Node *image = make_texture(builder, texture);
    const bool fetches = texture->use == USE_FETCH || texture->use == USE_STORAGE;
    for (uint32_t count = 1 + pick(builder, 2); count > 0; count--) {
        const Node *value = chance(builder, 12) ? gen_query(builder, image)
                            : fetches           ? gen_fetch(builder, image)
                                                : gen_sample(builder, image);
        if (value->fact.grade == GRADE_EXACT)
            symbol_declare(builder, value->shape, value, false);
        else
            gen_result(builder, value);
    }
}
