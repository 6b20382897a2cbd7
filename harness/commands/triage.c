// shdiff FILE, shdiff A B, and the same for folders.
#include "harness/campaign/recorder.h"
#include "harness/cli/help.h"
#include "harness/isolation/parallel.h"
#include "harness/triage/folders.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

#include <inttypes.h>

// One file, or the two that are compared.
typedef struct {
    const char *name, *path, *second;
} Item;

typedef struct {
    const Invocation *invocation;
    TriageOptions options;
    LIST(Item) items;
    bool many; // so a file that cannot run is one result among others
    Target **targets;
    json_t *results, *files; // null for text
    uint64_t verdicts[VERDICT_COUNT], states[FILE_STATE_COUNT];
    VerdictKind first_finding;
    bool obstructed; // by an unreadable file, a missing tool or a fault of shdiff's
    KeyUse keys;     // of the inputs that many files share
} Session;

static bool list_items(Session *session, Error *error) {
    Arena *const arena = session->invocation->arena;
    const Strings *const operands = &session->invocation->operands;
    const bool compares = operands->count == 2;
    const char *const first = operands->items[0];
    if (compares && folder_exists(first) != folder_exists(operands->items[1]))
        return fail(error, ERROR_INPUT, "'%s' is no folder; compare two files or two folders",
                    operands->items[folder_exists(first)]);
    for (uint32_t i = 0; i < (compares ? 1 : operands->count); i++) {
        const char *const path = operands->items[i];
        const char *const second = compares ? operands->items[1] : nullptr;
        Strings names = {};
        if (!folder_exists(path))
            LIST_PUSH(arena, &session->items, (Item){path, path, second});
        else if (!folder_shaders(arena, path, &names, error) ||
                 (second && !folder_shaders(arena, second, &names, error)))
            return false;
        else if (names.count == 0)
            return fail(error, ERROR_INPUT, "there is no shader in %s", path);
        for (uint32_t n = 0; n < names.count; n++)
            LIST_PUSH(arena, &session->items,
                      (Item){names.items[n], path_join(arena, path, names.items[n]),
                             second ? path_join(arena, second, names.items[n]) : nullptr});
    }
    session->many = operands->count > 2 || folder_exists(first);
    return true;
}

static bool open_targets(void *context, Arena *arena, Error *error) {
    Session *const session = context;
    const Invocation *const invocation = session->invocation;
    TargetSpecs specs = invocation->targets;
    if (invocation->operands.count == 2 && !invocation->targets_given) {
        specs.items = arena_copy(arena, specs.items, sizeof *specs.items);
        specs.items[0].backend = "ref";
    }
    session->targets = targets_open(arena, &specs, invocation->isolation, error);
    return session->targets != nullptr;
}

// Fails only for a lone file or pair.
static bool examine(const Session *session, Arena *arena, const Item *item, FileState *state,
                    TriageResults *results, Error *error) {
    const uint32_t count = session->invocation->targets.count;
    *state = FILE_ALONE;
    if (item->second && session->many) {
        *state = compare_files(arena, item->path, item->second, &session->options, session->targets,
                               count, results);
        return true;
    }
    if (item->second)
        return triage_pair(arena, item->path, item->second, &session->options, session->targets,
                           count, results, error);
    if (triage_file(arena, item->path, &session->options, session->targets, count, results, error))
        return true;
    LIST_PUSH(arena, results, unreadable_result(arena, item->path, error));
    return session->many;
}

// The command line as it was typed, with `reduce` for its command.
static const char *reduce_command(Arena *arena, const Invocation *invocation) {
    Text command = {};
    text_append(arena, &command, "shdiff reduce");
    for (uint32_t i = 0; i < invocation->arguments.count; i++)
        text_append(arena, &command, " %s", text_shell_word(arena, invocation->arguments.items[i]));
    text_append(arena, &command, " -o reduced/");
    return text_printable(arena, text_string(&command));
}

static void print_result(const Session *session, Arena *arena, const Item *item,
                         const Verdict *verdict) {

    verdict_print(arena, stdout, verdict);
    if (verdict_is_finding(verdict->kind) && !session->many && !item->second &&
        strcmp(item->path, "-") != 0)
        printf("\n  next: %s\n", reduce_command(arena, session->invocation));
}

