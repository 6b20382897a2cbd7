// Builds each Type with its two layouts, and finds the layout behind each pointer.
#include "core/limits.h"
#include "core/module/parser.h"

static const Layout *layout_leaf(Arena *arena, const Type *type, uint32_t size) {
    return arena_copy(arena, &(Layout){.type = type, .size = size}, sizeof(Layout));
}

const Layout *layout_repeat(Arena *arena, const Type *type, const Layout *element,
                            uint32_t stride) {
    const uint32_t size =
        type->count ? saturate((uint64_t)(type->count - 1) * stride + element->size) : 0;
    return arena_copy(arena, &(Layout){type, size, stride, element, nullptr}, sizeof(Layout));
}

const Layout *layout_members(Arena *arena, const Type *type, const MemberLayout *members) {
    Layout layout = {.type = type, .members = members};
    for (uint32_t i = 0; i < type->count; i++)
        layout.size =
            MAX(layout.size, saturate((uint64_t)members[i].offset + members[i].layout->size));
    return arena_copy(arena, &layout, sizeof layout);
}

static void make_leaf(Parser *parser, Type *type, TypeKind kind, Scalar scalar) {
    type->kind = kind;
    type->scalar = scalar;
    type->count = type->leaf_count = 1;
    const uint32_t size = kind == TYPE_SCALAR ? scalar_size(scalar) : 8;
    type->decorated = layout_leaf(parser->arena, type, size);
    type->packed = size >= 4 ? type->decorated : layout_leaf(parser->arena, type, 4);
}

static void make_number(Parser *parser, Type *type, const Instruction *instruction) {
    const uint32_t width = parser_word(parser, instruction, 0);
    const bool usual = width == 16 || width == 32 || width == 64;
    if (instruction->op == OP_TypeInt && (usual || width == 8))
        make_leaf(parser, type, TYPE_SCALAR,
                  scalar_integer(width, parser_word(parser, instruction, 1)));
    else if (instruction->op == OP_TypeFloat && usual && instruction->operand_count == 1)
        make_leaf(parser, type, TYPE_SCALAR, scalar_float(width));
    else // such as bfloat16, whose encoding is a second operand
        make_leaf(parser, type, TYPE_UNSUPPORTED, SCALAR_U32);
}

static const Type *part_type(Parser *parser, Type *whole, Id id) {
    const Type *const part = parser_type(parser, id);
    if (!part->packed)
        malformed(parser, "type %u contains itself", id);
    whole->depth = MAX(whole->depth, part->depth + 1);
    if (whole->depth > LIMIT_TYPE_DEPTH)
        bail(&parser->bailout, ERROR_UNSUPPORTED, "types nest deeper than the limit of %d",
             LIMIT_TYPE_DEPTH);
    return part;
}

static void make_repeated(Parser *parser, Type *type, TypeKind kind, Id element_id,
                          uint32_t count) {
    const Type *const element = part_type(parser, type, element_id);
    const bool is_array = kind == TYPE_ARRAY || kind == TYPE_RUNTIME_ARRAY;
    const TypeKind part = kind == TYPE_VECTOR ? TYPE_SCALAR : TYPE_VECTOR;
    if (element->kind == TYPE_UNSUPPORTED || (count == 0 && kind != TYPE_RUNTIME_ARRAY) ||
        (!is_array && (element->kind != part || count > 4))) {
        make_leaf(parser, type, TYPE_UNSUPPORTED, SCALAR_U32);
        return;
    }
    type->kind = kind;
    type->scalar = element->scalar;
    type->element = element;
    type->count = count;
    type->leaf_count = saturate((uint64_t)count * element->leaf_count);
    type->packed = layout_repeat(parser->arena, type, element->packed, element->packed->size);
    type->decorated =
        layout_repeat(parser->arena, type, element->decorated,
                      type->array_stride ? type->array_stride : element->decorated->size);
}

