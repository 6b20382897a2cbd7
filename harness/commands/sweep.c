// shdiff sweep: the worst error of each built-in on a backend, against what Vulkan allows.
#include "harness/sweep/sweep.h"
#include "core/suggest.h"
#include "harness/cli/command.h"
#include "reports/store/store.h"
#include "reports/verdict_report.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SAMPLES = 1 << 16 };

typedef struct {
    Strings types;
    uint64_t samples;
    bool exhaustive;
} Settings;

static bool choose_types(const Strings *names, bool chosen[SCALAR_COUNT], Error *error) {
    for (Scalar type = SCALAR_F16; type <= SCALAR_F64; type++)
        chosen[type] = names->count == 0;
    for (uint32_t i = 0; i < names->count; i++) {
        Scalar type = SCALAR_F16;
        while (type <= SCALAR_F64 && strcmp(scalar_name(type), names->items[i]) != 0)
            type++;
        if (type > SCALAR_F64)
            return fail(error, ERROR_INPUT, "--type is f16, f32 or f64, not '%s'", names->items[i]);
        chosen[type] = true;
    }
    return true;
}

static bool add_builtin(Arena *arena, Op op, const bool types[SCALAR_COUNT], Builtins *builtins) {
    const uint32_t before = builtins->count;
    Builtin builtin;
    for (Scalar type = SCALAR_F16; type <= SCALAR_F64; type++)
        if (types[type] && builtin_describe(op, type, &builtin))
            LIST_PUSH(arena, builtins, builtin);
    return builtins->count > before;
}

static bool refuse_name(Arena *arena, const char *name, Error *error) {
    Strings known = {};
    Builtin builtin;
    for (Op op = 0; op < OP_COUNT; op++)
        if (builtin_describe(op, SCALAR_F32, &builtin))
            LIST_PUSH(arena, &known,
                      *operations[op].glsl >= 'a' ? operations[op].glsl : operations[op].name);
    return fail(error, ERROR_INPUT, "'%s' is no float built-in%s", name,
                suggestion(arena, name, &known));
}

static bool choose_builtins(const Invocation *invocation, Builtins *builtins, Error *error) {
    const Settings *settings = invocation->settings;
    bool types[SCALAR_COUNT] = {};
    if (!choose_types(&settings->types, types, error))
        return false;
    for (Op op = 0; invocation->operands.count == 0 && op < OP_COUNT; op++)
        add_builtin(invocation->arena, op, types, builtins);
    for (uint32_t i = 0; i < invocation->operands.count; i++) {
        const char *name = invocation->operands.items[i];
        const Op op = builtin_named(name);
        if (op == OP_UNKNOWN)
            return refuse_name(invocation->arena, name, error);
        if (!add_builtin(invocation->arena, op, types, builtins))
            return fail(error, ERROR_UNSUPPORTED, "SPIR-V does not define %s on %s",
                        operations[op].name, settings->types.items[0]);
    }
    return true;
}

static void show_progress(const Builtin *builtin, double share) {
    fputs("\r\033[K", stderr);
    if (share < 1)
        fprintf(stderr, "%s %s  %.1f%%", operations[builtin->op].name, scalar_name(builtin->type),
                100 * share);
}

static bool sweep_targets(const Invocation *invocation, const Builtins *builtins,
                          SweepResults *results, Error *error) {
    const Settings *settings = invocation->settings;
    const SweepOptions options = {.samples =
                                      settings->samples ? settings->samples : DEFAULT_SAMPLES,
                                  .seed = invocation->seed,
                                  .exhaustive = settings->exhaustive,
                                  .jobs = invocation->jobs,
                                  .progress = isatty(STDERR_FILENO) ? show_progress : nullptr};
    if (options.samples > UINT32_MAX)
        return fail(error, ERROR_INPUT, "--samples is at most %u", UINT32_MAX);
    for (uint32_t i = 0; i < invocation->targets.count; i++)
        if (!sweep_target(invocation->arena, &invocation->targets.items[i], builtins, &options,
                          results, error))
            return false;
    return true;
}

static bool save(Arena *arena, Store *store, const SweepResults *results, Error *error) {
    SweepRecord *records = NEW_ARRAY(arena, SweepRecord, results->count);
    for (uint32_t i = 0; i < results->count; i++) {
        const SweepResult *result = &results->items[i];
        json_t *document = sweep_json(arena, result, true);
        char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(9));
        records[i] = (SweepRecord){.target = result->target,
                                   .version = result->version,
                                   .builtin = result->builtin,
                                   .type = scalar_name(result->type),
                                   .result = arena_strdup(arena, text)};
        free(text);
        json_decref(document);
    }
    return store_add_sweeps(store, records, results->count, error);
}

// A type that a device lacks does not spoil the sweep of the others.
static VerdictKind overall_verdict(const SweepResults *results) {
    VerdictKind overall = VERDICT_UNSUPPORTED;
    for (uint32_t i = 0; i < results->count; i++) {
        const VerdictKind kind = results->items[i].verdict;
        if (kind != VERDICT_UNSUPPORTED)
            overall = overall == VERDICT_UNSUPPORTED ? kind : verdict_worse(overall, kind);
    }
    return overall;
}

static void print_json(Arena *arena, const SweepResults *results) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < results->count; i++)
        json_array_append_new(list, sweep_json(arena, &results->items[i], false));
    json_print(stdout, json_pack("{ss so}", "verdict", verdict_name(overall_verdict(results)),
                                 "results", list));
}

static int run(const Invocation *invocation, Error *error) {
    Builtins builtins = {};
    Store *store = nullptr;
    if (!choose_builtins(invocation, &builtins, error) ||
        (invocation->db_given && !(store = store_open(invocation->db, STORE_CREATE, error))))
        return EXIT_CANNOT_RUN;
    SweepResults results = {};
    bool done = sweep_targets(invocation, &builtins, &results, error);
    if (done && invocation->json)
        print_json(invocation->arena, &results);
    else if (done)
        sweep_print(invocation->arena, stdout, &results);
    done = done && (!store || save(invocation->arena, store, &results, error));
    store_close(store);
    return done ? verdict_exit_code(overall_verdict(&results)) : EXIT_CANNOT_RUN;
}

static const Option options[] = {
    {"type", 0, OPTION_TEXTS, offsetof(Settings, types), "f16|f32|f64",
     "only this type; repeatable"},
    {"samples", 0, OPTION_COUNT, offsetof(Settings, samples), "N",
     "inputs for each built-in and type (default: 65536)"},
    {"exhaustive", 0, OPTION_FLAG, offsetof(Settings, exhaustive), nullptr,
     "every f32 input, and every pair of f16 inputs: minutes for each built-in"},
    {},
};

const Command command_sweep = {
    .name = "sweep",
    .usage = "[BUILTIN...] [--type f16|f32|f64]",
    .summary = "Measure the worst error of each built-in, against what Vulkan allows",
    .examples = "shdiff sweep atanh frexp modf -b vulkan:llvmpipe\n"
                "shdiff sweep exp2 --type f32 --exhaustive\n"
                "shdiff sweep -b vulkan:llvmpipe --db shdiff.db\n",
    .shared = TAKES_TARGETS | TAKES_SEED | TAKES_DB | TAKES_JSON | TAKES_JOBS,
    .max_operands = UINT32_MAX,
    .options = options,
    .settings_size = sizeof(Settings),
    .run = run,
};
