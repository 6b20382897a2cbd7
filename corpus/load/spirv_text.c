// SPIR-V text: one module, or several as Tint writes them, with or without a version header.
#include "core/spirv_tools.h"
#include "core/text_file.h"
#include "corpus/load/readers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER_LINE "; SPIR-V\n"

typedef struct {
    char *start;
    size_t length; // 0 at the end of the text
} Token;

// The word or quoted string after another, past white space and comments.
static Token next_token(Token previous) {
    char *at = previous.start + previous.length;
    while (isspace((unsigned char)*at) || *at == ';')
        at = *at == ';' ? strchrnul(at, '\n') : at + 1;
    char *end = at;
    for (bool quoted = false; *end && (quoted || !(isspace((unsigned char)*end) || *end == ';'));
         end++) {
        if (*end == '\\' && end[1])
            end++;
        else if (*end == '"')
            quoted = !quoted;
    }
    return (Token){at, (size_t)(end - at)};
}

static Token first_token(const char *text) {
    return next_token((Token){(char *)text, 0});
}

static bool token_is(Token token, const char *word) {
    return token.length == strlen(word) && starts_with(token.start, word);
}

static bool is_opcode(Token token) {
    return starts_with(token.start, "Op") && isupper((unsigned char)token.start[2]);
}

static bool starts_module(Token first) {
    return first.start[0] == '%' || is_opcode(first);
}

// What the golden files of Tint and Skia start with, if their compiler gave an error.
static bool tells_of_failure(const char *text) {
    return starts_with(text, "SKIP: ") || starts_with(text, "### Compilation failed");
}

bool is_spirv_text(const char *text) {
    return text[0] == ';' || starts_module(first_token(text)) || tells_of_failure(text) ||
           strstr(text, "\n" HEADER_LINE "; Version");
}

typedef struct {
    Token result; // empty if there is none
    Token opcode;
    char *start, *end;
} Statement;

typedef LIST(Statement) Statements;

static Statements split_statements(Arena *arena, char *text) {
    Statements statements = {};
    for (Token token = first_token(text); token.length; token = next_token(token)) {
        Statement statement = {.opcode = token, .start = token.start};
        if (token.start[0] == '%' && token_is(next_token(token), "=")) {
            statement.result = token;
            statement.opcode = token = next_token(next_token(token));
        }
        if (is_opcode(token))
            LIST_PUSH(arena, &statements, statement);
        if (statements.count)
            statements.items[statements.count - 1].end = token.start + token.length;
    }
    return statements;
}

// Types and plain constants get names from the disassembler that are better than any other.
static bool deserves_name(const Statement *statement) {
    const char *opcode = statement->opcode.start;
    if (statement->result.length < 2 || isdigit((unsigned char)statement->result.start[1]))
        return false;
    if (starts_with(opcode, "OpType"))
        return starts_with(opcode, "OpTypeStruct");
    return !starts_with(opcode, "OpConstant") && !starts_with(opcode, "OpExtInstImport") &&
           !starts_with(opcode, "OpString") && !starts_with(opcode, "OpDecorationGroup");
}

static bool precedes_names(const Statement *statement) {
    static const char *const opcodes[] = {
        "OpCapability",    "OpExtension", "OpExtInstImport", "OpMemoryModel", "OpEntryPoint",
        "OpExecutionMode", "OpString",    "OpSource",        "OpName",        "OpMemberName"};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (starts_with(statement->opcode.start, opcodes[i]))
            return true;
    return false;
}

static int compare_tokens(const void *first, const void *second) {
    const Token *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->start, b->start, a->length);
}

// The assembler forgets that an id was written %res, so each such id gets an OpName if it has none.
// They go on one existing line, which keeps the line numbers in messages right.
static const char *with_names(Arena *arena, char *text, const Statements *statements) {
    LIST(Token) named = {};
    LIST_PUSH(arena, &named, (Token){text, 0});
    const char *place = text;
    for (uint32_t i = 0; i < statements->count && precedes_names(&statements->items[i]); i++) {
        place = statements->items[i].end;
        if (token_is(statements->items[i].opcode, "OpName"))
            LIST_PUSH(arena, &named, next_token(statements->items[i].opcode));
    }
    qsort(named.items, named.count, sizeof(Token), compare_tokens);

    Text names = {};
    for (uint32_t i = 0; i < statements->count; i++) {
        const Token id = statements->items[i].result;
        if (deserves_name(&statements->items[i]) &&
            !bsearch(&id, named.items, named.count, sizeof(Token), compare_tokens))
            text_append(arena, &names, " OpName %.*s \"%.*s\"", (int)id.length, id.start,
                        (int)id.length - 1, id.start + 1);
    }
    return arena_printf(arena, "%.*s%s%s", (int)(place - text), text, text_string(&names), place);
}

