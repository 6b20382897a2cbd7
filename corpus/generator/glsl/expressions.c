// Expressions, but for the operations of the table.
#include "corpus/generator/glsl/printer.h"

#include <ctype.h>

const char *glsl_bound(GlslPrinter *printer, Phrase phrase, Binds needed) {
    const bool needless =
        needed > BINDS_TERNARY && phrase.binds < BINDS_PREFIX && glsl_oddly(printer);
    return phrase.binds < needed || needless ? FORMAT(printer, "(%s)", phrase.text) : phrase.text;
}

const char *glsl_operand(GlslPrinter *printer, const Node *node, Binds needed) {
    return glsl_bound(printer, glsl_phrase(printer, node), needed);
}

static const char *joined(GlslPrinter *printer, const Phrase *phrases, uint32_t count) {
    Text text = {};
    for (uint32_t i = 0; i < count; i++)
        text_append(printer->arena, &text, "%s%s", i ? ", " : "", phrases[i].text);
    return text_string(&text);
}

Phrase glsl_call(GlslPrinter *printer, const char *function, const Phrase *arguments,
                 uint32_t count) {
    return (Phrase){FORMAT(printer, "%s(%s)", function, joined(printer, arguments, count)),
                    BINDS_POSTFIX};
}

Phrase glsl_infix(GlslPrinter *printer, Phrase left, const char *sign, Phrase right) {
    static const struct {
        const char *sign, *macro;
        Binds binds;
    } signs[] = {
        {"+", "ADD", BINDS_SUM},      {"-", "SUB", BINDS_SUM},      {"*", "MUL", BINDS_PRODUCT},
        {"/", "DIV", BINDS_PRODUCT},  {"%", "MOD", BINDS_PRODUCT},  {"<<", "SHL", BINDS_SHIFT},
        {">>", "SHR", BINDS_SHIFT},   {"<", "LT", BINDS_RELATION},  {">", "GT", BINDS_RELATION},
        {"<=", "LE", BINDS_RELATION}, {">=", "GE", BINDS_RELATION}, {"==", "EQ", BINDS_EQUALITY},
        {"!=", "NE", BINDS_EQUALITY}, {"&", "AND", BINDS_BIT_AND},  {"^", "XOR", BINDS_BIT_XOR},
        {"|", "OR", BINDS_BIT_OR},    {"&&", "BOTH", BINDS_AND},    {"^^", "ONE", BINDS_XOR},
        {"||", "EITHER", BINDS_OR},
    };
    uint32_t row = 0;
    while (strcmp(signs[row].sign, sign) != 0)
        row++;
    if (glsl_by_macro(printer)) {
        glsl_define(printer,
                    FORMAT(printer, "#define %s(a, b) ((a) %s (b))", signs[row].macro, sign));
        return glsl_call(printer, signs[row].macro, (const Phrase[]){left, right}, 2);
    }
    const char *first = glsl_bound(printer, left, signs[row].binds);
    const char *second = glsl_bound(printer, right, signs[row].binds + 1);
    return (Phrase){FORMAT(printer, "%s %s %s", first, sign, second), signs[row].binds};
}

static Phrase postfix(const char *text) {
    return (Phrase){text, BINDS_POSTFIX};
}

