// Instructions whose operands are more than the values that the tree gives them: pointers, scopes,
// masks and handles.
#include "corpus/generator/spirv/printer.h"

static Id word(Printer *printer, uint32_t value) {
    return editor_constant(printer->editor, SCALAR_U32, value);
}

static Id result_type(Printer *printer, const Node *node) {
    return node->shape ? spirv_type(printer, node->shape, nullptr) : 0;
}

void spirv_barrier(Printer *printer, Op op) {
    const Id scope = word(printer, SpvScopeWorkgroup);
    const Id semantics =
        word(printer, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
    spirv_emit(printer, op, 0,
               op == OP_ControlBarrier ? WORDS(scope, scope, semantics) : WORDS(scope, semantics));
}

Id spirv_pointer_operation(Printer *printer, const Node *node) {
    const Op op = node->op;
    if (op == OP_ArrayLength)
        return spirv_emit(printer, op, result_type(printer, node),
                          WORDS(printer->buffers[BUFFER_RESULTS], 0));
    const bool interpolates = operations[op].family == FAMILY_DERIVATIVE;
    Id operands[2] = {spirv_pointer(printer, node->operands[0])};
    if (node->count == 2)
        operands[1] = (interpolates ? spirv_value : spirv_pointer)(printer, node->operands[1]);
    if (interpolates)
        editor_capability(printer->editor, SpvCapabilityInterpolationFunction);
    return spirv_emit(printer, op, result_type(printer, node), (Words){operands, node->count});
}

Id spirv_integer_dot(Printer *printer, const Node *node) {
    const Shape *factor = node->operands[0]->shape;
    uint32_t operands[4];
    for (uint32_t i = 0; i < node->count; i++)
        operands[i] = spirv_value(printer, node->operands[i]);
    operands[node->count] = SpvPackedVectorFormatPackedVectorFormat4x8Bit;
    spirv_require(printer, SpvCapabilityDotProduct, "SPV_KHR_integer_dot_product", 6);
    editor_capability(printer->editor, factor->count == 1 ? SpvCapabilityDotProductInput4x8BitPacked
                                       : factor->count == 4 && scalar_width(factor->scalar) == 8
                                           ? SpvCapabilityDotProductInput4x8Bit
                                           : SpvCapabilityDotProductInputAll);
    return spirv_emit(printer, node->op, result_type(printer, node),
                      (Words){operands, node->count + (factor->count == 1)});
}

static Id texel_pointer(Printer *printer, const Node *node) {
    const Id coordinates = spirv_value(printer, node->operands[1]);
    return spirv_emit(
        printer, OP_ImageTexelPointer,
        editor_pointer_type(printer->editor, SpvStorageClassImage, result_type(printer, node)),
        WORDS(printer->storage[node->operands[0]->symbol->index].id, coordinates,
              word(printer, 0)));
}

Id spirv_atomic(Printer *printer, const Node *node) {
    const Node *place = node->operands[0];
    const bool is_texel = place->op == OP_ImageTexelPointer;
    const bool is_shared = !is_texel && node_root(place)->home == HOME_WORKGROUP;
    Id operands[6] = {is_texel ? texel_pointer(printer, place) : spirv_pointer(printer, place)};
    uint32_t count = 1;
    operands[count++] = word(printer, is_shared ? SpvScopeWorkgroup : SpvScopeDevice);
    operands[count++] = word(printer, SpvMemorySemanticsMaskNone);
    if (node->op == OP_AtomicCompareExchange)
        operands[count++] = word(printer, SpvMemorySemanticsMaskNone);
    for (uint32_t i = 1; i < node->count; i++)
        operands[count++] = spirv_value(printer, node->operands[i]);
    if (scalar_width(place->shape->scalar) == 64)
        editor_capability(printer->editor, SpvCapabilityInt64Atomics);
    return spirv_emit(printer, node->op, result_type(printer, node), (Words){operands, count});
}

Id spirv_subgroup_operation(Printer *printer, const Node *node) {
    editor_capability(printer->editor, SpvCapabilityGroupNonUniform);
    editor_capability(printer->editor, SpvCapabilityGroupNonUniform + subgroup_feature(node));
    Id operands[4] = {word(printer, SpvScopeSubgroup)};
    uint32_t count = 1;
    if (node->op >= OP_GroupNonUniformBallotBitCount)
        operands[count++] = node->literal;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *operand = node->operands[i];
        // Some must be constants, and never an OpConstantNull.
        operands[count++] = i > 0 && operand->is_constant ? word(printer, (uint32_t)operand->bits)
                                                          : spirv_value(printer, operand);
    }
    return spirv_emit(printer, node->op, result_type(printer, node), (Words){operands, count});
}