// MatrixStride and RowMajor are on the member, and reach a matrix through any arrays.
static const Layout *with_matrix_stride(Arena *arena, const Layout *layout, uint32_t stride,
                                        bool row_major) {
    const Type *const type = layout->type;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_RUNTIME_ARRAY)
        return layout_repeat(arena, type,
                             with_matrix_stride(arena, layout->element, stride, row_major),
                             layout->stride);
    if (type->kind != TYPE_MATRIX)
        return layout;
    if (!row_major)
        return layout_repeat(arena, type, layout->element, stride);
    const Layout *const component = layout->element->element;
    return layout_repeat(arena, type, layout_repeat(arena, type->element, component, stride),
                         component->size);
}

static void decorate_members(Parser *parser, const Type *type, Member *members,
                             MemberLayout *decorated) {
    const Decoration *const decorations = parser->ids[type->id].decorations;
    for (const Decoration *each = decorations; each; each = each->next) {
        if (each->member >= type->count)
            continue;
        members[each->member].flags |= decoration_flag(each->kind);
        if (each->kind == SpvDecorationBuiltIn)
            members[each->member].builtin = (SpvBuiltIn)each->value;
        if (each->kind == SpvDecorationOffset)
            decorated[each->member].offset = each->value;
    }
    for (const Decoration *each = decorations; each; each = each->next)
        if (each->member < type->count && each->kind == SpvDecorationMatrixStride)
            decorated[each->member].layout =
                with_matrix_stride(parser->arena, members[each->member].type->decorated,
                                   each->value, members[each->member].flags & ID_ROW_MAJOR);
    for (const MemberName *name = parser->member_names[type->id]; name; name = name->next)
        if (name->member < type->count)
            members[name->member].name = name->text;
}

static void make_struct(Parser *parser, Type *type, const Instruction *instruction) {
    const uint32_t count = instruction->operand_count;
    Member *const members = NEW_ARRAY(parser->arena, Member, count);
    MemberLayout *const packed = NEW_ARRAY(parser->arena, MemberLayout, count);
    MemberLayout *const decorated = NEW_ARRAY(parser->arena, MemberLayout, count);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Type *const part = part_type(parser, type, instruction->operands[i]);
        if (part->kind == TYPE_UNSUPPORTED) {
            make_leaf(parser, type, TYPE_UNSUPPORTED, SCALAR_U32);
            return;
        }
        members[i] = (Member){part, nullptr, type->leaf_count, SpvBuiltInMax, 0};
        packed[i] = (MemberLayout){offset, part->packed};
        decorated[i] = (MemberLayout){offset, part->decorated};
        type->leaf_count = saturate((uint64_t)type->leaf_count + part->leaf_count);
        offset = saturate((uint64_t)offset + part->packed->size);
    }
    type->kind = TYPE_STRUCT;
    type->count = count;
    type->members = members;
    decorate_members(parser, type, members, decorated);
    type->packed = layout_members(parser->arena, type, packed);
    type->decorated = layout_members(parser->arena, type, decorated);
}

static void make_image(Parser *parser, Type *type, const Instruction *instruction) {
    const SpvImageFormat format = (SpvImageFormat)parser_word(parser, instruction, 6);
    const uint32_t *const operands = instruction->operands;
    type->element = part_type(parser, type, operands[0]);
    type->image = (ImageType){.dim = (SpvDim)operands[1],
                              .depth = operands[2] == 1,
                              .arrayed = operands[3],
                              .multisampled = operands[4],
                              .storage = operands[5] == 2,
                              .format = format};
    make_leaf(parser, type, TYPE_IMAGE, type->element->scalar);
}

static void make_wrapper(Parser *parser, Type *type, TypeKind kind, Id element) {
    type->element = part_type(parser, type, element);
    type->image = type->element->image;
    make_leaf(parser, type, kind, type->element->scalar);
}

static void make_pointer(Parser *parser, Type *type, const Instruction *instruction) {
    const uint32_t second = parser_word(parser, instruction, 1);
    if (instruction->op == OP_TypePointer) {
        type->storage = (SpvStorageClass)instruction->operands[0];
        type->element = parser_type(parser, second);
    } else {
        type->storage = (SpvStorageClass)second;
    }
    make_leaf(parser, type, TYPE_POINTER, SCALAR_U64);
}

static uint32_t array_length(Parser *parser, const Instruction *instruction) {
    uint64_t length = 0;
    module_constant(parser->module, parser_word(parser, instruction, 1), &length);
    return saturate(length);
}

