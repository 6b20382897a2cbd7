// Types, and everything outside functions.
#include "corpus/generator/glsl/printer.h"

static void add_once(Arena *arena, Strings *strings, const char *text) {
    for (uint32_t i = 0; i < strings->count; i++)
        if (strcmp(strings->items[i], text) == 0)
            return;
    LIST_PUSH(arena, strings, text);
}

void glsl_require(GlslPrinter *printer, const char *extension) {
    add_once(printer->arena, &printer->extensions, extension);
}

void glsl_define(GlslPrinter *printer, const char *definition) {
    add_once(printer->arena, &printer->definitions, definition);
}

#define ARITHMETIC(type) "GL_EXT_shader_explicit_arithmetic_types_" type

static const struct {
    const char *name, *prefix, *arithmetic, *storage;
} scalars[SCALAR_COUNT] = {
    [SCALAR_BOOL] = {"bool", "b", nullptr, nullptr},
    [SCALAR_I8] = {"int8_t", "i8", ARITHMETIC("int8"), "GL_EXT_shader_8bit_storage"},
    [SCALAR_U8] = {"uint8_t", "u8", ARITHMETIC("int8"), "GL_EXT_shader_8bit_storage"},
    [SCALAR_I16] = {"int16_t", "i16", ARITHMETIC("int16"), "GL_EXT_shader_16bit_storage"},
    [SCALAR_U16] = {"uint16_t", "u16", ARITHMETIC("int16"), "GL_EXT_shader_16bit_storage"},
    [SCALAR_I32] = {"int", "i", nullptr, nullptr},
    [SCALAR_U32] = {"uint", "u", nullptr, nullptr},
    [SCALAR_I64] = {"int64_t", "i64", ARITHMETIC("int64"), nullptr},
    [SCALAR_U64] = {"uint64_t", "u64", ARITHMETIC("int64"), nullptr},
    [SCALAR_F16] = {"float16_t", "f16", ARITHMETIC("float16"), "GL_EXT_shader_16bit_storage"},
    [SCALAR_F32] = {"float", "", nullptr, nullptr},
    [SCALAR_F64] = {"double", "d", nullptr, nullptr},
};

const char *glsl_plain_type(GlslPrinter *printer, Scalar scalar, uint32_t count) {
    if (scalars[scalar].arithmetic && printer->program->computed_scalars >> scalar & 1)
        glsl_require(printer, scalars[scalar].arithmetic);
    if (scalars[scalar].storage)
        glsl_require(printer, scalars[scalar].storage);
    return count == 1 ? scalars[scalar].name
                      : FORMAT(printer, "%svec%u", scalars[scalar].prefix, count);
}

static const char *dimensions(GlslPrinter *printer, const Shape *shape) {
    return shape->kind == TYPE_ARRAY
               ? FORMAT(printer, "[%u]%s", shape->count, dimensions(printer, shape->element))
               : "";
}

static const char *struct_type(GlslPrinter *printer, const Shape *shape) {
    const char **name = &printer->struct_names[shape->index];
    if (*name)
        return *name;
    Text fields = {};
    for (uint32_t i = 0; i < shape->count; i++)
        text_append(printer->arena, &fields, " %s m%u;", glsl_type(printer, shape->fields[i]), i);
    *name = FORMAT(printer, "T%u", shape->index);
    text_append(printer->arena, &printer->structs, "struct %s {%s };\n", *name,
                text_string(&fields));
    return *name;
}

const char *glsl_type(GlslPrinter *printer, const Shape *shape) {
    if (shape->kind == TYPE_STRUCT)
        return struct_type(printer, shape);
    if (shape->kind == TYPE_ARRAY)
        return FORMAT(printer, "%s%s", glsl_type(printer, shape_innermost(shape)),
                      dimensions(printer, shape));
    const char *plain = glsl_plain_type(printer, shape->scalar, shape->count);
    if (shape->kind != TYPE_MATRIX)
        return plain;
    const char *prefix = scalars[shape->scalar].prefix;
    return shape->count == shape->element->count
               ? FORMAT(printer, "%smat%u", prefix, shape->count)
               : FORMAT(printer, "%smat%ux%u", prefix, shape->count, shape->element->count);
}

const char *glsl_declarator(GlslPrinter *printer, const Symbol *symbol) {
    const Shape *shape = symbol->shape;
    const char *precision = symbol->relaxed ? "mediump " : "";
    if (shape->kind == TYPE_ARRAY && glsl_oddly(printer))
        return FORMAT(printer, "%s%s %s", precision, glsl_type(printer, shape), symbol->name);
    return FORMAT(printer, "%s%s %s%s", precision, glsl_type(printer, shape_innermost(shape)),
                  symbol->name, dimensions(printer, shape));
}

static const char *memory_qualifiers(GlslPrinter *printer, const Buffer *buffer) {
    static const char *const words[] = {"readonly ", "restrict ", "coherent ", "volatile "};
    Text text = {};
    for (uint32_t bit = 0; bit < COUNT_OF(words); bit++)
        if (buffer->qualifiers >> bit & 1)
            text_append(printer->arena, &text, "%s", words[bit]);
    return text_string(&text);
}

