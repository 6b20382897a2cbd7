// The image family. A handle that is known only at run time may name images of several shapes, or
// several samplers: the instruction is then expanded for each, and lanes jump to their own.
#include "backends/jit/lower/image/texture.h"

// The bindings that would be expanded alike.
typedef struct {
    const Resource *resource;
    Value lanes; // whose handle is one of them
} Variant;

typedef LIST(Variant) Variants;

static uint32_t axes_of(SpvDim dim) {
    return dim == SpvDim1D || dim == SpvDimBuffer ? 1 : dim == SpvDim3D ? 3 : 2;
}

static bool same_sampler(const Sampler *a, const Sampler *b) {
    return a->mag_filter == b->mag_filter && a->min_filter == b->min_filter &&
           a->mipmap_mode == b->mipmap_mode &&
           memcmp(a->address, b->address, sizeof a->address) == 0 && a->border == b->border &&
           a->compare == b->compare && a->min_lod == b->min_lod && a->max_lod == b->max_lod &&
           a->unnormalised == b->unnormalised;
}

// The sampler of a binding if `type` is null; otherwise its image, if that could be of the type.
static const Resource *bound_resource(const Lowering *lowering, uint32_t region,
                                      const ImageType *type) {
    const Binding *binding = space_binding(lowering->space, region);
    const uint32_t index = !binding ? NONE : type ? binding->resource : binding->sampler;
    const Resource *resource =
        index == NONE ? nullptr : &lowering->test_case->resources.items[index];
    if (!resource || !type)
        return resource;
    const bool suits = resource->kind == RESOURCE_IMAGE &&
                       axes_of(resource->image.dim) == axes_of(type->dim) &&
                       (resource->image.dim == SpvDimCube) == (type->dim == SpvDimCube);
    return suits ? resource : nullptr;
}

static Variants find_variants(Lowering *lowering, Value handle, const ImageType *type) {
    Ir *ir = lowering->ir;
    const bool known = ir_is_constant(ir, handle);
    const uint32_t first =
        known ? ir_node(ir, handle)->immediate : lowering->space->first_binding_region;
    Variants variants = {};
    for (uint32_t i = 0; i < (known ? 1 : lowering->space->binding_count); i++) {
        const Resource *resource = bound_resource(lowering, first + i, type);
        if (!resource)
            continue;
        uint32_t at = 0;
        while (at < variants.count &&
               !(type ? memcmp(&variants.items[at].resource->image, &resource->image,
                               sizeof(Image)) == 0
                      : same_sampler(&variants.items[at].resource->sampler, &resource->sampler)))
            at++;
        if (at == variants.count)
            LIST_PUSH(lowering->arena, &variants, (Variant){resource, IR_FALSE});
        variants.items[at].lanes =
            ir_or(ir, variants.items[at].lanes, ir_is(ir, handle, EQUAL, first + i));
    }
    if (variants.count == 1)
        variants.items[0].lanes = IR_TRUE;
    return variants;
}

// The texel at integer coordinates. Its offset is beyond any image if they are out of bounds.
static Value address_texel(const Texture *texture, const Request *request) {
    Lowering *lowering = texture->lowering;
    Ir *ir = texture->ir;
    const Image *image = texture->image;
    const Value level_index = request->lod ? request->lod : IR_ZERO;
    const Level level = texture_level(texture, level_index);
    const bool is_attachment = texture->type->dim == SpvDimSubpassData;
    TexelPlace place = {.sample = request->sample ? request->sample : IR_ZERO};
    Value inside = ir_is(ir, level_index, LESS, image->levels);
    inside = ir_and(ir, inside, ir_is(ir, place.sample, LESS, image->samples));
    for (uint32_t axis = 0; axis < texture->axes; axis++) {
        const Value shift = is_attachment ? lower_pixel(lowering, axis) : request->offsets[0][axis];
        place.position[axis] = ir_add(ir, request->coordinates[axis], shift ? shift : IR_ZERO);
        inside =
            ir_and(ir, inside,
                   ir_compare(ir, IR_UCOMPARE, place.position[axis], LESS, level.extent[axis]));
    }
    if (is_attachment) {
        place.layer = ir_int(ir, MIN(lowering->step->view_index, image->layers - 1));
    } else if ((texture->type->arrayed || image->dim == SpvDimCube) &&
               request->coordinates[texture->axes]) {
        place.layer = request->coordinates[texture->axes];
        inside = ir_and(ir, inside, ir_is(ir, place.layer, LESS, image->layers));
    }
    return ir_select(ir, inside, texture_offset(texture, &level, &place), ir_int(ir, INT32_MAX));
}

static Texel query_size(const Texture *texture, const Request *request) {
    const Level level = texture_level(texture, request->lod ? request->lod : IR_ZERO);
    Texel size = {};
    for (uint32_t axis = 0; axis < texture->axes; axis++)
        size.channels[axis] = bits_of(level.extent[axis]);
    const uint32_t faces = texture->image->dim == SpvDimCube ? 6 : 1;
    size.channels[texture->axes] = bits_of(ir_int(texture->ir, texture->image->layers / faces));
    return size;
}

