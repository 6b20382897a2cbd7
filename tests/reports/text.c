#include "reports/text.h"
#include "reports/verdict_report.h"
#include "tests/reports/helpers.h"

Test(text, control_characters_become_visible) {
    Arena *arena = test_arena();
    cr_expect_str_eq(text_printable(arena, "a\x1b[0m\r\n\x7f"), "a\\x1b[0m\\x0d\\x0a\\x7f");
    cr_expect_str_eq(text_printable(arena, "\xc2\x9b"
                                           "1m"),
                     "\\xc2\\x9b1m");
    cr_expect_str_eq(text_printable(arena, "caf\xc3\xa9 \xf0\x9f\x90\x9b"),
                     "caf\xc3\xa9 \xf0\x9f\x90\x9b");
    cr_expect_str_eq(text_printable_lines(arena, "a\r\n\tb\rc"), "a\n\tb\\x0dc");
    cr_expect_str_eq(text_printable_lines(arena, "\r\nb"), "\nb");
    cr_expect_str_eq(text_printable(arena, nullptr), "");
}

Test(text, broken_utf8_is_never_passed_on) {
    Arena *arena = test_arena();
    cr_expect_str_eq(text_printable(arena, "\xe2\x82"), "\\xe2\\x82");
    cr_expect_str_eq(text_printable(arena, "\xe0\x80\x9b"), "\\xe0\\x80\\x9b");
    cr_expect_str_eq(text_printable(arena, "\xed\xa0\x80"), "\\xed\\xa0\\x80");
    json_t *string = text_json("a\xff"
                               "b");
    cr_expect_str_eq(json_string_value(string), "a\xef\xbf\xbd"
                                                "b");
    json_decref(string);
}

Test(text, markup_and_markdown_stay_text) {
    Arena *arena = test_arena();
    cr_expect_str_eq(text_markup(arena, "<a b='\"&]]>"), "&lt;a b=&#39;&quot;&amp;]]&gt;");
    cr_expect_str_eq(text_markdown(arena, "<b>[x](y)|`_\n"), "&lt;b&gt;\\[x\\](y)\\|\\`\\_\\\\x0a");
    cr_expect_str_eq(text_markdown_block(arena, "sh", "a\n````\nb"),
                     "`````sh\na\n````\nb\n`````\n");
}

Test(text, a_shell_reads_a_quoted_word_back) {
    static const char *const words[] = {HOSTILE, "", "two words", "*", "~", "a\\b", "--flag=x,y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *quoted = text_shell_word(test_arena(), words[i]);
        cr_expect_str_eq(shell("", arena_printf(test_arena(), "printf '[%%s]' %s", quoted)).out,
                         arena_printf(test_arena(), "[%s]", words[i]));
    }
}

Test(text, tables_line_up_by_character) {
    Table table = {.arena = test_arena(), .right_aligned = 1 << 1};
    table_row(&table);
    table_cell(&table, "\xc3\xa9");
    table_cell(&table, "1");
    table_cell(&table, "%s", "");
    table_row(&table);
    table_cell(&table, "abc");
    table_cell(&table, "100");
    table_cell(&table, "x");
    Text text = {};
    FILE *stream = text_stream(test_arena(), &text);
    table_print(&table, stream, 1);
    fclose(stream);
    cr_expect_str_eq(text_string(&text), " \xc3\xa9      1\n abc  100  x\n");
}
