// Statements and functions.
#include "corpus/generator/glsl/printer.h"

static void print_statements(GlslPrinter *printer, const Statements *statements);

void glsl_line(GlslPrinter *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(printer->arena, format, arguments);
    va_end(arguments);
    const int indent = text[0] == '#' ? 0 : 4 * (int)printer->indent;
    text_append(printer->arena, &printer->body, "%*s%s\n", indent, "", text);
}

static void print_nested(GlslPrinter *printer, const Statements *statements) {
    printer->indent++;
    print_statements(printer, statements);
    printer->indent--;
}

// Desktop GLSL has lists in braces.
static const char *initialiser(GlslPrinter *printer, const Node *value) {
    if (printer->program->es || !glsl_oddly(printer))
        return glsl_phrase(printer, value).text;
    if (value->kind != NODE_CONSTRUCT || value->count != value->shape->count || value->idiom)
        return glsl_converted(printer, value).text;
    Text parts = {};
    for (uint32_t i = 0; i < value->count; i++)
        text_append(printer->arena, &parts, "%s%s", i ? ", " : "",
                    initialiser(printer, value->operands[i]));
    return FORMAT(printer, "{%s}", text_string(&parts));
}

static const char *declaration(GlslPrinter *printer, const Statement *statement) {
    const Symbol *symbol = statement->symbol;
    const Node *value = statement->value;
    const char *declarator =
        symbol->home == HOME_PRIVATE ? symbol->name : glsl_declarator(printer, symbol);
    if (!value)
        return declarator;
    const bool may_be_const = !symbol->is_mutable && symbol->home == HOME_LOCAL &&
                              !symbol->precise && (value->is_constant || !printer->program->es);
    const bool is_const = may_be_const && (value->level == LEVEL_LITERAL || glsl_oddly(printer));
    printer->needs_es_320 |= symbol->precise;
    return FORMAT(printer, "%s%s = %s",
                  symbol->precise ? "precise "
                  : is_const      ? "const "
                                  : "",
                  declarator, initialiser(printer, value));
}

// A macro is not expanded again inside itself. So one that names itself can undo a change that was
// made to the variable of that name.
static void print_declaration(GlslPrinter *printer, const Statement *statement) {
    const Symbol *symbol = statement->symbol;
    const bool is_word = symbol->shape->scalar == SCALAR_I32 && shape_is_plain(symbol->shape);
    if (!is_word || symbol->is_mutable || symbol == printer->program->lane ||
        !glsl_by_macro(printer) || !glsl_oddly(printer)) {
        glsl_line(printer, "%s;", declaration(printer, statement));
        return;
    }
    const char *declarator = glsl_declarator(printer, symbol);
    glsl_line(printer, "%s = ~%s;", declarator,
              glsl_operand(printer, statement->value, BINDS_PREFIX));
    glsl_line(printer, "#define %s (~%s)", symbol->name, symbol->name);
}

// The place of an assignment is evaluated once, even if it is read too; or its index goes wrong.
static void print_evaluation(GlslPrinter *printer, const Node *value) {
    const Node *place = value->kind == NODE_ASSIGN ? value->operands[0] : nullptr;
    while (place && place->kind != NODE_SYMBOL &&
           (place->kind == NODE_SWIZZLE || place->operands[0]->shape->kind == TYPE_STRUCT))
        place = place->operands[0];
    if (!place || place->kind == NODE_SYMBOL || node_root(place)->home == HOME_OUTPUT ||
        !glsl_oddly(printer)) {
        glsl_line(printer, "%s;", glsl_phrase(printer, value).text);
        return;
    }
    printer->counted = place;
    glsl_line(printer, "{ int times = 0; %s; }", glsl_phrase(printer, value).text);
}

