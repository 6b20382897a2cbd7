#include "harness/cli/help.h"

#include "core/glslang.h"
#include "core/process.h"
#include "core/spirv_tools.h"
#include "harness/cli/options.h"
#include "reports/text.h"

#include <jansson.h>
#include <sqlite3.h>

#define X(name) extern const Command command_##name; // NOLINT(readability-redundant-declaration)
#include "commands.def"

const Command *const commands[] = {
#define X(name) &command_##name,
#include "commands.def"
    nullptr};

static const char purpose[] = "find results that a shader compiler must not give";

static const char exit_codes[] =
    "0  nothing wrong\n"
    "1  a finding: mismatch, weakened, invalid, rejected, crash or timeout\n"
    "2  could not run: usage, bad input, a missing tool, or unsupported\n"
    "3  ran, but could check nothing: inconclusive or undefined\n";

static void print_indented(Arena *arena, FILE *out, const char *title, const char *text) {
    const Strings lines = text_split_lines(arena, text ? text : "");
    if (lines.count > 0)
        fprintf(out, "\n%s:\n", title);
    for (uint32_t i = 0; i < lines.count; i++)
        fprintf(out, "  %s\n", lines.items[i] + strspn(lines.items[i], " "));
}

static const char *option_form(Arena *arena, const Option *option) {
    return arena_printf(
        arena, "%s--%s%s%s", option->letter ? arena_printf(arena, "-%c, ", option->letter) : "",
        option->name, option->value_name ? " " : "", option->value_name ? option->value_name : "");
}

static const char *command_form(Arena *arena, const Command *command) {
    if (command == &command_triage)
        return arena_printf(arena, "shdiff %s", command->usage);
    return arena_printf(arena, "shdiff %s %s", command->name, command->usage);
}

static void print_options(Arena *arena, FILE *out, const Command *command) {
    const OptionList options = options_of(arena, command);
    Table table = {.arena = arena};
    for (uint32_t i = 0; i < options.count; i++) {
        table_row(&table);
        table_cell(&table, "%s", option_form(arena, options.items[i]));
        table_cell(&table, "%s", options.items[i]->help);
    }
    if (options.count > 0)
        fputs("\nOptions:\n", out);
    table_print(&table, out, 2);
}

void help_print_command(Arena *arena, FILE *out, const Command *command) {
    fprintf(out, "Usage: %s\n\n%s\n", command_form(arena, command), command->summary);
    print_options(arena, out, command);
    print_indented(arena, out, "Examples", command->examples);
}

void help_print_overview(Arena *arena, FILE *out) {
    fprintf(out, "shdiff: %s\n\nUsage: %s\n       shdiff COMMAND [--help] ...\n\nCommands:\n",
            purpose, command_form(arena, &command_triage));
    Table table = {.arena = arena};
    for (const Command *const *command = commands; *command; command++) {
        table_row(&table);
        table_cell(&table, "%s", (*command)->name);
        table_cell(&table, "%s", (*command)->summary);
    }
    table_print(&table, out, 2);
    print_options(arena, out, &command_triage);
    print_indented(arena, out, "Examples", command_triage.examples);
    print_indented(arena, out, "Exit codes", exit_codes);
}

void help_print_version(FILE *out) {
    fprintf(out, "shdiff %s\n  SPIRV-Tools %s\n  glslang %s\n  SQLite %s\n  Jansson %s\n",
            SHDIFF_VERSION, spirv_tools_version(), glsl_compiler_version(), sqlite3_libversion(),
            jansson_version_str());
}

static const char *roff(Arena *arena, const char *text) {
    return text_replace(arena,
                        text_replace(arena, text_replace(arena, text, "\\", "\\e"), "-", "\\-"),
                        "'", "\\(aq");
}

static void print_roff_block(Arena *arena, FILE *out, const char *text) {
    const Strings lines = text_split_lines(arena, text ? text : "");
    fputs(".PP\n.EX\n", out);
    for (uint32_t i = 0; i < lines.count; i++)
        fprintf(out, "\\&%s\n", roff(arena, lines.items[i]));
    fputs(".EE\n", out);
}

static void print_roff_command(Arena *arena, FILE *out, const Command *command) {
    fprintf(out, ".SS \"%s\"\n%s\n", roff(arena, command_form(arena, command)),
            roff(arena, command->summary));
    const OptionList options = options_of(arena, command);
    for (uint32_t i = 0; i < options.count; i++)
        fprintf(out, ".TP\n.B %s\n\\&%s\n", roff(arena, option_form(arena, options.items[i])),
                roff(arena, options.items[i]->help));
    print_roff_block(arena, out, command->examples);
}

void help_print_manual(Arena *arena, FILE *out) {
    fprintf(out, ".TH SHDIFF 1 \"\" \"shdiff %s\"\n.SH NAME\nshdiff \\- %s\n.SH COMMANDS\n",
            SHDIFF_VERSION, purpose);
    print_roff_command(arena, out, &command_triage);
    for (const Command *const *command = commands; *command; command++)
        if (*command != &command_triage)
            print_roff_command(arena, out, *command);
    fputs(".SH EXIT STATUS\n", out);
    print_roff_block(arena, out, exit_codes);
}

static const char *option_names(Arena *arena, const Command *command) {
    const OptionList options = options_of(arena, command);
    Text names = {};
    for (uint32_t i = 0; i < options.count; i++)
        text_append(arena, &names, "--%s ", options.items[i]->name);
    return text_string(&names);
}

void help_print_completion(Arena *arena, FILE *out) {
    Text names = {};
    fputs("_shdiff() {\n  local word=${COMP_WORDS[COMP_CWORD]} words\n  case ${COMP_WORDS[1]} in\n",
          out);
    for (const Command *const *command = commands; *command; command++) {
        text_append(arena, &names, "%s ", (*command)->name);
        fprintf(out, "    %s) words='%s--help' ;;\n", (*command)->name,
                option_names(arena, *command));
    }
    fprintf(out,
            "    *) words='%s--help --version' ;;\n"
            "  esac\n"
            "  if [[ $3 == -b || $3 == --backend || $3 == --base-backend ]]; then\n"
            "    words='ref jit vulkan'\n"
            "  elif [[ $word != -* ]]; then\n"
            "    [[ $COMP_CWORD == 1 ]] && words='%s' || words=\n"
            "  fi\n"
            "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
            "}\n"
            "complete -o default -F _shdiff shdiff\n",
            option_names(arena, &command_triage), text_string(&names));
}
