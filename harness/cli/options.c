#include "harness/cli/options.h"

#include "core/limits.h"
#include "core/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

// The shared options as typed, before they are worked into an Invocation.
typedef struct {
    Strings backends, via, base, base_backends, env, specialisations, defines, include_folders;
    const char *label, *validator, *passes, *skip_passes, *tolerance;
    const char *inputs, *entry, *groups, *size, *target_env, *db, *output;
    bool compile_only, foreground, json;
    double timeout;
    uint64_t seed, jobs;
} Shared;

#define SHARED(group, name, letter, kind, field, value_name, help)                                 \
    {                                                                                              \
        TAKES_##group, {                                                                           \
            name, letter, OPTION_##kind, offsetof(Shared, field), value_name, help                 \
        }                                                                                          \
    }

static const struct {
    SharedOptions group;
    Option option;
} shared_options[] = {
    SHARED(TARGETS, "backend", 'b', TEXTS, backends, "B",
           "ref, jit[:avx2|:avx512], vulkan[:NAME|:MANIFEST.json] or recorded:FILE; repeatable"),
    SHARED(TARGETS, "env", 0, TEXTS, env, "K=V", "set for the backend named before it"),
    SHARED(TARGETS, "label", 0, TEXT, label, "NAME", "a name for the backend named before it"),
    SHARED(TARGETS, "via", 0, TEXTS, via, "T",
           "spirv-opt, glslang, spirv-cross, or a command with {in} or {glsl}, and {out}; repeat "
           "to chain"),
    SHARED(TARGETS, "passes", 0, TEXT, passes, "L", "the spirv-opt flags that {passes} draws from"),
    SHARED(TARGETS, "skip-passes", 0, TEXT, skip_passes, "L", "flags that {passes} never draws"),
    SHARED(TARGETS, "compile-only", 0, FLAG, compile_only, nullptr,
           "build the pipeline and do not run it"),
    SHARED(TARGETS, "tolerance", 0, TEXT, tolerance, "T", "vulkan (default), highp, exact or Nulp"),
    SHARED(TARGETS, "validator", 0, TEXT, validator, "CMD",
           "a spirv-val to use, not the linked one"),
    SHARED(TARGETS, "timeout", 0, DURATION, timeout, "T", "for each compile and run (default 10s)"),
    SHARED(TARGETS, "foreground", 0, FLAG, foreground, nullptr,
           "run drivers and linked tools in this process, for a debugger"),
    SHARED(BASE, "base", 0, TEXTS, base, "T", "the translator before the change"),
    SHARED(BASE, "base-backend", 0, TEXTS, base_backends, "B", "the backend before the change"),
    SHARED(FILES, "inputs", 0, TEXT, inputs, "F.json",
           "given inputs (default: NAME.json beside it)"),
    SHARED(FILES, "spec", 0, TEXTS, specialisations, "NAME=V", "a specialisation constant's value"),
    SHARED(FILES, "entry", 0, TEXT, entry, "NAME", "one entry point"),
    SHARED(FILES, "groups", 0, TEXT, groups, "X[,Y,Z]", "workgroups to dispatch (default 1)"),
    SHARED(FILES, "size", 0, TEXT, size, "WxH", "pixels to draw"),
    SHARED(FILES, "target-env", 0, TEXT, target_env, "E", "such as vulkan1.2 or spv1.4"),
    SHARED(FILES, "define", 'D', TEXTS, defines, "NAME[=V]", "a macro for GLSL"),
    SHARED(FILES, "include", 'I', TEXTS, include_folders, "DIR", "where #include looks"),
    SHARED(SEED, "seed", 0, NUMBER, seed, "N", "what everything random is drawn from"),
    SHARED(DB, "db", 0, TEXT, db, "FILE", "the database of findings"),
    SHARED(JOBS, "jobs", 'j', COUNT, jobs, "N", "worker processes (default: one a core)"),
    SHARED(OUTPUT, "output", 'o', TEXT, output, "PATH", "where to write"),
    SHARED(JSON, "json", 0, FLAG, json, nullptr, "print one JSON document"),
};