static void print_split(GlslPrinter *printer, const Statement *statement) {
    const Node *node = statement->value;
    const char *function = operations[node->op].glsl;
    Phrase arguments[4];
    uint32_t count = 0;
    for (; count < node->count; count++)
        arguments[count] = glsl_phrase(printer, node->operands[count]);
    arguments[count++] = glsl_phrase(printer, statement->places[1]);
    arguments[count] = glsl_phrase(printer, statement->places[0]);
    if (node->op == OP_UMulExtended || node->op == OP_SMulExtended)
        glsl_line(printer, "%s;", glsl_call(printer, function, arguments, count + 1).text);
    else
        glsl_line(printer, "%s = %s;", arguments[count].text,
                  glsl_call(printer, function, arguments, count).text);
}

static const char *attribute(GlslPrinter *printer, const Statement *statement) {
    static const char *const of_loops[] = {"[[unroll]] ", "[[dont_unroll]] "};
    static const char *const of_selections[] = {"[[flatten]] ", "[[dont_flatten]] "};
    if (!statement->control)
        return "";
    glsl_require(printer, "GL_EXT_control_flow_attributes");
    return (statement->kind == STATEMENT_LOOP ? of_loops : of_selections)[statement->control == 2];
}

static void print_if(GlslPrinter *printer, const Statement *statement) {
    const char *hint = attribute(printer, statement);
    glsl_line(printer, "%sif (%s) {", hint, glsl_phrase(printer, statement->value).text);
    print_nested(printer, &statement->body);
    if (statement->other.count) {
        glsl_line(printer, "} else {");
        print_nested(printer, &statement->other);
    }
    glsl_line(printer, "}");
}

static void print_switch(GlslPrinter *printer, const Statement *statement) {
    const char *hint = attribute(printer, statement);
    glsl_line(printer, "%sswitch (%s) {", hint, glsl_phrase(printer, statement->value).text);
    for (uint32_t i = 0; i < statement->clauses.count; i++) {
        const Clause *clause = &statement->clauses.items[i];
        for (uint32_t j = 0; j < clause->value_count; j++)
            glsl_line(
                printer, "case %s:",
                glsl_literal(printer, statement->value->shape->scalar, clause->values[j]).text);
        if (clause->is_default)
            glsl_line(printer, "default:");
        print_nested(printer, &clause->body);
    }
    glsl_line(printer, "}");
}

// `start` declares the counter, or is empty.
static void print_loop(GlslPrinter *printer, const Statement *loop, const char *start) {
    const char *hint = attribute(printer, loop);
    const Phrase test =
        loop->value ? glsl_phrase(printer, loop->value) : (Phrase){"true", BINDS_POSTFIX};
    Text steps = {};
    for (uint32_t i = 0; i < loop->other.count; i++)
        text_append(printer->arena, &steps, "%s%s", i ? ", " : "",
                    glsl_phrase(printer, loop->other.items[i]->value).text);
    const char *step = text_string(&steps);
    const bool steps_in_body =
        !step[0] || (!loop->has_continue && !start[0] && choose_percent(printer->chooser, 50));
    const bool tests_in_body = !loop->tests_last && loop->value && glsl_oddly(printer);
    const char *condition = tests_in_body ? "true" : test.text;
    if (loop->tests_last)
        glsl_line(printer, "%sdo {", hint);
    else if (steps_in_body)
        glsl_line(printer, "%swhile (%s) {", hint, condition);
    else
        glsl_line(printer, "%sfor (%s; %s; %s) {", hint, start,
                  tests_in_body || !loop->value ? "" : condition, step);
    if (tests_in_body)
        glsl_line(printer, "    if (!%s) break;", glsl_bound(printer, test, BINDS_POSTFIX));
    print_nested(printer, &loop->body);
    if (steps_in_body && step[0])
        glsl_line(printer, "    %s;", step);
    if (!loop->tests_last)
        glsl_line(printer, "}");
    else if (steps_in_body)
        glsl_line(printer, "} while (%s);", condition);
    else
        glsl_line(printer, "} while (%s, %s);", step, condition);
}