Phrase *glsl_operand_phrases(GlslPrinter *printer, const Node *node) {
    Phrase *phrases = NEW_ARRAY(printer->arena, Phrase, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        phrases[i] = glsl_phrase(printer, node->operands[i]);
    return phrases;
}

// As it stands, or by a macro or a named constant.
static Phrase constant(GlslPrinter *printer, const Node *node) {
    constexpr uint32_t MAX_NAMED = 64;
    const Phrase value = glsl_constant(printer, node);
    const uint32_t number = printer->definitions.count;
    if (number < MAX_NAMED && glsl_by_macro(printer))
        glsl_define(printer, FORMAT(printer, "#define K%u (%s)", number, value.text));
    else if (number < MAX_NAMED && node->kind == NODE_CONSTRUCT && glsl_oddly(printer))
        glsl_define(printer, FORMAT(printer, "const %s K%u = %s;", glsl_type(printer, node->shape),
                                    number, value.text));
    else
        return value;
    return postfix(FORMAT(printer, "K%u", number));
}

static Phrase symbol_phrase(GlslPrinter *printer, const Node *node) {
    static const char *const reaches[] = {
        [REACH_DIRECT] = "", [REACH_IN_ARRAY] = "blocks[1].", [REACH_BY_ADDRESS] = "address."};
    const Symbol *symbol = node->symbol;
    if (symbol->buffer)
        return postfix(FORMAT(printer, "%s%s%s.%s", reaches[symbol->buffer->reach],
                              buffer_name(symbol->buffer),
                              buffer_is_per_lane(symbol->buffer) ? "[lane]" : "", symbol->name));
    if (symbol->texture)
        return glsl_handle(printer, node);
    if (symbol->builtin || printer->program->es || !glsl_by_macro(printer))
        return postfix(symbol->name);
    glsl_define(printer, "#define PASTE(a, b) a##b");
    return postfix(FORMAT(printer, "PASTE(%c, %s)", symbol->name[0], symbol->name + 1));
}

static Phrase swizzle(GlslPrinter *printer, const Node *vector, const uint8_t *components,
                      uint32_t count) {
    static const char *const alphabets[] = {"xyzw", "rgba", "stpq"};
    const char *base = glsl_operand(printer, vector, BINDS_POSTFIX);
    const char *alphabet = alphabets[glsl_oddly(printer) ? 1 + choose(printer->chooser, 2) : 0];
    char letters[5] = {};
    for (uint32_t i = 0; i < count; i++)
        letters[i] = alphabet[components[i]];
    return postfix(FORMAT(printer, "%s.%s", base, letters));
}

static Phrase element(GlslPrinter *printer, const Node *node) {
    const Node *composite = node->operands[0], *index = node->operands[1];
    const TypeKind kind = composite->shape->kind;
    if (node == printer->counted) {
        printer->counted = nullptr;
        const char *base = glsl_operand(printer, composite, BINDS_POSTFIX);
        return postfix(
            FORMAT(printer, "%s[int(%s) ^ times++]", base, glsl_phrase(printer, index).text));
    }
    if (kind == TYPE_VECTOR && index->is_constant && !glsl_oddly(printer))
        return swizzle(printer, composite, (const uint8_t[]){(uint8_t)index->bits}, 1);
    const char *base = glsl_operand(printer, composite, BINDS_POSTFIX);
    if (kind == TYPE_STRUCT)
        return postfix(FORMAT(printer, "%s.m%u", base, (uint32_t)index->bits));
    const bool from_end = index->is_constant && composite->kind == NODE_SYMBOL &&
                          !composite->symbol->builtin &&
                          (kind == TYPE_ARRAY || !printer->program->es) && glsl_oddly(printer);
    if (from_end)
        return postfix(FORMAT(printer, "%s[%s.length() - %u]", base, base,
                              composite->shape->count - (uint32_t)index->bits));
    return postfix(FORMAT(printer, "%s[%s]", base, glsl_phrase(printer, index).text));
}

// The leaves of a matrix may be listed one by one, and a constructor converts its arguments.
static Phrase construct(GlslPrinter *printer, const Node *node) {
    const Shape *shape = node->shape;
    const bool flattens = !shape_is_aggregate(shape) && glsl_oddly(printer);
    if (flattens && node->count == 1 && !printer->program->es) // a scalar can be swizzled too
        return postfix(FORMAT(printer, "(%s).%.*s", glsl_phrase(printer, node->operands[0]).text,
                              (int)shape->count, "xxxx"));
    Phrase *parts = NEW_ARRAY(printer->arena, Phrase, MAX(shape->leaf_count, node->count));
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const Node *part = node->operands[i];
        if (flattens && part->kind == NODE_CONSTRUCT && part->count > 1)
            for (uint32_t j = 0; j < part->count; j++)
                parts[count++] = glsl_phrase(printer, part->operands[j]);
        else if (flattens && glsl_converts_plainly(printer, part))
            parts[count++] = glsl_phrase(printer, part->operands[0]);
        else
            parts[count++] = glsl_phrase(printer, part);
    }
    const bool is_unsized =
        shape->kind == TYPE_ARRAY && shape->element->kind != TYPE_ARRAY && glsl_oddly(printer);
    return glsl_call(printer,
                     is_unsized ? FORMAT(printer, "%s[]", glsl_type(printer, shape->element))
                                : glsl_type(printer, shape),
                     parts, count);
}

Phrase glsl_ternary(GlslPrinter *printer, const Node *node) {
    const char *condition = glsl_operand(printer, node->operands[0], BINDS_OR);
    const char *first = glsl_operand(printer, node->operands[1], BINDS_TERNARY);
    const char *second = glsl_operand(printer, node->operands[2], BINDS_TERNARY);
    return (Phrase){FORMAT(printer, "%s ? %s : %s", condition, first, second), BINDS_TERNARY};
}

