// Debug information, which means nothing but which every pass of an optimiser must carry along:
// OpLine, or NonSemantic.Shader.DebugInfo.100.
#include "corpus/generator/spirv/printer.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

static Id number(Printer *printer, uint32_t value) {
    return editor_constant(printer->editor, SCALAR_U32, value);
}

// `operands` begins with the instruction's number.
static Words in_set(Printer *printer, Words operands) {
    uint32_t *words = NEW_ARRAY(printer->arena, uint32_t, 1 + operands.count);
    words[0] = printer->debug.set;
    memcpy(words + 1, operands.data, operands.count * sizeof(uint32_t));
    return (Words){words, 1 + operands.count};
}

static Id declare(Printer *printer, Words operands) {
    return editor_declare(printer->editor, SpvOpExtInst, spirv_type(printer, nullptr, nullptr),
                          in_set(printer, operands));
}

static void emit(Printer *printer, Words operands) {
    spirv_emit(printer, OP_NON_SEMANTIC, spirv_type(printer, nullptr, nullptr),
               in_set(printer, operands));
}

void spirv_debug_module(Printer *printer) {
    DebugIds *debug = &printer->debug;
    if (printer->style.debug == DEBUG_NONE)
        return;
    debug->file = editor_new_id(printer->editor);
    editor_add_text(printer->editor, SECTION_SOURCES, SpvOpString, WORDS(debug->file), "generated",
                    NO_WORDS);
    if (printer->style.debug == DEBUG_LINES)
        return;
    debug->set = editor_new_id(printer->editor);
    editor_add_text(printer->editor, SECTION_IMPORTS, SpvOpExtInstImport, WORDS(debug->set),
                    "NonSemantic.Shader.DebugInfo.100", NO_WORDS);
    const Id zero = number(printer, 0), one = number(printer, 1), two = number(printer, 2);
    const Id four = number(printer, 4), width = number(printer, 32),
             nothing = spirv_type(printer, nullptr, nullptr);
    debug->source = declare(printer, WORDS(DEBUG(Source), debug->file));
    debug->unit = declare(printer, WORDS(DEBUG(CompilationUnit), one, four, debug->source, two));
    debug->value_type = declare(printer, WORDS(DEBUG(TypeBasic), debug->file, width, four, zero));
    debug->function_type = declare(printer, WORDS(DEBUG(TypeFunction), zero, nothing));
    debug->expression = declare(printer, WORDS(DEBUG(Expression)));
}

void spirv_debug_function(Printer *printer, Id function) {
    DebugIds *debug = &printer->debug;
    if (printer->style.debug != DEBUG_NON_SEMANTIC)
        return;
    const Id zero = number(printer, 0), one = number(printer, 1);
    debug->function =
        declare(printer, WORDS(DEBUG(Function), debug->file, debug->function_type, debug->source,
                               one, zero, debug->unit, debug->file, zero, one));
    emit(printer, WORDS(DEBUG(Scope), debug->function));
    emit(printer, WORDS(DEBUG(FunctionDefinition), debug->function, function));
}

void spirv_debug_statement(Printer *printer) {
    DebugIds *debug = &printer->debug;
    debug->line++;
    if (printer->style.debug == DEBUG_LINES)
        spirv_emit(printer, OP_Line, 0, WORDS(debug->file, debug->line, 1));
    if (printer->style.debug != DEBUG_NON_SEMANTIC)
        return;
    const Id line = number(printer, 1 + debug->line % 4),
             column = number(printer, 0); // few constants
    emit(printer, WORDS(DEBUG(Scope), debug->function));
    emit(printer, WORDS(DEBUG(Line), debug->source, line, line, column, column));
}

void spirv_debug_variable(Printer *printer, Id value, bool is_pointer) {
    const DebugIds *debug = &printer->debug;
    if (printer->style.debug != DEBUG_NON_SEMANTIC)
        return;
    const Id zero = number(printer, 0), one = number(printer, 1);
    const Id variable = declare(printer, WORDS(DEBUG(LocalVariable), debug->file, debug->value_type,
                                               debug->source, one, zero, debug->function, zero));
    emit(printer,
         WORDS(is_pointer ? DEBUG(Declare) : DEBUG(Value), variable, value, debug->expression));
}
