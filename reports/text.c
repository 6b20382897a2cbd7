// Escaping for terminals, markup, Markdown and shells, and tables of aligned text.
#include "reports/text.h"

#include <string.h>

uint32_t utf8_character_size(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    const uint32_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t point = bytes[0] & (0x7fU >> size);
    for (uint32_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    const bool overlong = point < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return overlong || surrogate || point > 0x10ffff ? 0 : size;
}

// The C0 and C1 controls, and the two characters that XML forbids beside them.
static bool is_control(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0) ||
           (bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe);
}

static const char *escape_controls(Arena *arena, const char *text, bool keep_lines) {
    Text safe = {};
    const char *start = text ? text : "", *kept = start;
    for (const char *at = kept; *at;) {
        const uint32_t size = utf8_character_size(at);
        if (size && (!is_control(at) || (keep_lines && (*at == '\n' || *at == '\t')))) {
            at += size;
            continue;
        }
        text_append(arena, &safe, "%.*s", (int)(at - kept), kept);
        if (!keep_lines || strncmp(at, "\r\n", 2) != 0)
            text_append(arena, &safe, "\\x%02x", (uint8_t)*at);
        kept = ++at;
    }
    return kept != start ? arena_printf(arena, "%s%s", text_string(&safe), kept) : kept;
}

const char *text_printable(Arena *arena, const char *text) {
    return escape_controls(arena, text, false);
}

const char *text_printable_lines(Arena *arena, const char *text) {
    return escape_controls(arena, text, true);
}

// `spell` adds what stands for one of the `special` characters.
static const char *replace(Arena *arena, const char *text, const char *special,
                           void (*spell)(Arena *arena, Text *out, char character)) {
    if (!text[strcspn(text, special)])
        return text;
    Text out = {};
    while (*text) {
        const int plain = (int)strcspn(text, special);
        text_append(arena, &out, "%.*s", plain, text);
        text += plain;
        if (*text)
            spell(arena, &out, *text++);
    }
    return text_string(&out);
}

static void spell_reference(Arena *arena, Text *out, char character) {
    const char *name = character == '<'   ? "lt"
                       : character == '>' ? "gt"
                       : character == '&' ? "amp"
                       : character == '"' ? "quot"
                                          : "#39";
    text_append(arena, out, "&%s;", name);
}

const char *text_markup(Arena *arena, const char *text) {
    return replace(arena, text_printable_lines(arena, text), "&<>\"'", spell_reference);
}

// A renderer that knows no backslash escapes must still see no tag.
static void spell_markdown(Arena *arena, Text *out, char character) {
    if (strchr("&<>", character))
        spell_reference(arena, out, character);
    else
        text_append(arena, out, "\\%c", character);
}

const char *text_markdown(Arena *arena, const char *text) {
    return replace(arena, text_printable(arena, text), "&<>\\`*_[]|~#$@", spell_markdown);
}

const char *text_markdown_block(Arena *arena, const char *language, const char *text) {
    const char *safe = text_printable_lines(arena, text);
    size_t length = 3;
    for (const char *at = strchr(safe, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = MAX(length, strspn(at, "`") + 1);
    char *fence = memset(arena_alloc(arena, length + 1), '`', length);
    const bool ends_line = *safe && safe[strlen(safe) - 1] == '\n';
    return arena_printf(arena, "%s%s\n%s%s%s\n", fence, language, safe, ends_line ? "" : "\n",
                        fence);
}

static void spell_shell_quote(Arena *arena, Text *out, char character) {
    text_append(arena, out, "'\\%c'", character);
}

const char *text_shell_word(Arena *arena, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*word && !word[strspn(word, plain)])
        return word;
    return arena_printf(arena, "'%s'", replace(arena, word, "'", spell_shell_quote));
}

Strings text_split(Arena *arena, const char *text, const char *separator) {
    Strings parts = {};
    while (text && *text) {
        const char *end = strstr(text, separator);
        LIST_PUSH(arena, &parts, end ? arena_strndup(arena, text, (size_t)(end - text)) : text);
        text = end ? end + strlen(separator) : nullptr;
    }
    return parts;
}

Strings text_split_lines(Arena *arena, const char *text) {
    return text_split(arena, text, "\n");
}

const char *text_count(Arena *arena, uint64_t count, const char *noun) {
    return arena_printf(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}

typedef struct {
    Arena *arena;
    Text *text;
} Appender;

static ssize_t append_written(void *cookie, const char *data, size_t size) {
    const Appender *appender = cookie;
    text_append(appender->arena, appender->text, "%.*s", (int)size, data);
    return (ssize_t)size;
}

FILE *text_stream(Arena *arena, Text *text) {
    Appender *appender = arena_copy(arena, &(Appender){arena, text}, sizeof(Appender));
    return fopencookie(appender, "w", (cookie_io_functions_t){.write = append_written});
}

void table_row(Table *table) {
    LIST_PUSH(table->arena, &table->rows, (Strings){});
}

void table_cell(Table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cell = arena_vprintf(table->arena, format, arguments);
    va_end(arguments);
    Strings *row = &table->rows.items[table->rows.count - 1];
    LIST_PUSH(table->arena, row, text_printable(table->arena, cell));
}

void table_headings(Table *table, const char *headings) {
    table_row(table);
    const Strings cells = text_split(table->arena, headings, "|");
    for (uint32_t i = 0; i < cells.count; i++)
        table_cell(table, "%s", cells.items[i]);
}

static int character_count(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

// Padding is owed until text follows it, so that no line ends in spaces.
static void print_row(const Table *table, const Strings *row, const int *widths, int indent,
                      FILE *out) {
    int owed = indent;
    for (uint32_t column = 0; column < row->count; column++) {
        const char *cell = row->items[column];
        const int padding = widths[column] - character_count(cell);
        const bool right = column < 32 && (table->right_aligned >> column & 1);
        owed += right ? padding : 0;
        if (*cell) {
            fprintf(out, "%*s%s", owed, "", cell);
            owed = 0;
        }
        owed += 2 + (right ? 0 : padding);
    }
    fputc('\n', out);
}

void table_print(const Table *table, FILE *out, int indent) {
    LIST(int) widths = {};
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const Strings *row = &table->rows.items[i];
        for (uint32_t column = 0; column < row->count; column++) {
            if (column == widths.count)
                LIST_PUSH(table->arena, &widths, 0);
            widths.items[column] = MAX(widths.items[column], character_count(row->items[column]));
        }
    }
    for (uint32_t i = 0; i < table->rows.count; i++)
        print_row(table, &table->rows.items[i], widths.items, indent, out);
}

uint32_t table_column_count(const Table *table) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->rows.count; i++)
        count = MAX(count, table->rows.items[i].count);
    return count;
}

const char *table_markdown(const Table *table) {
    Arena *arena = table->arena;
    const uint32_t columns = table_column_count(table);
    Text text = {};
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const Strings *row = &table->rows.items[i];
        for (uint32_t column = 0; column < columns; column++)
            text_append(arena, &text, "| %s ",
                        column < row->count ? text_markdown(arena, row->items[column]) : "");
        text_append(arena, &text, "|\n");
        for (uint32_t column = 0; i == 0 && column < columns; column++)
            text_append(arena, &text, "|---%s", column + 1 == columns ? "|\n" : "");
    }
    return text_string(&text);
}
