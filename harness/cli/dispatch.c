// Finds the command, reads its options and runs it.
#include "harness/cli/dispatch.h"

#include "core/suggest.h"
#include "harness/cli/help.h"
#include "harness/cli/options.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <errno.h>

static const Command *find_command(const char *name) {
    for (const Command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return nullptr;
}

// A word with no dot or slash that names nothing on disk is more likely a mistyped command.
static bool may_be_file(Arena *arena, const char *word, Error *error) {
    if (word[0] == '-' || strpbrk(word, "./") || file_exists(word) || folder_exists(word))
        return true;
    Strings names = {};
    for (const Command *const *command = commands; *command; command++)
        LIST_PUSH(arena, &names, (*command)->name);
    const char *const hint = suggestion(arena, word, &names);
    return fail(error, ERROR_INPUT, "there is no command or file '%s'%s", word,
                hint[0] ? hint : "; see --help");
}

static bool describe_self(Arena *arena, const char *word) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        help_print_overview(arena, stdout);
    else if (strcmp(word, "--version") == 0)
        help_print_version(stdout);
    else if (strcmp(word, "--manual") == 0)
        help_print_manual(arena, stdout);
    else if (strcmp(word, "--completion") == 0)
        help_print_completion(arena, stdout);
    else
        return false;
    return true;
}

static bool has_argument(int count, char *const *arguments, const char *wanted) {
    for (int i = 1; i < count; i++)
        if (strcmp(arguments[i], wanted) == 0)
            return true;
    return false;
}

int refuse_in_json(bool wanted, const Error *error) {
    if (wanted)
        json_print(stdout, json_pack("{ss so}", "verdict", verdict_name(VERDICT_UNSUPPORTED),
                                     "message", text_json(error->message)));
    return EXIT_CANNOT_RUN;
}

static int run(Arena *arena, int count, char *const *arguments, Error *error) {
    if (count < 2) {
        help_print_overview(arena, stderr);
        return EXIT_CANNOT_RUN;
    }
    if (count > 2 && strcmp(arguments[1], "help") == 0 && find_command(arguments[2])) {
        help_print_command(arena, stdout, find_command(arguments[2]));
        return EXIT_AGREE;
    }
    if (describe_self(arena, arguments[1]))
        return EXIT_AGREE;
    const Command *const named = find_command(arguments[1]);
    const Command *const command = named ? named : &command_triage;
    const int skipped = named != nullptr;
    Invocation invocation;
    bool wants_help = false;
    if ((!named && !may_be_file(arena, arguments[1], error)) ||
        !options_parse(arena, command, count - skipped, arguments + skipped, &invocation,
                       &wants_help, error))
        return refuse_in_json(has_argument(count, arguments, "--json"), error);
    if (!wants_help)
        return command->run(&invocation, error);
    help_print_command(arena, stdout, command);
    return EXIT_AGREE;
}

int shdiff_main(int count, char **arguments) {
    Arena *const arena = arena_create();
    Error error = {};
    int code = run(arena, count, arguments, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && error.kind == ERROR_NONE)
        error_set(&error, ERROR_INPUT, "cannot write the output: %s", strerror(errno));
    if (error.kind != ERROR_NONE) {
        fprintf(stderr, "shdiff: %s\n", text_printable_lines(arena, error.message));
        // `git bisect run` takes every code but 125 as an answer.
        code = has_argument(count, arguments, "--bisect") ? EXIT_BISECT_SKIP : EXIT_CANNOT_RUN;
    }
    arena_destroy(arena);
    return code;
}