static Phrase assignment(GlslPrinter *printer, const Node *node) {
    const Node *value = node->operands[1];
    const char *place = glsl_phrase(printer, node->operands[0]).text;
    const char *sign = operations[value->op].glsl;
    printer->counted = nullptr;
    if (node->yields_old)
        return postfix(FORMAT(printer, "%s%s%s", place, sign, sign));
    if (node_is_step(node) && !glsl_oddly(printer))
        return (Phrase){FORMAT(printer, "%s%s%s", sign, sign, place), BINDS_PREFIX};
    const bool compound = glsl_compound_sign(value) && value->operands[0] == node->operands[0] &&
                          !value->idiom && !glsl_oddly(printer);
    const Phrase right = glsl_converted(printer, compound ? value->operands[1] : value);
    return (Phrase){FORMAT(printer, "%s %s= %s", place, compound ? sign : "", right.text),
                    BINDS_ASSIGNMENT};
}

static Phrase call(GlslPrinter *printer, const Node *node) {
    Phrase *arguments = NEW_ARRAY(printer->arena, Phrase, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        arguments[i] = glsl_converted(printer, node->operands[i]);
    return glsl_call(printer, FORMAT(printer, "f%u", node->routine->index), arguments, node->count);
}

static Phrase idiom(GlslPrinter *printer, const Node *node) {
    const char *spelling = node->idiom->spelling;
    Phrase operands[2] = {};
    for (uint32_t i = 0; i < node->idiom->count; i++)
        operands[i] = glsl_phrase(printer, node->idiom->operands[i]);
    if (spelling && !isalpha(spelling[0]))
        return glsl_infix(printer, operands[0], spelling, operands[1]);
    return glsl_call(printer, spelling ? spelling : glsl_type(printer, node->shape), operands,
                     node->idiom->count);
}

static Phrase bare_phrase(GlslPrinter *printer, const Node *node) {
    if (node->idiom)
        return idiom(printer, node);
    if (node->is_constant)
        return constant(printer, node);
    switch (node->kind) {
    case NODE_SYMBOL: return symbol_phrase(printer, node);
    case NODE_CONSTRUCT: return construct(printer, node);
    case NODE_ELEMENT: return element(printer, node);
    case NODE_SWIZZLE:
        return swizzle(printer, node->operands[0], node->components, node->shape->count);
    case NODE_TERNARY: return glsl_ternary(printer, node);
    case NODE_AND:
    case NODE_OR: {
        const Phrase *sides = glsl_operand_phrases(printer, node);
        return glsl_infix(printer, sides[0], node->kind == NODE_AND ? "&&" : "||", sides[1]);
    }
    case NODE_CALL: return call(printer, node);
    case NODE_ASSIGN: return assignment(printer, node);
    default: return glsl_operation(printer, node);
    }
}

// Forms that change nothing. A place must stay one, so only computed values get them.
static Phrase padded(GlslPrinter *printer, const Node *node, Phrase phrase) {
    const Shape *shape = node->shape;
    const bool computes = printer->program->computed_scalars >> shape->scalar & 1;
    switch (choose(printer->chooser, 3)) {
    case 0: return glsl_call(printer, glsl_type(printer, shape), &phrase, 1);
    case 1:
        return shape->scalar == SCALAR_BOOL || !computes
                   ? phrase
                   : (Phrase){FORMAT(printer, "+%s", glsl_bound(printer, phrase, BINDS_POSTFIX)),
                              BINDS_PREFIX};
    default: // a sequence is no constant expression
        return node->level <= LEVEL_SPECIALISED || !computes
                   ? phrase
                   : postfix(FORMAT(printer, "(true, %s)", phrase.text));
    }
}

Phrase glsl_phrase(GlslPrinter *printer, const Node *node) {
    Phrase phrase = bare_phrase(printer, node);
    if (!node->shape)
        return phrase;
    const bool is_computed = (node->kind == NODE_OPERATION || node->kind == NODE_TERNARY) &&
                             !shape_is_aggregate(node->shape);
    if (is_computed && choose_percent(printer->chooser, printer->oddity_percent / 6))
        phrase = padded(printer, node, phrase);
    if (!printer->macro_percent || !glsl_by_macro(printer) || !glsl_by_macro(printer))
        return phrase;
    glsl_define(printer, "#define SAME(a) a");
    phrase.text = FORMAT(printer, "SAME(%s)", phrase.text);
    return phrase;
}