enum { MAX_JOBS = 1024 };

typedef struct {
    Arena *arena;
    const Command *command;
    OptionList options;
    Shared shared;
    void *settings;
    Invocation *invocation;
    TargetSpecs *named_last; // the list whose last backend --env and --label are for
    TargetSpec unnamed;      // what they say before any backend is named
    Error *error;
} Reader;

OptionList options_of(Arena *arena, const Command *command) {
    OptionList list = {};
    for (const Option *option = command->options; option && option->name; option++)
        LIST_PUSH(arena, &list, option);
    for (size_t i = 0; i < COUNT_OF(shared_options); i++)
        if (command->shared & shared_options[i].group)
            LIST_PUSH(arena, &list, &shared_options[i].option);
    return list;
}

static bool is_shared(const Option *option) {
    for (size_t i = 0; i < COUNT_OF(shared_options); i++)
        if (option == &shared_options[i].option)
            return true;
    return false;
}

// Leaves `*text` after the digits.
static bool read_number(const char **text, uint64_t *number) {
    char *end = nullptr;
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool read_duration(const char *text, double *seconds) {
    static const struct {
        const char *unit;
        double seconds;
    } units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                 {"min", 60}, {"h", 3600},  {"d", 86400}};
    char *unit = nullptr;
    const double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].unit) == 0 && number > 0 && number < 1e9) {
            *seconds = number * units[i].seconds;
            return true;
        }
    return false;
}

static bool store_value(Reader *reader, const Option *option, const char *value) {
    void *const field =
        (char *)(is_shared(option) ? (void *)&reader->shared : reader->settings) + option->offset;
    const char *rest = value;
    switch (option->kind) {
    case OPTION_FLAG: *(bool *)field = true; break;
    case OPTION_TEXT: *(const char **)field = value; break;
    case OPTION_TEXTS: LIST_PUSH(reader->arena, (Strings *)field, value); break;
    case OPTION_NUMBER:
    case OPTION_COUNT:
        if (!read_number(&rest, field) || *rest ||
            (option->kind == OPTION_COUNT && *(uint64_t *)field == 0))
            return fail(reader->error, ERROR_INPUT, "--%s takes a whole number%s, not '%s'",
                        option->name, option->kind == OPTION_COUNT ? " above 0" : "", value);
        break;
    case OPTION_DURATION:
        if (!read_duration(value, field))
            return fail(reader->error, ERROR_INPUT,
                        "--%s takes a time such as 500ms, 30s, 10m or 8h, not '%s'", option->name,
                        value);
        break;
    }
    return true;
}

// The options whose meaning depends on their order, or on having been given at all.
static bool note_shared(Reader *reader, const Option *option, const char *value) {
    Invocation *const invocation = reader->invocation;
    TargetSpecs *const last = reader->named_last;
    TargetSpec *const backend = last ? &last->items[last->count - 1] : &reader->unnamed;
    switch (option->offset) {
    case offsetof(Shared, backends):
    case offsetof(Shared, base_backends):
        reader->named_last = option->letter ? &invocation->targets : &invocation->base_targets;
        LIST_PUSH(reader->arena, reader->named_last, (TargetSpec){.backend = value});
        break;
    case offsetof(Shared, env):
        if (value[0] == '=' || !strchr(value, '='))
            return fail(reader->error, ERROR_INPUT, "--env takes NAME=VALUE, not '%s'", value);
        LIST_PUSH(reader->arena, &backend->env, value);
        break;
    case offsetof(Shared, label): backend->label = value; break;
    case offsetof(Shared, seed): invocation->seed_given = true; break;
    case offsetof(Shared, jobs):
        if (reader->shared.jobs > MAX_JOBS)
            return fail(reader->error, ERROR_INPUT, "-j takes a number from 1 to %d", MAX_JOBS);
        break;
    default: break;
    }
    return true;
}

