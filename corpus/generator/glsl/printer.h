// The state and the parts of the GLSL printer. It gives the same program as the SPIR-V printer, in
// the forms that people write, and prints only what GLSL defines.
#pragma once

#include "core/system.h"
#include "corpus/generator/generator.h"

// From the loosest to the tightest.
typedef enum {
    BINDS_ASSIGNMENT,
    BINDS_TERNARY,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_BIT_OR,
    BINDS_BIT_XOR,
    BINDS_BIT_AND,
    BINDS_EQUALITY,
    BINDS_RELATION,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_POSTFIX,
} Binds;

typedef struct {
    const char *text;
    Binds binds;
} Phrase;

typedef struct {
    Arena *arena;
    const Program *program;
    Chooser *chooser;
    uint8_t oddity_percent, macro_percent;
    Strings extensions;
    Strings definitions; // macros, constants and helpers, which come before the functions
    bool needs_es_320;
    const Node *counted;       // an element whose index also counts how often it is evaluated
    const char **struct_names; // by shape, once it is declared in `structs`
    Text structs;
    Text body;
    uint32_t indent;
} GlslPrinter;

#define FORMAT(printer, ...) arena_printf((printer)->arena, __VA_ARGS__)

static inline bool glsl_oddly(GlslPrinter *printer) {
    return choose_percent(printer->chooser, printer->oddity_percent);
}

static inline bool glsl_by_macro(GlslPrinter *printer) {
    return choose_percent(printer->chooser, printer->macro_percent);
}

// module.c: the first two add their text once, however often they are called.
void glsl_require(GlslPrinter *printer, const char *extension);
void glsl_define(GlslPrinter *printer, const char *definition);
const char *glsl_plain_type(GlslPrinter *printer, Scalar scalar, uint32_t count);
const char *glsl_type(GlslPrinter *printer, const Shape *shape);
const char *glsl_declarator(GlslPrinter *printer, const Symbol *symbol); // "mediump float x[2]"

// literals.c
Phrase glsl_literal(GlslPrinter *printer, Scalar scalar, uint64_t bits);

Phrase glsl_constant(GlslPrinter *printer, const Node *constant);

// expressions.c
Phrase glsl_phrase(GlslPrinter *printer, const Node *node);
// In parentheses if it binds more loosely than its place needs.
const char *glsl_bound(GlslPrinter *printer, Phrase phrase, Binds needed);
const char *glsl_operand(GlslPrinter *printer, const Node *node, Binds needed);
Phrase *glsl_operand_phrases(GlslPrinter *printer, const Node *node);
Phrase glsl_call(GlslPrinter *printer, const char *function, const Phrase *arguments,
                 uint32_t count);
Phrase glsl_infix(GlslPrinter *printer, Phrase left, const char *sign, Phrase right);

Phrase glsl_ternary(GlslPrinter *printer, const Node *node);

// operations.c
// Whether a node is a conversion that a constructor would make by itself.
bool glsl_converts_plainly(const GlslPrinter *printer, const Node *node);
// Where a value of the node's type is expected, so that a conversion may be left to the language.
Phrase glsl_converted(GlslPrinter *printer, const Node *node);
// The operator of x op= y for a node that is x op y, if no cast stands in the way; or null.
const char *glsl_compound_sign(const Node *node);
Phrase glsl_operation(GlslPrinter *printer, const Node *node);

// collective.c
Phrase glsl_atomic(GlslPrinter *printer, const Node *node);
Phrase glsl_subgroup_operation(GlslPrinter *printer, const Node *node);
Phrase glsl_handle(GlslPrinter *printer, const Node *image);
void glsl_declare_image(GlslPrinter *printer, const Symbol *symbol);
Phrase glsl_image_operation(GlslPrinter *printer, const Node *node);

// statements.c
void glsl_line(GlslPrinter *printer, const char *format, ...) PRINTF_LIKE(2, 3);
void glsl_routine(GlslPrinter *printer, const Routine *routine);
