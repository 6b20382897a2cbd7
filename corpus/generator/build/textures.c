// Declares images and their samplers. Formats are those that Vulkan requires for the use.
#include "corpus/generator/build/builder.h"

constexpr uint32_t MAX_IMAGES = 4;
constexpr uint32_t WRITTEN_TEXELS = 128;

static VkFormat gen_format(Builder *builder, const Texture *texture) {
    // Each use takes a run of these.
    constexpr uint32_t FIRST_STORED = 6;
    constexpr uint32_t FIRST_UNFILTERED = 9;
    static const VkFormat formats[] = {VK_FORMAT_R16G16_SFLOAT,
                                       VK_FORMAT_R8_UNORM,
                                       VK_FORMAT_B8G8R8A8_UNORM,
                                       VK_FORMAT_R8G8B8A8_SRGB,
                                       VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                       VK_FORMAT_B10G11R11_UFLOAT_PACK32,
                                       VK_FORMAT_R16G16B16A16_SFLOAT,
                                       VK_FORMAT_R8G8B8A8_UNORM,
                                       VK_FORMAT_R8G8B8A8_SNORM,
                                       VK_FORMAT_R32G32B32A32_SFLOAT,
                                       VK_FORMAT_R32_SFLOAT,
                                       VK_FORMAT_R32G32B32A32_UINT,
                                       VK_FORMAT_R32_UINT,
                                       VK_FORMAT_R32_SINT,
                                       VK_FORMAT_R16G16B16A16_SINT,
                                       VK_FORMAT_R8G8B8A8_UINT};
    if (texture->use == USE_COMPARE)
        return VK_FORMAT_D16_UNORM;
    if (texture->is_read && texture->is_written) // by atomics
        return chance(builder, 50) ? VK_FORMAT_R32_SINT : VK_FORMAT_R32_UINT;
    if (texture->image.samples > 1)
        return VK_FORMAT_R16G16B16A16_SFLOAT;
    if (texture->use == USE_FILTER)
        return formats[pick(builder, FIRST_UNFILTERED)];
    const uint32_t first = texture->use == USE_ATTACHMENT ? FIRST_UNFILTERED
                           : texture_has_sampler(texture) ? 0
                                                          : FIRST_STORED;
    return formats[first + pick(builder, COUNT_OF(formats) - first)];
}

static SpvDim gen_dim(Builder *builder, const Texture *texture) {
    static const SpvDim dims[] = {SpvDim2D, SpvDim2D,   SpvDim2D,   SpvDim3D,
                                  SpvDim1D, SpvDimCube, SpvDimCube, SpvDimBuffer};
    const TextureUse use = texture->use;
    const SpvDim dim = CHOOSE_FROM(builder->chooser, dims);
    if (use == USE_ATTACHMENT)
        return SpvDimSubpassData;
    const bool suits = dim == SpvDimCube ? use == USE_SAMPLE || use == USE_FILTER
                       : dim == SpvDimBuffer
                           ? use == USE_FETCH || use == USE_STORAGE
                           : use != USE_COMPARE && !(texture->is_written && dim == SpvDim3D);
    return suits && !(builder->program->es && (dim == SpvDim1D || dim == SpvDimBuffer)) ? dim
                                                                                        : SpvDim2D;
}

static void gen_image(Builder *builder, Texture *texture) {
    const bool extended = has_feature(builder, FEATURE_EXTENDED_IMAGES) && !builder->program->es;
    Image *image = &texture->image;
    *image = (Image){.dim = gen_dim(builder, texture),
                     .width = 1,
                     .height = 1,
                     .depth = 1,
                     .layers = 1,
                     .levels = 1,
                     .samples = 1};
    const SpvDim dim = image->dim;
    const uint32_t axes = dim == SpvDimCube ? 2 : texture_axis_count(texture);
    if (texture->is_written) { // each lane has a texel to itself
        image->width = axes == 1 ? WRITTEN_TEXELS : 8;
        image->height = WRITTEN_TEXELS / image->width;
        return;
    }
    if (texture->use == USE_ATTACHMENT) {
        image->width = builder->program->extent[0];
        image->height = builder->program->extent[1];
        return;
    }
    image->width = axes == 3 || dim == SpvDimCube ? 4 : 4U << pick(builder, 2);
    image->height = axes > 1 ? image->width : 1;
    image->depth = axes > 2 ? image->width : 1;
    texture->arrayed = chance(builder, 25) &&
                       (dim == SpvDim2D || dim == SpvDim1D || (dim == SpvDimCube && extended));
    image->layers = dim == SpvDimCube ? 6 + 6 * texture->arrayed : texture->arrayed ? 4 : 1;
    if (chance(builder, 35) && extended && texture->use == USE_FETCH && dim == SpvDim2D)
        image->samples = 4;
    else if (texture_has_sampler(texture) && !(texture->use == USE_COMPARE && texture->arrayed))
        image->levels = 1 + pick(builder, 2);
}