// `typed` is without its dashes and its value.
static const Option *find_option(const Reader *reader, const char *typed, bool is_long) {
    Strings names = {};
    for (uint32_t i = 0; i < reader->options.count; i++) {
        const Option *const option = reader->options.items[i];
        if (is_long ? strcmp(typed, option->name) == 0 : typed[0] == option->letter)
            return option;
        LIST_PUSH(reader->arena, &names, arena_printf(reader->arena, "--%s", option->name));
    }
    const char *const shown = arena_printf(reader->arena, is_long ? "--%s" : "-%s", typed);
    const char *const hint = strlen(typed) > 1 ? suggestion(reader->arena, shown, &names) : "";
    error_set(reader->error, ERROR_INPUT, "there is no option %s%s", shown,
              hint[0] ? hint : "; see --help");
    return nullptr;
}

// Takes --name VALUE, --name=VALUE, -x VALUE and -xVALUE. Names are never abbreviated, so that a
// new option cannot change what a script means.
static bool read_option(Reader *reader, char *const *arguments, int count, int *at) {
    const char *const argument = arguments[*at];
    const bool is_long = argument[1] == '-';
    const char *const name = argument + 1 + is_long;
    const size_t length = is_long ? strcspn(name, "=") : strlen(name);
    const Option *const option =
        find_option(reader, arena_strndup(reader->arena, name, length), is_long);
    if (!option)
        return false;
    const char *value =
        is_long ? (name[length] ? name + length + 1 : nullptr) : (name[1] ? name + 1 : nullptr);
    if (option->kind == OPTION_FLAG)
        return value ? fail(reader->error, ERROR_INPUT, "--%s takes no value", option->name)
                     : store_value(reader, option, "");
    if (!value && *at + 1 == count)
        return fail(reader->error, ERROR_INPUT, "--%s needs a value: %s", option->name,
                    option->value_name);
    value = value ? value : arguments[++*at];
    return store_value(reader, option, value) &&
           (!is_shared(option) || note_shared(reader, option, value));
}

static bool read_tolerance(const Reader *reader, Tolerance *tolerance) {
    static const char *names[] = {"vulkan", "highp", "exact"};
    const char *const text = reader->shared.tolerance ? reader->shared.tolerance : names[0];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(text, names[i]) == 0) {
            *tolerance = (Tolerance){(ToleranceKind)i, 0};
            return true;
        }
    const char *rest = text;
    uint64_t ulp = 0;
    if (!read_number(&rest, &ulp) || strcmp(rest, "ulp") != 0 || ulp > UINT32_MAX)
        return fail(reader->error, ERROR_INPUT,
                    "--tolerance takes vulkan, highp, exact or such as 4ulp, not '%s'%s", text,
                    suggestion(reader->arena, text, &(Strings){names, COUNT_OF(names), 0}));
    *tolerance = (Tolerance){TOLERANCE_ULP, (uint32_t)ulp};
    return true;
}

// Those left out are 1.
static bool read_extent(const char *text, char separator, uint32_t *extent, uint32_t least,
                        uint32_t most) {
    uint32_t count = 0;
    for (uint64_t number = 0; text && count < most; text++) {
        if (!read_number(&text, &number) || number < 1 || number > LIMIT_LANES)
            return false;
        extent[count++] = (uint32_t)number;
        if (*text != separator)
            break;
    }
    for (uint32_t axis = count; text && axis < most; axis++)
        extent[axis] = 1;
    return !text || (*text == '\0' && text[-1] != separator && count >= least);
}

static bool settle_files(const Reader *reader) {
    const Shared *const shared = &reader->shared;
    TriageOptions *const triage = &reader->invocation->triage;
    *triage = (TriageOptions){.load = {.entry = shared->entry,
                                       .target_env = shared->target_env,
                                       .validator = shared->validator,
                                       .defines = shared->defines,
                                       .include_folders = shared->include_folders},
                              .inputs = shared->inputs,
                              .specialisations = shared->specialisations,
                              .draw.seed = shared->seed};
    if (!read_extent(shared->groups, ',', triage->draw.groups, 1, 3))
        return fail(reader->error, ERROR_INPUT,
                    "--groups takes X or X,Y,Z, each from 1 to %d, not '%s'", LIMIT_LANES,
                    shared->groups);
    if (!read_extent(shared->size, 'x', triage->draw.size, 2, 2))
        return fail(reader->error, ERROR_INPUT, "--size takes such as 8x8, not '%s'", shared->size);
    return true;
}