void parse_type(Parser *parser, const Instruction *instruction) {
    const Op op = instruction->op;
    const Id id =
        op == OP_TypeForwardPointer ? parser_word(parser, instruction, 0) : instruction->result;
    IdInfo *const info = parser_id(parser, id);
    if (info->type && (op != OP_TypePointer || info->type->kind != TYPE_POINTER))
        malformed(parser, "type %u is declared twice", id);
    // Structs may already refer to a pointer that was declared forward, so that one is completed.
    Type *const type = info->type ? (Type *)info->type : NEW(parser->arena, Type);
    info->type = type;
    type->id = id;
    type->array_stride = module_decoration(parser->module, id, NONE, SpvDecorationArrayStride, 0);
    const Id first = instruction->operand_count ? instruction->operands[0] : 0;
    switch (op) {
    case OP_TypeVoid:
        type->kind = TYPE_VOID;
        type->packed = type->decorated = layout_leaf(parser->arena, type, 0);
        break;
    case OP_TypeBool: make_leaf(parser, type, TYPE_SCALAR, SCALAR_BOOL); break;
    case OP_TypeInt:
    case OP_TypeFloat: make_number(parser, type, instruction); break;
    case OP_TypeVector:
    case OP_TypeMatrix:
        make_repeated(parser, type, op == OP_TypeVector ? TYPE_VECTOR : TYPE_MATRIX, first,
                      parser_word(parser, instruction, 1));
        break;
    case OP_TypeArray:
        make_repeated(parser, type, TYPE_ARRAY, first, array_length(parser, instruction));
        break;
    case OP_TypeRuntimeArray: make_repeated(parser, type, TYPE_RUNTIME_ARRAY, first, 0); break;
    case OP_TypeStruct: make_struct(parser, type, instruction); break;
    case OP_TypePointer:
    case OP_TypeForwardPointer: make_pointer(parser, type, instruction); break;
    case OP_TypeImage: make_image(parser, type, instruction); break;
    case OP_TypeSampler: make_leaf(parser, type, TYPE_SAMPLER, SCALAR_U64); break;
    case OP_TypeSampledImage: make_wrapper(parser, type, TYPE_SAMPLED_IMAGE, first); break;
    case OP_TypeFunction: make_wrapper(parser, type, TYPE_FUNCTION, first); break;
    default: make_leaf(parser, type, TYPE_UNSUPPORTED, SCALAR_U32); break;
    }
}

static bool has_explicit_layout(const Module *module, SpvStorageClass storage) {
    if (storage == SpvStorageClassWorkgroup)
        return module_has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPushConstant ||
           storage == SpvStorageClassPhysicalStorageBuffer;
}

static const Layout *follow_chain(Parser *parser, const Instruction *chain, uint32_t first_index) {
    const Layout *layout = parser_id(parser, parser_word(parser, chain, 0))->layout;
    if (!layout)
        malformed(parser, "the base of %%%u is no pointer", chain->result);
    for (uint32_t i = first_index;
         i < chain->operand_count && layout->type->kind != TYPE_UNSUPPORTED; i++) {
        uint64_t index = 0;
        if (!type_is_composite(layout->type) ||
            (layout->members && (!module_constant(parser->module, chain->operands[i], &index) ||
                                 index >= layout->type->count)))
            malformed(parser, "an index of %%%u selects nothing", chain->result);
        layout = layout_child(layout, (uint32_t)index);
    }
    return layout;
}

// A pointer that is loaded, selected or passed cannot point into a matrix, so its type says enough.
void parse_pointer(Parser *parser, const Instruction *instruction) {
    IdInfo *const info = &parser->ids[instruction->result];
    const Type *const pointee = info->type->element;
    if (!pointee)
        malformed(parser, "the pointer type of %%%u is never completed", instruction->result);
    switch (instruction->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_CopyObject: info->layout = follow_chain(parser, instruction, 1); break;
    case OP_PtrAccessChain: info->layout = follow_chain(parser, instruction, 2); break;
    default:
        info->layout = has_explicit_layout(parser->module, info->type->storage) ? pointee->decorated
                                                                                : pointee->packed;
    }
}
