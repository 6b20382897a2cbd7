// Atomics, subgroup operations and images.
#include "corpus/generator/glsl/printer.h"

Phrase glsl_atomic(GlslPrinter *printer, const Node *node) {
    const Node *place = node->operands[0];
    if (place->op == OP_ImageTexelPointer) {
        const Phrase *texel = glsl_operand_phrases(printer, place);
        return glsl_call(
            printer, FORMAT(printer, "imageA%s", operations[node->op].glsl + 1),
            (const Phrase[]){texel[0], texel[1], glsl_phrase(printer, node->operands[1])}, 3);
    }
    Phrase *arguments = glsl_operand_phrases(printer, node);
    if (node->op == OP_AtomicCompareExchange) { // GLSL has the comparator first
        const Phrase value = arguments[1];
        arguments[1] = arguments[2];
        arguments[2] = value;
    }
    if (scalar_width(node->shape->scalar) == 64)
        glsl_require(printer, "GL_EXT_shader_atomic_int64");
    return glsl_call(printer, operations[node->op].glsl, arguments, node->count);
}

Phrase glsl_subgroup_operation(GlslPrinter *printer, const Node *node) {
    static const char *const features[] = {"basic",     "vote",    "arithmetic",
                                           "ballot",    "shuffle", "shuffle_relative",
                                           "clustered", "quad"};
    static const char *const scans[] = {"", "Inclusive", "Exclusive", "Clustered"};
    static const char *const directions[] = {"Horizontal", "Vertical", "Diagonal"};
    glsl_require(printer, "GL_KHR_shader_subgroup_basic");
    glsl_require(printer,
                 FORMAT(printer, "GL_KHR_shader_subgroup_%s", features[subgroup_feature(node)]));
    const Scalar scalar = node->count ? node->operands[0]->shape->scalar : SCALAR_BOOL;
    if (scalar_width(scalar) != 32 && scalar != SCALAR_F64)
        glsl_require(printer,
                     FORMAT(printer, "GL_EXT_shader_subgroup_extended_types_%s%u",
                            scalar_is_float(scalar) ? "float" : "int", scalar_width(scalar)));
    const Phrase *arguments = glsl_operand_phrases(printer, node);
    const char *name = operations[node->op].glsl;
    if (node->op == OP_GroupNonUniformQuadSwap)
        return glsl_call(printer,
                         FORMAT(printer, "%s%s", name, directions[node->operands[1]->bits]),
                         arguments, 1);
    if (node->op >= OP_GroupNonUniformBallotBitCount) {
        const int stem = (int)strlen(node->op == OP_GroupNonUniformBallotBitCount ? "subgroupBallot"
                                                                                  : "subgroup");
        name = FORMAT(printer, "%.*s%s%s", stem, name, scans[node->literal], name + stem);
    }
    return glsl_call(printer, name, arguments, node->count);
}

// Such as "usampler2DArray", for the kind "sampler".
static const char *image_type(GlslPrinter *printer, const Symbol *symbol, const char *kind) {
    static const char *const dims[] = {[SpvDim1D] = "1D",         [SpvDim2D] = "2D",
                                       [SpvDim3D] = "3D",         [SpvDimCube] = "Cube",
                                       [SpvDimBuffer] = "Buffer", [SpvDimSubpassData] = ""};
    const Texture *texture = symbol->texture;
    const Scalar scalar = symbol->shape->scalar;
    return FORMAT(printer, "%s%s%s%s%s%s",
                  scalar == SCALAR_F32   ? ""
                  : scalar == SCALAR_I32 ? "i"
                                         : "u",
                  kind, dims[texture->image.dim], texture->image.samples > 1 ? "MS" : "",
                  texture->arrayed ? "Array" : "",
                  texture->use == USE_COMPARE && strcmp(kind, "sampler") == 0 ? "Shadow" : "");
}

static const char *format_qualifier(GlslPrinter *printer, const Format *format) {
    static const char *const suffixes[] = {[NUMERIC_UNORM] = "",
                                           [NUMERIC_SNORM] = "_snorm",
                                           [NUMERIC_UINT] = "ui",
                                           [NUMERIC_SINT] = "i",
                                           [NUMERIC_SFLOAT] = "f"};
    return FORMAT(printer, "%s%u%s", format->channel_count == 1 ? "r" : "rgba", format->bits[0],
                  suffixes[format->numeric]);
}