static Id image_type(Printer *printer, const Symbol *symbol) {
    const Texture *texture = symbol->texture;
    const SpvDim dim = texture->image.dim;
    const bool storage = texture->use == USE_STORAGE;
    if (dim == SpvDim1D)
        editor_capability(printer->editor, storage ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    if (dim == SpvDimBuffer)
        editor_capability(printer->editor,
                          storage ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
    if (dim == SpvDimCube && texture->arrayed)
        editor_capability(printer->editor, SpvCapabilitySampledCubeArray);
    if (dim == SpvDimSubpassData)
        editor_capability(printer->editor, SpvCapabilityInputAttachment);
    const Id texel = spirv_plain_type(printer, symbol->shape->scalar, 1);
    return editor_intern(
        printer->editor, SpvOpTypeImage, 0,
        WORDS(texel, dim, texture->use == USE_COMPARE, texture->arrayed, texture->image.samples > 1,
              texture->use >= USE_STORAGE ? 2 : 1,
              storage ? format_find(texture->image.format)->spirv : SpvImageFormatUnknown));
}

static Id combined_type(Printer *printer, const Symbol *symbol) {
    return editor_intern(printer->editor, SpvOpTypeSampledImage, 0,
                         WORDS(image_type(printer, symbol)));
}

Id spirv_handle_type(Printer *printer, const Symbol *symbol) {
    return texture_has_sampler(symbol->texture) && !symbol->texture->is_apart
               ? combined_type(printer, symbol)
               : image_type(printer, symbol);
}

// Everything on the way from an index that varies to the instruction must be marked.
static Id handle_step(Printer *printer, const Node *image, Op op, Id type, Words operands) {
    const Id id = spirv_emit(printer, op, type, operands);
    if (image->count && image->operands[0]->level == LEVEL_VARYING) {
        spirv_require(printer, SpvCapabilitySampledImageArrayNonUniformIndexing,
                      "SPV_EXT_descriptor_indexing", 5);
        editor_capability(printer->editor, SpvCapabilityShaderNonUniform);
        editor_decorate(printer->editor, id, SpvDecorationNonUniform, NO_WORDS);
    }
    return id;
}

static Id load_handle(Printer *printer, const Node *image, bool needs_sampler) {
    const Symbol *symbol = image->symbol;
    const Texture *texture = symbol->texture;
    const Storage *storage = &printer->storage[symbol->index];
    const Id type = spirv_handle_type(printer, symbol);
    Id pointer = storage->id;
    if (image->count) {
        const Node *index = image->operands[0];
        if (!index->is_constant)
            editor_capability(printer->editor, SpvCapabilitySampledImageArrayDynamicIndexing);
        pointer = handle_step(
            printer, image, OP_AccessChain,
            editor_pointer_type(printer->editor, SpvStorageClassUniformConstant, type),
            WORDS(pointer, index->is_constant ? spirv_index(printer, (uint32_t)index->bits)
                                              : spirv_value(printer, index)));
    }
    const Id handle = handle_step(printer, image, OP_Load, type, WORDS(pointer));
    if (needs_sampler && texture->is_apart) {
        const Id sampler = spirv_emit(printer, OP_Load,
                                      editor_intern(printer->editor, SpvOpTypeSampler, 0, NO_WORDS),
                                      WORDS(storage->sampler));
        return handle_step(printer, image, OP_SampledImage, combined_type(printer, symbol),
                           WORDS(handle, sampler));
    }
    const Id bare = image_type(printer, symbol);
    return needs_sampler || type == bare
               ? handle
               : handle_step(printer, image, OP_Image, bare, WORDS(handle));
}

Id spirv_image_operation(Printer *printer, const Node *node) {
    const Op op = node->op;
    const bool is_query = op >= OP_ImageQuerySizeLod && op <= OP_ImageQuerySamples;
    const uint32_t fixed_count =
        is_query ? node->count
                 : (uint32_t)(strchr(operations[op].operands, 'l') - operations[op].operands);
    Id operands[MAX_OPERANDS + 1];
    uint32_t count = 1;
    for (uint32_t i = 1; i < node->count; i++) {
        const Node *operand = node->operands[i];
        if (i == fixed_count)
            operands[count++] = node->literal;
        operands[count++] =
            operand->is_constant ? spirv_constant(printer, operand) : spirv_value(printer, operand);
    }
    operands[0] = load_handle(printer, node->operands[0],
                              op == OP_ImageQueryLod || (!is_query && op != OP_ImageFetch));
    if (node->literal & (SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetsMask))
        editor_capability(printer->editor, SpvCapabilityImageGatherExtended);
    if (is_query)
        editor_capability(printer->editor, SpvCapabilityImageQuery);
    return spirv_emit(printer, op, result_type(printer, node), (Words){operands, count});
}