static void settle_target(const Reader *reader, Tolerance tolerance, Strings via,
                          TargetSpec *spec) {
    const Shared *const shared = &reader->shared;
    spec->via = via;
    spec->validator = shared->validator;
    spec->passes = shared->passes;
    spec->skip_passes = shared->skip_passes;
    spec->compile_only = shared->compile_only;
    spec->timeout = shared->timeout > 0 ? shared->timeout : DEFAULT_TIMEOUT_SECONDS;
    spec->tolerance = tolerance;
}

static bool settle_targets(Reader *reader) {
    const Shared *const shared = &reader->shared;
    TargetSpecs *const targets = &reader->invocation->targets;
    TargetSpecs *const bases = &reader->invocation->base_targets;
    Tolerance tolerance;
    if (!read_tolerance(reader, &tolerance))
        return false;
    if (targets->count > 0 && (reader->unnamed.env.count || reader->unnamed.label))
        return fail(reader->error, ERROR_INPUT,
                    "--env and --label go after the -b that they are for");
    if (targets->count == 0) {
        reader->unnamed.backend = shared->via.count ? "ref" : "jit";
        LIST_PUSH(reader->arena, targets, reader->unnamed);
    }
    if (bases->count > 0 && bases->count != targets->count)
        return fail(reader->error, ERROR_INPUT, "give one --base-backend for each -b, or none");
    for (uint32_t i = 0; i < targets->count; i++) {
        if (shared->base.count && bases->count == i)
            LIST_PUSH(
                reader->arena, bases,
                (TargetSpec){.backend = targets->items[i].backend, .env = targets->items[i].env});
        settle_target(reader, tolerance, shared->via, &targets->items[i]);
        if (i < bases->count)
            settle_target(reader, tolerance, shared->base.count ? shared->base : shared->via,
                          &bases->items[i]);
    }
    return true;
}

static uint32_t count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static bool settle(Reader *reader) {
    const Shared *const shared = &reader->shared;
    const Command *const command = reader->command;
    Invocation *const invocation = reader->invocation;
    if (invocation->operands.count < command->min_operands ||
        invocation->operands.count > command->max_operands)
        return fail(reader->error, ERROR_INPUT, "too %s arguments; usage: shdiff %s %s",
                    invocation->operands.count < command->min_operands ? "few" : "many",
                    command->name, command->usage);
    invocation->targets_given = shared->backends.count || shared->via.count;
    invocation->isolation = shared->foreground ? ISOLATE_NOTHING : ISOLATE_ALL;
    invocation->seed = shared->seed;
    invocation->db_given = shared->db != nullptr;
    invocation->db = shared->db ? shared->db : "shdiff.db";
    invocation->json = shared->json;
    invocation->output = shared->output;
    invocation->jobs = shared->jobs ? (uint32_t)shared->jobs : count_cores();
    return settle_files(reader) && settle_targets(reader);
}

bool options_parse(Arena *arena, const Command *command, int count, char *const *arguments,
                   Invocation *invocation, bool *wants_help, Error *error) {
    Reader reader = {.arena = arena,
                     .command = command,
                     .options = options_of(arena, command),
                     .settings = arena_alloc(arena, command->settings_size),
                     .invocation = invocation,
                     .error = error};
    *invocation = (Invocation){.arena = arena, .settings = reader.settings};
    for (int at = 1; at < count; at++)
        LIST_PUSH(arena, &invocation->arguments, arguments[at]);
    bool options_ended = false;
    for (int at = 1; at < count; at++) {
        const char *const argument = arguments[at];
        if (options_ended || argument[0] != '-' || argument[1] == '\0')
            LIST_PUSH(arena, &invocation->operands, argument);
        else if (strcmp(argument, "--") == 0)
            options_ended = true;
        else if ((*wants_help = strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0))
            return true;
        else if (!read_option(&reader, arguments, count, &at))
            return false;
    }
    return settle(&reader);
}