static void write_texel(const Texture *texture, const Instruction *instruction, Value offset) {
    Lowering *lowering = texture->lowering;
    const Type *type = lower_type_of(lowering, instruction->operands[2]);
    const Bits *leaves = lower_operand(lowering, instruction, 2);
    Texel texel;
    for (uint32_t i = 0; i < 4; i++)
        texel.channels[i] = i < type->leaf_count ? leaves[i] : bits_of(IR_ZERO);
    texture_store(texture, offset, &texel, ir_not(texture->ir, lower_helper_lanes(lowering)));
}

static Texel expand(const Texture *texture, const Instruction *instruction,
                    const Request *request) {
    Ir *ir = texture->ir;
    switch (instruction->op) {
    case OP_ImageQuerySize:
    case OP_ImageQuerySizeLod: return query_size(texture, request);
    case OP_ImageQueryLevels: return (Texel){{bits_of(ir_int(ir, texture->image->levels))}};
    case OP_ImageQuerySamples: return (Texel){{bits_of(ir_int(ir, texture->image->samples))}};
    case OP_ImageTexelPointer: return (Texel){{{address_texel(texture, request), texture->region}}};
    case OP_ImageFetch:
    case OP_ImageRead: return texture_load(texture, address_texel(texture, request), false);
    case OP_ImageWrite:
        write_texel(texture, instruction, address_texel(texture, request));
        return (Texel){};
    default: return texture_sample(texture, request);
    }
}

// Results are of 32 bits, but for 64-bit integers and pointers, and the rare narrow ones.
static void keep_result(Lowering *lowering, const Type *type, IrVariable **variables, Texel texel) {
    Ir *ir = lowering->ir;
    const Floats floats = floats_plain(ir, type->scalar);
    if (type->leaf_count > 4 || type->scalar == SCALAR_F64)
        UNSUPPORTED(lowering, "an image gives no %s", type_name(lowering->arena, type));
    for (uint32_t i = 0; i < type->leaf_count; i++) {
        Bits *bits = &texel.channels[i];
        bits->low = bits->low ? bits->low : IR_ZERO;
        *bits = scalar_is_float(type->scalar)
                    ? real_to_bits(&floats, real_of(bits->low))
                    : integer_wrap(ir, type->scalar,
                                   integer_extend(ir, SCALAR_U32, *bits, false, true));
    }
    lower_write_variables(lowering, type, variables, texel.channels);
}

static void lower_on_texture(Lowering *lowering, const Instruction *instruction) {
    static const Type nothing = {.kind = TYPE_VOID};
    Ir *ir = lowering->ir;
    const Id operand = instruction->operands[0];
    const Type *handle_type = lower_type_of(lowering, operand);
    const bool by_pointer = handle_type->kind == TYPE_POINTER;
    const Bits handle = *(by_pointer ? lower_load : lower_value)(lowering, operand);
    const ImageType *type = &(by_pointer ? handle_type->element : handle_type)->image;
    const Request request = texture_read_request(lowering, instruction);
    const Variants images = find_variants(lowering, handle.low, type);
    const Variants samplers = handle_type->kind == TYPE_SAMPLED_IMAGE
                                  ? find_variants(lowering, handle.high, nullptr)
                                  : (Variants){&(Variant){nullptr, IR_TRUE}, 1, 1};
    if (images.count == 0 || samplers.count == 0)
        UNSUPPORTED(lowering, "no image or sampler of the type of %%%u is bound", operand);

    const Type *result_type =
        instruction->type ? lower_type_of(lowering, instruction->result) : &nothing;
    IrVariable **result = lower_variables(lowering, result_type);
    for (uint32_t i = 0; i < images.count * samplers.count; i++) {
        const Variant image = images.items[i / samplers.count];
        const Variant sampler = samplers.items[i % samplers.count];
        const Texture texture = {.lowering = lowering,
                                 .ir = ir,
                                 .type = type,
                                 .image = &image.resource->image,
                                 .format = format_find(image.resource->image.format),
                                 .sampler = sampler.resource ? &sampler.resource->sampler : nullptr,
                                 .region = handle.low,
                                 .axes = axes_of(type->dim)};
        Label next = {};
        if (image.lanes != IR_TRUE || sampler.lanes != IR_TRUE)
            ir_jump(ir, IR_JUMP, ir_not(ir, ir_and(ir, image.lanes, sampler.lanes)), &next);
        if (ir->reachable)
            keep_result(lowering, result_type, result, expand(&texture, instruction, &request));
        ir_place(ir, &next);
    }
    if (instruction->type)
        lowering->definitions[instruction->result] =
            (Definition){.leaves = lower_read_variables(lowering, result_type, result)};
    lower_retire_variables(lowering, result_type, result);
}

void lower_image(Lowering *lowering, const Instruction *instruction) {
    if (instruction->op != OP_SampledImage && instruction->op != OP_Image) {
        lower_on_texture(lowering, instruction);
        return;
    }
    const Value image = lower_operand(lowering, instruction, 0)->low;
    const Value sampler =
        lower_operand(lowering, instruction, instruction->operand_count - 1U)->high;
    *lower_result(lowering, instruction) = (Bits){image, sampler};
}