static void print_state(Arena *arena, const Item *item, FileState state,
                        const TriageResults *results) {
    bool noteworthy = state != FILE_IDENTICAL;
    for (uint32_t i = 0; i < results->count; i++)
        noteworthy |= results->items[i].verdict.blocks_not_run.count > 0;
    if (!noteworthy)
        return;
    printf("%-12s %s\n", file_state_name(state), text_printable(arena, item->name));
    for (uint32_t i = 0; i < results->count; i++) {
        const Verdict *const verdict = &results->items[i].verdict;
        if (verdict->kind != VERDICT_AGREE || verdict->blocks_not_run.count > 0 ||
            verdict->tally.unconfirmed > 0)
            verdict_print(arena, stdout, verdict);
    }
}

static void show(Session *session, Arena *arena, const Item *item, FileState state,
                 const TriageResults *results) {
    session->states[state]++;
    if (state != FILE_ALONE && session->files)
        json_array_append_new(session->files, json_pack("{so ss}", "file", text_json(item->name),
                                                        "state", file_state_name(state)));
    else if (state != FILE_ALONE)
        print_state(arena, item, state, results);
    for (uint32_t i = 0; i < results->count; i++) {
        const Verdict *const verdict = &results->items[i].verdict;
        session->verdicts[verdict->kind]++;
        session->obstructed |= verdict->obstructed;
        if (verdict_is_finding(verdict->kind) && session->first_finding == VERDICT_AGREE)
            session->first_finding = verdict->kind;
        if (session->results) {
            json_t *const result = verdict_json(arena, verdict);
            if (state != FILE_ALONE)
                json_object_set_new(result, "state", json_string(file_state_name(state)));
            json_array_append_new(session->results, result);
        } else if (state == FILE_ALONE) {
            print_result(session, arena, item, verdict);
        }
    }
}

static void codec_results(Codec *codec, FileState *state, TriageResults *results) {
    codec_raw(codec, state, sizeof *state);
    CODEC_LIST(codec, results);
    for (uint32_t i = 0; i < results->count; i++)
        codec_verdict(codec, &results->items[i].verdict);
}

static void codec_key_use(Codec *codec, KeyUse *keys) {
    codec_bool(codec, &keys->any_file);
    CODEC_LIST(codec, &keys->unmatched);
    for (uint32_t i = 0; i < keys->unmatched.count; i++)
        codec_string(codec, &keys->unmatched.items[i]);
}

static void work(void *context, Arena *arena, uint32_t piece, Codec *reply) {
    const Session *const session = context;
    FileState state = FILE_ALONE;
    TriageResults results = {};
    Error error;
    examine(session, arena, &session->items.items[piece], &state, &results, &error);
    codec_results(reply, &state, &results);
    KeyUse keys = session->keys;
    codec_key_use(reply, &keys);
}

static bool take(void *context, Arena *arena, uint32_t piece, Codec *reply, const Error *failure) {
    Session *const session = context;
    const Item *const item = &session->items.items[piece];
    FileState state = item->second ? FILE_CHANGED : FILE_ALONE;
    TriageResults results = {};
    if (failure) {
        Error ours = *failure;
        ours.kind = ERROR_INPUT;
        error_prefix(&ours, "shdiff itself failed on this file");
        LIST_PUSH(arena, &results, unreadable_result(arena, item->path, &ours));
    } else {
        codec_results(reply, &state, &results);
        KeyUse keys = {};
        codec_key_use(reply, &keys);
        if (keys.any_file)
            key_use_add(&session->keys, &keys.unmatched);
    }
    show(session, arena, item, state, &results);
    return true;
}

static bool record(Recorder *recorder, Arena *arena, const TriageResults *results, Error *error) {
    for (uint32_t i = 0; recorder && i < results->count; i++) {
        const TriageResult *const result = &results->items[i];
        if (!recorder_add(recorder, arena, result->target, &result->witness.test_case,
                          &result->verdict, error))
            return false;
    }
    return true;
}

static bool examine_one(Session *session, Arena *arena, const Item *item, Recorder *recorder,
                        Error *error) {
    FileState state = FILE_ALONE;
    TriageResults results = {};
    if (!examine(session, arena, item, &state, &results, error))
        return false;
    const Verdict *const lone = results.count == 1 ? &results.items[0].verdict : nullptr;
    if (lone && lone->kind == VERDICT_UNSUPPORTED && !session->many && !session->results)
        return fail(error, ERROR_UNSUPPORTED, "%s: %s", lone->file, lone->message);
    show(session, arena, item, state, &results);
    return record(recorder, arena, &results, error);
}

static bool examine_here(Session *session, Error *error) {
    const Invocation *const invocation = session->invocation;
    if (!open_targets(session, invocation->arena, error))
        return false;
    Recorder *const recorder =
        invocation->db_given ? recorder_open(invocation->arena, invocation->db, "triage",
                                             session->targets, invocation->targets.count, error)
                             : nullptr;
    bool done = recorder || !invocation->db_given;
    Arena *const arena = arena_create();
    for (uint32_t i = 0; done && i < session->items.count; i++, arena_reset(arena))
        done = examine_one(session, arena, &session->items.items[i], recorder, error);
    arena_destroy(arena);
    Error later;
    if (recorder)
        done &= recorder_close(recorder, done ? error : &later);
    targets_close(session->targets, invocation->targets.count);
    return done;
}