static Sampler gen_sampler(Builder *builder, const Texture *texture) {
    const VkFilter filter = texture->use == USE_FILTER ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    Sampler sampler = {.mag_filter = filter, .min_filter = filter, .max_lod = 4};
    if (texture->use == USE_FILTER && chance(builder, 50))
        sampler.mipmap_mode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    sampler.compare = VK_COMPARE_OP_LESS + pick(builder, 6);

    for (uint32_t i = 0; i < 3; i++)
        sampler.address[i] = pick(builder, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER + 1);
    sampler.border = 2 * pick(builder, 3) + format_is_integer(format_find(texture->image.format));
    return sampler;
}

static TextureUse gen_use(Builder *builder) {
    static const TextureUse uses[] = {USE_FETCH,   USE_FETCH,     USE_SAMPLE,  USE_SAMPLE,
                                      USE_SAMPLE,  USE_FILTER,    USE_COMPARE, USE_STORAGE,
                                      USE_STORAGE, USE_ATTACHMENT};
    const TextureUse use = CHOOSE_FROM(builder->chooser, uses);
    return use == USE_ATTACHMENT && builder->program->stage != STAGE_FRAGMENT ? USE_STORAGE : use;
}

static Symbol *declare_texture(Builder *builder, const Texture *texture) {
    const Format *format = format_find(texture->image.format);
    const Scalar scalar = format->numeric == NUMERIC_UINT   ? SCALAR_U32
                          : format->numeric == NUMERIC_SINT ? SCALAR_I32
                                                            : SCALAR_F32;
    Symbol *symbol = symbol_create(builder, HOME_IMAGE, vector_of(builder, scalar, 4), 'x');
    symbol->position = BUFFER_COUNT + 2 * builder->image_count++;
    symbol->offset = builder->attachment_count;
    builder->attachment_count += texture->use == USE_ATTACHMENT;
    symbol->texture = texture;
    symbol->fact = scalar == SCALAR_F32 ? fact_grid(-8, 8, -2) : fact_any(scalar, GRADE_EXACT);
    if (scalar == SCALAR_F32 && (format->numeric != NUMERIC_SFLOAT || texture->use == USE_FILTER))
        symbol->fact.grade = GRADE_COARSE;
    builder->size += 6;
    return symbol;
}

Symbol *gen_texture(Builder *builder) {
    if (builder->image_count == MAX_IMAGES)
        return nullptr;
    Texture *texture = NEW(builder->arena, Texture);
    texture->use = gen_use(builder);
    texture->is_written = chance(builder, 60) && texture->use == USE_STORAGE &&
                          builder->program->stage == STAGE_COMPUTE && in_main(builder) &&
                          builder->program->lane_count <= WRITTEN_TEXELS;
    texture->is_read = !texture->is_written || (chance(builder, 45) && !builder->program->es);
    gen_image(builder, texture);
    texture->image.format = gen_format(builder, texture);
    texture->sampler = gen_sampler(builder, texture);
    texture->is_apart = chance(builder, 35) && texture_has_sampler(texture);
    texture->descriptors = chance(builder, 20) && texture_has_sampler(texture) ? 2 : 1;
    return declare_texture(builder, texture);
}

const Node *gen_handle(Builder *builder, Symbol *image) {
    if (image->texture->descriptors == 1)
        return make_symbol(builder, image);
    const Shape *word = vector_of(builder, SCALAR_I32, 1);
    const Fact within = fact_range(0, image->texture->descriptors - 1);
    const bool varies = chance(builder, 70) && has_feature(builder, FEATURE_EXTENDED_IMAGES) &&
                        !builder->program->es;
    const Level level = chance(builder, 50) && has_feature(builder, FEATURE_DESCRIPTOR_INDEXING)
                            ? LEVEL_VARYING
                            : LEVEL_UNIFORM;
    const Node *index = varies ? gen_at_level(builder, word, &within, 0, level)
                               : gen_constant(builder, word, &within);
    Node *node = make_node(builder, NODE_SYMBOL, image->shape, NODES(index));
    node->symbol = image;
    node->fact = image->fact;
    node->level = LEVEL_VARYING;
    return node;
}