// An assembler refuses words that are newer than itself, so debug information is blanked out.
static bool blank_debug_information(const Statements *statements) {
    bool blanked = false;
    for (uint32_t i = 0; i < statements->count; i++) {
        const Statement *statement = &statements->items[i];
        const Token third = next_token(next_token(next_token(statement->opcode)));
        const bool is_debug =
            token_is(statement->opcode, "OpSource") ||
            token_is(statement->opcode, "OpSourceContinued") ||
            token_is(statement->opcode, "OpExtInstWithForwardRefsKHR") ||
            (token_is(statement->opcode, "OpExtInst") && starts_with(third.start, "Debug"));
        for (char *at = statement->start; is_debug && at < statement->end; at++)
            *at = *at == '\n' ? '\n' : ' ';
        blanked |= is_debug;
    }
    return blanked;
}

static bool assemble(Arena *arena, char *text, bool adds_names, Words *words, Error *error) {
    for (bool is_whole = true;; is_whole = false) {
        const Statements statements = split_statements(arena, text);
        const char *named = adds_names ? with_names(arena, text, &statements) : text;
        if (spirv_assemble(arena, named, strlen(named), 0, words, error))
            return true;
        if (!is_whole || !blank_debug_information(&statements))
            return false;
    }
}

static uint32_t header_version(const char *text) {
    const char *line = strstr(text, "; Version: 1.");
    if (!line || line > first_token(text).start)
        return 0;
    const unsigned long minor = strtoul(line + strlen("; Version: 1."), nullptr, 10);
    return SPIRV_VERSION(1, MIN(minor, UINT8_MAX));
}

static bool accept_as(Arena *arena, Words *words, uint32_t version, Error *error) {
    uint32_t *data = arena_copy(arena, words->data, words->count * sizeof(uint32_t));
    data[HEADER_VERSION] = version;
    words->data = data;
    return accept_module(arena, words, error);
}

// If no version will do, the message is the first that does not merely ask for a later one.
static bool accept_lowest(Arena *arena, Words *words, Error *error) {
    static const uint32_t minors[] = {0, 3, 4, 5, 6};
    Error cause = {};
    Words closest = *words;
    for (size_t i = 0; i < COUNT_OF(minors); i++) {
        if (accept_as(arena, words, SPIRV_VERSION(1, minors[i]), error))
            return true;
        if (!cause.kind || strstr(cause.message, "version") || strstr(cause.message, "extension") ||
            strstr(cause.message, "by Vulkan 1.")) {
            cause = *error;
            closest = *words;
        }
    }
    *error = cause;
    *words = closest;
    return false;
}

static bool read_module(const Reader *reader, char *text, bool adds_names, Words *words) {
    const uint32_t version = reader->version ? reader->version : header_version(text);
    if (!first_token(text).length)
        return fail(reader->error, ERROR_INVALID, "the text holds no instruction");
    if (!assemble(reader->arena, text, adds_names, words, reader->error))
        return blame_module(reader->error);
    if (version ? accept_as(reader->arena, words, version, reader->error)
                : accept_lowest(reader->arena, words, reader->error))
        return true;
    // SPIRV-Tools 2023.1 takes naming a value of a storage-only type for computing with it.
    if (adds_names && strstr(reader->error->message, "OpName"))
        return read_module(reader, text, false, words);
    return reader->options->validator && spirv_is_whole(*words, reader->error);
}

bool read_spirv_text(const Reader *reader, char *text, Modules *modules) {
    // Tint puts its warnings, and a mark if the test is known to fail, before any module.
    char *header = strstr(text, "\n" HEADER_LINE);
    if (!header && tells_of_failure(text)) {
        const char *reason = strchrnul(text, '\n');
        reason += strspn(reason, "\n ");
        return fail(reader->error, ERROR_INVALID, "the compiler wrote no module here: %.*s",
                    (int)strcspn(reason, "\n"), reason);
    }
    if (header && !starts_module(first_token(text)))
        for (char *at = text; at < header; at++)
            *at = *at == '\n' ? '\n' : ' ';
    for (uint32_t line = 1; text;) {
        char *next = strstr(first_token(text).start, "\n" HEADER_LINE);
        if (next)
            *next++ = '\0';
        Words words;
        if (!read_module(reader, text, true, &words))
            return line > 1 ? error_prefix(reader->error, "the module from line %u", line) : false;
        LIST_PUSH(reader->arena, modules, words);
        for (line++; *text; text++)
            line += *text == '\n';
        text = next;
    }
    return true;
}
