// Makes text from shaders, compilers and databases safe to show in each format, and lines it up in
// columns.
#pragma once

#include "core/system.h"

#include <stdio.h>

// Valid UTF-8 on one line. Control characters, which a terminal would obey, and bytes that are not
// UTF-8 become such as "\x1b". null gives "".
const char *text_printable(Arena *arena, const char *text);
// The same, but line feeds and tabs stay, and CRLF becomes a line feed.
const char *text_printable_lines(Arena *arena, const char *text);
// Printable, and plain text wherever it is put in HTML or XML, an attribute too. Lines stay.
const char *text_markup(Arena *arena, const char *text);
// Printable, and plain text in a paragraph or table cell of Markdown.
const char *text_markdown(Arena *arena, const char *text);
// A fenced block of Markdown that nothing in the text can close.
const char *text_markdown_block(Arena *arena, const char *language, const char *text);
// One word of a POSIX shell's command line.
const char *text_shell_word(Arena *arena, const char *word);
// The bytes in the UTF-8 character that starts here, or 0 if none does.
uint32_t utf8_character_size(const char *text);
// Without the separators, and with no empty last part. null gives no part.
Strings text_split(Arena *arena, const char *text, const char *separator);
Strings text_split_lines(Arena *arena, const char *text);
// "1 lane", "3 lanes".
const char *text_count(Arena *arena, uint64_t count, const char *noun);

// A stream that appends to `text`, all of it by the time that it is closed.
FILE *text_stream(Arena *arena, Text *text);

// Rows of cells, printed in columns as wide as their widest cell. Cells are made printable.
typedef struct {
    Arena *arena;
    uint32_t right_aligned; // 1 << column
    LIST(Strings) rows;
} Table;

void table_row(Table *table); // starts one
void table_cell(Table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_headings(Table *table, const char *headings); // a row, its cells separated by '|'
void table_print(const Table *table, FILE *out, int indent);
uint32_t table_column_count(const Table *table);
// The first row is the headings.
const char *table_markdown(const Table *table);
