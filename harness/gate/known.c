// Reads and rewrites the file of known failures.
#include "harness/gate/known.h"

#include "core/text_file.h"
#include "reports/text.h"

#include <ctype.h>
#include <stdlib.h>

static const char blanks[] = " \t\r";

static const char *trimmed(Arena *arena, const char *text) {
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length && strchr(blanks, text[length - 1]))
        length--;
    return arena_strndup(arena, text, length);
}

const char *known_name(Arena *arena, const char *name) {
    return trimmed(arena, text_printable(arena, name));
}

static int compare_names(const void *first, const void *second) {
    return strcmp(((const KnownCase *)first)->name, ((const KnownCase *)second)->name);
}

static bool parse_line(Arena *arena, const char *line, Known *known) {
    if (line[0] == '\0' || line[0] == '#')
        return true;
    if (line[0] == 'v' && isdigit((unsigned char)line[1])) {
        LIST_PUSH(arena, &known->signatures, line);
        return true;
    }
    const size_t length = strcspn(line, blanks);
    KnownCase entry = {.name = trimmed(arena, line + length), .line = known->lines.count};
    if (!verdict_from_name(arena_strndup(arena, line, length), &entry.kind) ||
        !verdict_is_finding(entry.kind) || entry.name[0] == '\0')
        return false;
    LIST_PUSH(arena, &known->cases, entry);
    return true;
}

bool known_parse(Arena *arena, const char *path, Bytes text, Known *known, Error *error) {
    *known = (Known){};
    char *decoded;
    if (!text_decode(arena, text, &decoded, error))
        return error_prefix(error, "%s", path);
    const Strings lines = text_split_lines(arena, decoded);
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *line = trimmed(arena, lines.items[i]);
        if (!parse_line(arena, line, known))
            return fail(error, ERROR_INPUT,
                        "%s:%u: expected a failing verdict and a case, such as 'mismatch seed 17', "
                        "or a signature; not '%.200s'",
                        path, i + 1, line);
        LIST_PUSH(arena, &known->lines, line);
    }
    if (known->cases.count)
        qsort(known->cases.items, known->cases.count, sizeof(KnownCase), compare_names);
    for (uint32_t i = 1; i < known->cases.count; i++) {
        const KnownCase *a = &known->cases.items[i - 1], *b = a + 1;
        if (compare_names(a, b) == 0)
            return fail(error, ERROR_INPUT, "%s: lines %u and %u are both for '%.200s'", path,
                        MIN(a->line, b->line) + 1, MAX(a->line, b->line) + 1, a->name);
    }
    return true;
}

const KnownCase *known_find(const Known *known, const char *name) {
    return known->cases.count ? bsearch(&(KnownCase){.name = name}, known->cases.items,
                                        known->cases.count, sizeof(KnownCase), compare_names)
                              : nullptr;
}

const char *known_updated(Arena *arena, const Known *known, const KnownUpdate *updates,
                          uint32_t count) {
    Strings lines = {};
    for (uint32_t i = 0; i < known->lines.count; i++)
        LIST_PUSH(arena, &lines, known->lines.items[i]);
    if (!lines.count)
        LIST_PUSH(arena, &lines, "# Known failures, for `shdiff gate --known`.");
    for (const KnownUpdate *update = updates; update < updates + count; update++) {
        const char *line =
            verdict_is_finding(update->kind)
                ? arena_printf(arena, "%-8s %s", verdict_name(update->kind), update->name)
                : nullptr;
        const KnownCase *listed = known_find(known, update->name);
        if (listed)
            lines.items[listed->line] = line;
        else
            LIST_PUSH(arena, &lines, line);
    }
    Text text = {};
    for (uint32_t i = 0; i < lines.count; i++)
        if (lines.items[i])
            text_append(arena, &text, "%s\n", lines.items[i]);
    return text_string(&text);
}