static void print_instruction(GlslPrinter *printer, Op op) {
    if (op == OP_DemoteToHelperInvocation)
        glsl_require(printer, "GL_EXT_demote_to_helper_invocation");
    glsl_line(printer, "%s;", operations[op].glsl);
}

static void print_statement(GlslPrinter *printer, const Statement *statement) {
    const Node *value = statement->value;
    switch (statement->kind) {
    case STATEMENT_DECLARE: print_declaration(printer, statement); break;
    case STATEMENT_EVALUATE: print_evaluation(printer, value); break;
    case STATEMENT_SPLIT: print_split(printer, statement); break;
    case STATEMENT_IF: print_if(printer, statement); break;
    case STATEMENT_SWITCH: print_switch(printer, statement); break;
    case STATEMENT_LOOP: print_loop(printer, statement, ""); break;
    case STATEMENT_BREAK: glsl_line(printer, "break;"); break;
    case STATEMENT_CONTINUE: glsl_line(printer, "continue;"); break;
    case STATEMENT_RETURN:
        glsl_line(printer, "return%s%s;", value ? " " : "",
                  value ? glsl_converted(printer, value).text : "");
        break;
    case STATEMENT_INSTRUCTION: print_instruction(printer, statement->op); break;
    }
}

// Under a condition that the preprocessor must find true.
static void print_conditionally(GlslPrinter *printer, const Statement *statement) {
    static const char *const truths[] = {
        "defined(VULKAN) && VULKAN >= 100", "(7 - 2 * 3 << 2) == 4", "0 || -8 / 2 == -4",
        "!defined NOTHING && (~0 & 0xf) == 017", "__VERSION__ % 10 == 0 && 2 > 1 == 1"};
    glsl_line(printer, "#if %s", CHOOSE_FROM(printer->chooser, truths));
    print_statement(printer, statement);
    glsl_line(printer, "#else\n#error\n#endif");
}

static bool starts_loop(const Statement *statement, const Statement *next) {
    return statement->kind == STATEMENT_DECLARE && next->kind == STATEMENT_LOOP &&
           next->symbol == statement->symbol && !next->tests_last && !next->symbol->outlives_loop;
}

static void print_statements(GlslPrinter *printer, const Statements *statements) {
    for (uint32_t i = 0; i < statements->count; i++) {
        const Statement *statement = statements->items[i];
        if (i + 1 < statements->count && starts_loop(statement, statements->items[i + 1]))
            print_loop(printer, statements->items[++i], declaration(printer, statement));
        else if (glsl_by_macro(printer))
            print_conditionally(printer, statement);
        else
            print_statement(printer, statement);
    }
}

void glsl_routine(GlslPrinter *printer, const Routine *routine) {
    static const char *const passings[] = {
        [PASS_IN] = "", [PASS_OUT] = "out ", [PASS_IN_OUT] = "inout "};
    Text parameters = {};
    for (uint32_t i = 0; i < routine->parameters.count; i++) {
        const Symbol *parameter = routine->parameters.items[i];
        const bool is_const = !parameter->is_mutable && glsl_oddly(printer);
        text_append(printer->arena, &parameters, "%s%s%s", i ? ", " : "",
                    is_const ? "const in " : passings[parameter->passing],
                    glsl_declarator(printer, parameter));
    }
    const bool is_main = routine->index + 1 == printer->program->routines.count;
    const char *head =
        FORMAT(printer, "%s %s(%s)", routine->result ? glsl_type(printer, routine->result) : "void",
               is_main ? "main" : FORMAT(printer, "f%u", routine->index), text_string(&parameters));
    if (!is_main && glsl_oddly(printer))
        glsl_line(printer, "%s;", head);
    glsl_line(printer, "\n%s {", head);
    print_nested(printer, &routine->body);
    glsl_line(printer, "}");
}