static bool examine_all(Session *session, Error *error) {
    const Invocation *const invocation = session->invocation;
    if (invocation->db_given && invocation->operands.count == 2)
        return fail(error, ERROR_INPUT,
                    "--db keeps findings that can be replayed, and a comparison of two files has "
                    "no compiler to replay them on");
    if (!session->many || invocation->db_given || invocation->isolation == ISOLATE_NOTHING)
        return examine_here(session, error);
    return batch_run(
        &(Batch){session, session->items.count, invocation->jobs, open_targets, work, take}, error);
}

// Among many files a few that cannot run are expected; of one file, every part was asked about.
static VerdictKind overall(const Session *session) {
    const uint64_t *const counts = session->verdicts;
    if (session->first_finding != VERDICT_AGREE)
        return session->first_finding;
    if (counts[VERDICT_UNSUPPORTED] && (!session->many || session->obstructed))
        return VERDICT_UNSUPPORTED;
    if (counts[VERDICT_AGREE])
        return VERDICT_AGREE;
    if (counts[VERDICT_UNDEFINED])
        return VERDICT_UNDEFINED;
    return counts[VERDICT_UNSUPPORTED] && !counts[VERDICT_INCONCLUSIVE] ? VERDICT_UNSUPPORTED
                                                                        : VERDICT_INCONCLUSIVE;
}

static void print_totals(const Session *session) {
    Arena *const arena = session->invocation->arena;
    printf("\n%s", text_count(arena, session->items.count, "file"));
    const char *separator = ": ";
    for (uint32_t state = FILE_IDENTICAL; state < FILE_STATE_COUNT; state++)
        if (session->states[state]) {
            printf("%s%" PRIu64 " %s", separator, session->states[state],
                   file_state_name((FileState)state));
            separator = ", ";
        }
    separator = "; entry points: ";
    for (uint32_t kind = 0; kind < VERDICT_COUNT; kind++)
        if (session->verdicts[kind]) {
            printf("%s%" PRIu64 " %s", separator, session->verdicts[kind],
                   verdict_name((VerdictKind)kind));
            separator = ", ";
        }
    putchar('\n');
}

static void print_json(const Session *session, VerdictKind verdict, const Error *error) {
    json_t *const document =
        json_pack("{ss so}", "verdict", verdict_name(verdict), "results", session->results);
    if (json_array_size(session->files) > 0)
        json_object_set(document, "files", session->files);
    json_decref(session->files);
    if (error->kind != ERROR_NONE)
        json_object_set_new(document, "message", text_json(error->message));
    json_print(stdout, document);
}

static int run(const Invocation *invocation, Error *error) {
    Session session = {.invocation = invocation,
                       .options = invocation->triage,
                       .results = invocation->json ? json_array() : nullptr,
                       .files = invocation->json ? json_array() : nullptr};
    bool done = list_items(&session, error);
    session.keys.arena = invocation->arena;
    session.options.key_use = session.many && invocation->triage.inputs ? &session.keys : nullptr;
    session.options.explain = true;
    session.options.brief = session.many;
    done = done && examine_all(&session, error);
    if (done)
        error->kind = ERROR_NONE;
    warn_of_unmatched(invocation->arena, "any file", &session.keys.unmatched);
    const VerdictKind verdict = done ? overall(&session) : VERDICT_UNSUPPORTED;
    if (invocation->json)
        print_json(&session, verdict, error);
    else if (done && session.many)
        print_totals(&session);
    return verdict_exit_code(verdict);
}

const Command command_triage = {
    .name = "triage",
    .usage = "FILE|FOLDER [FILE|FOLDER]",
    .summary = "Check a shader on a target, or one module or folder against another (the default)",
    .examples = "shdiff a.spv                      the reference against the JIT\n"
                "shdiff a.spv -b vulkan:llvmpipe   ... against a driver\n"
                "shdiff a.spv --via 'spirv-opt -O {in} -o {out}'\n"
                "shdiff a.spv b.spv                is b a correct compilation of a?\n"
                "shdiff old/ new/                  the same for files of equal name\n",
    .shared = TAKES_TARGETS | TAKES_FILES | TAKES_SEED | TAKES_DB | TAKES_JOBS | TAKES_JSON,
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .run = run,
};
