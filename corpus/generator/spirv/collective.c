// Atomics, barriers, subgroup operations and images: instructions with more operands than the
// values that the tree gives them.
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

Id spirv_atomic(Printer *printer, const Node *node) {
    const Node *place = node->operands[0];
    const bool is_shared = node_root(place)->home == HOME_WORKGROUP;
    Id operands[6] = {spirv_pointer(printer, place)};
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
    const Id texel = spirv_plain_type(printer, symbol->shape->scalar, 1);
    return editor_intern(
        printer->editor, SpvOpTypeImage, 0,
        WORDS(texel, dim, texture->use == USE_COMPARE, texture->arrayed, 0, storage ? 2 : 1,
              storage ? format_find(texture->image.format)->spirv : SpvImageFormatUnknown));
}

Id spirv_handle_type(Printer *printer, const Symbol *symbol) {
    const Id image = image_type(printer, symbol);
    return texture_has_sampler(symbol->texture)
               ? editor_intern(printer->editor, SpvOpTypeSampledImage, 0, WORDS(image))
               : image;
}

Id spirv_image_operation(Printer *printer, const Node *node) {
    const Op op = node->op;
    const Symbol *symbol = node->operands[0]->symbol;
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
    operands[0] = spirv_emit(printer, OP_Load, spirv_handle_type(printer, symbol),
                             WORDS(printer->storage[symbol->index].id));
    if (texture_has_sampler(symbol->texture) && (is_query || op == OP_ImageFetch))
        operands[0] =
            spirv_emit(printer, OP_Image, image_type(printer, symbol), WORDS(operands[0]));
    if (is_query)
        editor_capability(printer->editor, SpvCapabilityImageQuery);
    return spirv_emit(printer, op, result_type(printer, node), (Words){operands, count});
}