void glsl_declare_image(GlslPrinter *printer, const Symbol *symbol) {
    const Texture *texture = symbol->texture;
    const char *qualifiers = ")", *kind = "sampler";
    if (texture->use == USE_ATTACHMENT) {
        qualifiers = FORMAT(printer, ", input_attachment_index = %u)", symbol->offset);
        kind = "subpassInput";
    } else if (texture->use == USE_STORAGE) {
        qualifiers = FORMAT(printer, ", %s)%s",
                            format_qualifier(printer, format_find(texture->image.format)),
                            !texture->is_read     ? " writeonly"
                            : texture->is_written ? ""
                                                  : " readonly");
        kind = "image";
    } else if (texture->is_apart || !texture_has_sampler(texture)) {
        kind = "texture";
    }
    glsl_line(printer, "layout(binding = %u%s uniform highp %s %s%s;", symbol->position, qualifiers,
              image_type(printer, symbol, kind), symbol->name,
              texture->descriptors > 1 ? FORMAT(printer, "[%u]", texture->descriptors) : "");
    if (texture->is_apart)
        glsl_line(printer, "layout(binding = %u) uniform highp sampler%s %s_sampler;",
                  symbol->position + 1, texture->use == USE_COMPARE ? "Shadow" : "", symbol->name);
}

static const char *if_varying(GlslPrinter *printer, const Node *image, const char *text) {
    if (!image->count || image->operands[0]->level != LEVEL_VARYING)
        return text;
    glsl_require(printer, "GL_EXT_nonuniform_qualifier");
    return FORMAT(printer, "nonuniformEXT(%s)", text);
}

Phrase glsl_handle(GlslPrinter *printer, const Node *image) {
    const Symbol *symbol = image->symbol;
    const char *text = symbol->name;
    if (image->count)
        text = FORMAT(printer, "%s[%s]", text,
                      if_varying(printer, image, glsl_phrase(printer, image->operands[0]).text));
    if (symbol->texture->is_apart)
        text = if_varying(printer, image,
                          FORMAT(printer, "%s(%s, %s_sampler)",
                                 image_type(printer, symbol, "sampler"), text, symbol->name));
    return (Phrase){text, BINDS_POSTFIX};
}

// GLSL has the reference depth among the coordinates, before a projection's divisor.
static Phrase with_depth(GlslPrinter *printer, const Node *coordinates, Phrase depth,
                         bool projects) {
    Phrase parts[3] = {glsl_phrase(printer, projects ? coordinates->operands[0] : coordinates),
                       depth};
    if (projects)
        parts[2] = glsl_phrase(printer, coordinates->operands[1]);
    return glsl_call(printer, glsl_plain_type(printer, SCALAR_F32, coordinates->shape->count + 1),
                     parts, 2 + projects);
}

Phrase glsl_image_operation(GlslPrinter *printer, const Node *node) {
    const Op op = node->op;
    const char *name = operations[op].glsl;
    const TextureUse use = node->operands[0]->symbol->texture->use;
    const char *offsets =
        node->literal & SpvImageOperandsConstOffsetsMask                                 ? "Offsets"
        : node->literal & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask) ? "Offset"
                                                                                         : "";
    Phrase *arguments = glsl_operand_phrases(printer, node);
    uint32_t count = node->count;
    if (use == USE_ATTACHMENT)
        return glsl_call(printer, "subpassLoad", arguments, 1);
    if (op == OP_ImageQuerySize && use == USE_STORAGE)
        name = "imageSize";
    if (op >= OP_ImageSampleDrefImplicitLod && op <= OP_ImageSampleProjDrefExplicitLod) {
        arguments[1] = with_depth(printer, node->operands[1], arguments[2],
                                  op >= OP_ImageSampleProjDrefImplicitLod);
        memmove(arguments + 2, arguments + 3, (--count - 2) * sizeof(Phrase));
    }
    if (offsets[0] && (op == OP_ImageGather || node->literal & SpvImageOperandsBiasMask)) {
        const Phrase offset = arguments[count - 1]; // it comes before a bias or a component
        arguments[count - 1] = arguments[count - 2];
        arguments[count - 2] = offset;
    }
    const char *level = op == OP_ImageFetch                        ? ""
                        : node->literal & SpvImageOperandsLodMask  ? "Lod"
                        : node->literal & SpvImageOperandsGradMask ? "Grad"
                                                                   : "";
    return glsl_call(printer, FORMAT(printer, "%s%s%s", name, level, offsets), arguments, count);
}