static void print_buffer(GlslPrinter *printer, const Buffer *buffer) {
    static const char *const rules[] = {
        [RULE_STD430] = "std430", [RULE_STD140] = "std140", [RULE_SCALAR] = "scalar"};
    const char *name = buffer_name(buffer);
    const bool pushed = buffer->role == BUFFER_PUSH_CONSTANTS;
    if (buffer->packing.rule == RULE_SCALAR)
        glsl_require(printer, "GL_EXT_scalar_block_layout");
    const char *head =
        FORMAT(printer, "layout(%s%s, %s) %s%s %s_block", rules[buffer->packing.rule],
               buffer->packing.row_major ? ", row_major" : "",
               pushed ? "push_constant"
               : buffer->reach == REACH_BY_ADDRESS
                   ? FORMAT(printer, "buffer_reference, buffer_reference_align = %u",
                            MAX(buffer->alignment, 4))
                   : FORMAT(printer, "binding = %u", buffer->role),
               memory_qualifiers(printer, buffer),
               pushed || buffer->is_uniform_block ? "uniform" : "buffer", name);
    glsl_line(printer, "%s {",
              buffer_is_per_lane(buffer) ? FORMAT(printer, "struct %s_record", name) : head);
    for (uint32_t i = 0; i < buffer->members.count; i++) {
        const Symbol *member = buffer->members.items[i];
        const bool is_placed =
            !buffer_is_per_lane(buffer) && !printer->program->es && glsl_oddly(printer);
        const char *place =
            is_placed ? FORMAT(printer, "layout(offset = %u) ", member->offset) : "";
        glsl_line(printer, "    %s%s;", place, glsl_declarator(printer, member));
    }
    if (buffer_is_per_lane(buffer))
        glsl_line(printer, "};\n%s { %s_record %s[]; }%s;", head, name, name,
                  buffer->reach == REACH_IN_ARRAY ? " blocks[2]" : "");
    else
        glsl_line(printer, "} %s;", name);
    if (buffer->reach == REACH_BY_ADDRESS) {
        glsl_require(printer, "GL_EXT_buffer_reference");
        glsl_line(printer,
                  "layout(binding = %u) readonly buffer address_block { %s_block address; };",
                  buffer->role, name);
    }
}

static void print_global(GlslPrinter *printer, const Symbol *symbol) {
    static const char *const interpolations[] = {"", "flat ", "", "noperspective "};
    if (symbol->builtin && symbol->builtin->extension)
        glsl_require(printer, symbol->builtin->extension);
    if (symbol->texture)
        glsl_declare_image(printer, symbol);
    if (symbol->builtin || symbol->texture)
        return;
    const char *declarator = glsl_declarator(printer, symbol);
    // What a macro or a named constant stands for is defined only further down.
    const char *value =
        symbol->initialiser ? glsl_constant(printer, symbol->initialiser).text : nullptr;
    if (symbol->home == HOME_INPUT || symbol->home == HOME_OUTPUT)
        glsl_line(printer, "layout(location = %u%s) %s%s %s;", symbol->position,
                  symbol->offset ? FORMAT(printer, ", component = %u", symbol->offset / 4) : "",
                  interpolations[symbol->interpolation], symbol->home == HOME_INPUT ? "in" : "out",
                  declarator);
    else if (symbol->home == HOME_SPECIALISATION)
        glsl_line(printer, "layout(constant_id = %u) const %s = %s;", symbol->position, declarator,
                  value);
    else if (value)
        glsl_line(printer, "%s = %s;", declarator, value);
    else
        glsl_line(printer, "%s%s;", symbol->home == HOME_WORKGROUP ? "shared " : "", declarator);
}

static const char *take_body(GlslPrinter *printer) {
    const char *text = text_string(&printer->body);
    printer->body = (Text){};
    return text;
}

static const char *print_globals(GlslPrinter *printer) {
    const Program *program = printer->program;
    const uint32_t *size = program->local_size;
    if (program->stage == STAGE_COMPUTE)
        glsl_line(printer, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;",
                  size[0], size[1], size[2]);
    for (BufferRole role = 0; role < BUFFER_COUNT; role++)
        if (program->buffers[role].members.count)
            print_buffer(printer, &program->buffers[role]);
    for (uint32_t i = 0; i < program->globals.count; i++)
        print_global(printer, program->globals.items[i]);
    return take_body(printer);
}

const char *program_print_glsl(Arena *arena, const Program *program, Chooser *spelling) {
    static const uint8_t oddity_percents[] = {0, 8, 20, 45}, macro_percents[] = {0, 0, 0, 5, 20};
    GlslPrinter printer = {.arena = arena,
                           .program = program,
                           .chooser = spelling,
                           .struct_names =
                               NEW_ARRAY(arena, const char *, program->shapes.all.count)};
    printer.oddity_percent = CHOOSE_FROM(spelling, oddity_percents);
    printer.macro_percent = CHOOSE_FROM(spelling, macro_percents);
    const char *globals = print_globals(&printer);
    for (uint32_t i = 0; i < program->routines.count; i++)
        glsl_routine(&printer, program->routines.items[i]);
    const char *functions = take_body(&printer);

    const bool later = glsl_oddly(&printer);
    glsl_line(&printer, "#version %s",
              program->es ? (later || printer.needs_es_320 ? "320 es" : "310 es")
              : later     ? "460"
                          : "450");
    for (uint32_t i = 0; i < printer.extensions.count; i++)
        glsl_line(&printer, "#extension %s : require", printer.extensions.items[i]);
    if (program->es)
        glsl_line(&printer, "precision highp float;\nprecision highp int;");
    text_append(arena, &printer.body, "%s%s", text_string(&printer.structs), globals);
    for (uint32_t i = 0; i < printer.definitions.count; i++)
        glsl_line(&printer, "%s", printer.definitions.items[i]);
    return FORMAT(&printer, "%s%s", text_string(&printer.body), functions);
}
