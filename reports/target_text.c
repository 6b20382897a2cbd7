// Targets in few words for a headline, and as the options that would name them again.
#include "reports/target_text.h"

#include "reports/text.h"

#include <ctype.h>

static const char link_separator[] = " | ";

// The reference after a translator is how its output is judged, and not under test.
static Strings tested_links(Arena *arena, const char *name) {
    Strings links = text_split(arena, name, link_separator);
    if (links.count > 1 && strcmp(links.items[links.count - 1], "ref") == 0)
        links.count--;
    return links;
}

bool target_is_chain(Arena *arena, const char *name) {
    return tested_links(arena, name).count > 1;
}

// One for each link of the name, or none if the two do not line up.
static Strings link_versions(Arena *arena, const char *name, const char *version) {
    const Strings versions = text_split(arena, version, link_separator);
    return versions.count == text_split(arena, name, link_separator).count ? versions : (Strings){};
}

const char *target_version_text(Arena *arena, const char *name, const char *version) {
    const Strings versions = link_versions(arena, name, version);
    if (versions.count <= tested_links(arena, name).count)
        return version;
    const size_t last = strlen(link_separator) + strlen(versions.items[versions.count - 1]);
    return arena_strndup(arena, version, strlen(version) - last);
}

// The program's own name and its options, without the files that it is given.
static void append_command(Arena *arena, Text *text, const char *command) {
    const Strings words = text_split(arena, command, " ");
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const bool names_output =
            word[0] == '-' && i + 1 < words.count && strcmp(words.items[i + 1], "{out}") == 0;
        if (!names_output && !strchr(word, '{'))
            text_append(arena, text, "%s%s", i ? " " : "",
                        i == 0 && word[0] == '/' ? basename(word) : word);
    }
}

// The first number with a point in it, such as "22.3.6". shdiff's own is of no interest.
static void append_release(Arena *arena, Text *text, const char *version) {
    for (const char *at = version; *at && strcmp(version, SHDIFF_VERSION) != 0; at++) {
        const size_t length = isdigit((uint8_t)*at) ? strspn(at, "0123456789.") : 0;
        if (length > 1 && memchr(at, '.', length - 1)) {
            text_append(arena, text, " %.*s", (int)length, at);
            return;
        }
    }
}

const char *target_short_text(Arena *arena, const char *name, const char *version) {
    const Strings links = tested_links(arena, name), versions = link_versions(arena, name, version);
    Text text = {};
    for (uint32_t i = 0; i < links.count; i++) {
        text_append(arena, &text, "%s", i ? link_separator : "");
        append_command(arena, &text, links.items[i]);
        if (versions.count)
            append_release(arena, &text, versions.items[i]);
    }
    return text_string(&text);
}

static void append_option(Arena *arena, Text *text, const char *name, const char *value) {
    if (value)
        text_append(arena, text, "%s%s %s", text->count ? " " : "", name,
                    text_shell_word(arena, value));
}

const char *target_options_text(Arena *arena, const TargetRecord *target) {
    Text text = {};
    for (uint32_t i = 0; i < target->via.count; i++)
        append_option(arena, &text, "--via", target->via.items[i]);
    if (!target->via.count || strcmp(target->backend, "ref") != 0 || target->env.count ||
        target->label)
        append_option(arena, &text, "-b", target->backend);
    for (uint32_t i = 0; i < target->env.count; i++)
        append_option(arena, &text, "--env", target->env.items[i]);
    append_option(arena, &text, "--label", target->label);
    append_option(arena, &text, "--validator", target->validator);
    const char *const tolerances[] = {[TOLERANCE_HIGHP] = "highp",
                                      [TOLERANCE_EXACT] = "exact",
                                      [TOLERANCE_ULP] =
                                          arena_printf(arena, "%uulp", target->tolerance.ulp)};
    append_option(arena, &text, "--tolerance", tolerances[target->tolerance.kind]);
    if (target->compile_only)
        text_append(arena, &text, " --compile-only");
    return text_string(&text);
}
