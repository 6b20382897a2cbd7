#include "reducers/glsl_text.h"

#include "core/limits.h"

#include <ctype.h>

// The end of the comment or directive at a place, or that place itself.
static uint32_t skip_aside(const char *text, uint32_t at) {
    if (text[at] == '/' && text[at + 1] == '*') {
        const char *const end = strstr(text + at + 2, "*/");
        return end ? (uint32_t)(end - text) + 2 : (uint32_t)strlen(text);
    }
    if (text[at] != '#' && (text[at] != '/' || text[at + 1] != '/'))
        return at;
    while (text[at] && (text[at] != '\n' || text[at - 1] == '\\'))
        at++;
    return at;
}

static uint32_t skip_blanks(const char *text, uint32_t at) {
    while (isspace((unsigned char)text[at]))
        at++;
    return at;
}

// A struct or block goes on to its semicolon, an `if` to its `else` and a `do` to its `while`.
static bool goes_on_after_braces(const char *text, uint32_t start, uint32_t opening, uint32_t at) {
    while (opening > start && isspace((unsigned char)text[opening - 1]))
        opening--;
    const bool is_code = opening == start || text[opening - 1] == ')' ||
                         (opening >= start + 4 && strncmp(text + opening - 4, "else", 4) == 0);
    return !is_code || strncmp(text + skip_blanks(text, at), "else", 4) == 0;
}

// Adds a site for each item up to a closing brace. Returns that place.
static uint32_t find_items(Arena *arena, Sites *sites, const char *text, uint32_t at,
                           uint32_t depth) {
    while (text[skip_blanks(text, at)] && text[skip_blanks(text, at)] != '}') {
        const uint32_t site = sites->count;
        LIST_PUSH(arena, sites, (Site){at, 0});
        const uint32_t start = at = skip_blanks(text, at);
        bool ended = skip_aside(text, at) != at;
        at = skip_aside(text, at);
        for (uint32_t parentheses = 0; !ended && text[at] && text[at] != '}';) {
            const uint32_t here = at;
            at = MAX(skip_aside(text, here), here + 1);
            parentheses += (uint32_t)(text[here] == '(') - (uint32_t)(text[here] == ')');
            ended = text[here] == ';' && parentheses == 0;
            if (text[here] == '{' && depth < LIMIT_CONTROL_DEPTH) {
                at = find_items(arena, sites, text, at, depth + 1);
                at += text[at] == '}';
                ended = !goes_on_after_braces(text, start, here, at);
            }
        }
        sites->items[site].detail = at;
        if (strncmp(text + start, "#version", 8) == 0)
            sites->count--;
    }
    return skip_blanks(text, at);
}

Sites glsl_statements(Arena *arena, const char *text) {
    Sites sites = {};
    find_items(arena, &sites, text, 0, 0);
    return sites;
}

// Where the expression around a place starts, going by -1, or ends, going by 1.
static uint32_t edge_of_expression(const char *text, uint32_t at, int step) {
    const char *const opening = step > 0 ? "([" : ")]";
    const char *const closing = step > 0 ? ")]" : "([";
    for (uint32_t depth = 0; at > 0 && text[at]; at += (uint32_t)step) {
        const bool assigns =
            text[at] == '=' && text[at + 1] == ' ' && !strchr("<>=!", text[at - 1]);
        if (strchr(";{}", text[at]) ||
            (depth == 0 && (strchr(closing, text[at]) || text[at] == ',' || assigns)))
            break;
        depth += (uint32_t)(strchr(opening, text[at]) != nullptr);
        depth -= (uint32_t)(strchr(closing, text[at]) != nullptr);
    }
    return step > 0 ? at : skip_blanks(text, at + 1);
}

static void add_operands(Arena *arena, Sites *sites, const char *text, uint32_t start,
                         uint32_t end) {
    LIST_PUSH(arena, sites,
              (Site){edge_of_expression(text, start - 1, -1), skip_blanks(text, end)});
    LIST_PUSH(arena, sites,
              (Site){start - (text[start - 1] == ' '), edge_of_expression(text, end, 1)});
}

static bool is_name_part(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// Where the head of an if or a loop ends, if one starts here; or 0.
static uint32_t end_of_head(const char *text, uint32_t start, uint32_t end) {
    static const char *const keywords[] = {"if", "for", "while"};
    bool is_head = false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        is_head |=
            end - start == strlen(keywords[i]) && !memcmp(text + start, keywords[i], end - start);
    for (uint32_t depth = 0; is_head && text[end]; end++) {
        depth += (uint32_t)(text[end] == '(') - (uint32_t)(text[end] == ')');
        if (text[end] == ')' && depth == 0)
            return end + 1;
    }
    return 0;
}

Sites glsl_fragments(Arena *arena, const char *text) {
    static const char operator_parts[] = "+-*/%<>=!&|^?:";
    Sites sites = {};
    for (uint32_t at = 0, end = 0; text[at]; at = end) {
        end = skip_aside(text, at);
        if (end != at)
            continue;
        end = at + MAX((uint32_t)strspn(text + at, operator_parts), 1);
        while (is_name_part(text[at]) && is_name_part(text[end]))
            end++;
        const uint32_t head = end_of_head(text, at, end);
        if (at > 0 && (text[at] == ',' || (strchr(operator_parts, text[at]) && text[end] == ' ')))
            add_operands(arena, &sites, text, at, end);
        else if (is_name_part(text[at]) && (text[end] == '(' || text[end] == ' '))
            LIST_PUSH(arena, &sites, (Site){at, skip_blanks(text, head ? head : end)});
    }
    return sites;
}

const char *glsl_without(Arena *arena, const char *text, const Site *sites, uint32_t count) {
    Text kept = {};
    uint32_t at = 0;
    for (const Site *site = sites; site < sites + count; site++) {
        if (site->at < at || site->detail > sites[count - 1].detail)
            continue;
        text_append(arena, &kept, "%.*s", (int)(site->at - at), text + at);
        at = MAX(site->at, site->detail);
    }
    text_append(arena, &kept, "%s", text + at);
    return text_string(&kept);
}

// One sweep from the end, in runs of `length` sites.
static void sweep_text(Arena *arena, const char **text, Sites (*find)(Arena *, const char *),
                       uint32_t length, const TextJudge *judge) {
    Arena *const scratch = arena_create();
    for (uint32_t end = NONE; end > 0 && judge->proceed(judge->context);) {
        arena_reset(scratch);
        const Sites sites = find(scratch, *text);
        end = MIN(end, sites.count);
        const uint32_t run = MIN(length, end);
        end -= run;
        const char *const shorter = glsl_without(scratch, *text, sites.items + end, run);
        if (strlen(shorter) < strlen(*text) && judge->fails(judge->context, shorter))
            *text = arena_strdup(arena, shorter);
    }
    arena_destroy(scratch);
}

const char *reduce_text(Arena *arena, const char *glsl, const TextJudge *judge) {
    for (uint32_t length = glsl_statements(arena, glsl).count / 2; length > 1; length /= 2)
        sweep_text(arena, &glsl, glsl_statements, length, judge);
    for (const char *before = nullptr; before != glsl;) {
        before = glsl;
        sweep_text(arena, &glsl, glsl_statements, 1, judge);
        if (before == glsl)
            sweep_text(arena, &glsl, glsl_fragments, 1, judge);
    }
    return glsl;
}
