// Runs the public shader suites on one target, and prints the table of docs/suites.md. It exits
// with 1 if anything is a finding or gives a wrong answer.
#include "core/text_file.h"
#include "harness/isolation/parallel.h"
#include "tests/bench/suites/answers.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: suites SUITES [--apps FOLDER] [-b BACKEND] [--via TRANSLATOR]... [--passes LIST]\n"
    "              [-j JOBS] [--only SET] [--every N] [--answers] [--list]\n"
    "  SUITES     a folder with tint/, sksl/ and amber/ in it\n"
    "  --apps     a folder of applications' .spv files\n"
    "  --every    take only each Nth file\n"
    "  --answers  check only the stated answers\n"
    "  --list     print each file that does not agree, and why\n";

enum { REASONS_SHOWN = 4 };
enum { SET_TINT, SET_SKSL, SET_COMPUTE, SET_GRAPHICS, SET_APPS, SET_COUNT };
static const char *const set_names[] = {"tint", "sksl", "amber/compute", "amber/graphics", "apps"};

typedef struct {
    const char *text;
    uint64_t count;
} Count;

typedef LIST(Count) Counts;

typedef struct {
    const char *folder;
    uint32_t verdicts[VERDICT_COUNT], runs, answers, right;
    Tally tally;
    double share_sum; // of each run's share of scalars checked
    uint32_t shares;
    Counts unchecked, refusals;
} Set;

typedef struct {
    uint32_t set;
    const char *name, *path;
} Piece;

typedef struct {
    Arena *arena;
    Set sets[SET_COUNT];
    LIST(Piece) pieces;
    TargetSpec spec;
    const char *only, *greens;
    json_t *answers;
    uint32_t every, jobs;
    bool answers_only, lists, failed;
    Target *target; // in a worker
} Suites;

// What a worker found for one file.
typedef struct {
    LIST(Verdict) verdicts;
    bool has_answer;
    const char *wrong; // why the answer is, or null
} Outcome;

static void codec_outcome(Codec *codec, Outcome *outcome) {
    CODEC_LIST(codec, &outcome->verdicts);
    for (uint32_t i = 0; i < outcome->verdicts.count; i++)
        codec_verdict(codec, &outcome->verdicts.items[i]);
    codec_bool(codec, &outcome->has_answer);
    codec_string(codec, &outcome->wrong);
}

// --- In the workers

static bool start(void *context, Arena *arena, Error *error) {
    Suites *suites = context;
    suites->target = target_open(arena, &suites->spec, ISOLATE_FOREIGN, error);
    return suites->target != nullptr;
}

// Files that hold no vertex, fragment or compute shader are no part of any set.
static bool is_out_of_scope(const Verdict *verdict) {
    return verdict->message && (strstr(verdict->message, "wrote no module") ||
                                strstr(verdict->message, "shaders are not supported"));
}

// Two scripts of the CTS set a top byte to 0xcc, and then expect 0x0a of it.
static bool must_fail(const char *name) {
    return strstr(name, ".expect_fail.") || strstr(name, "multisample/atomic/storage_image_r64");
}

static void triage_piece(const Suites *suites, Arena *arena, const Piece *piece, Outcome *outcome) {
    TriageResults results = {};
    Error error = {};
    const TriageOptions options = {.explain = true, .quiet = true};
    if (!triage_file(arena, piece->path, &options, &suites->target, 1, &results, &error))
        LIST_PUSH(arena, &results,
                  (TriageResult){.verdict = {VERDICT_UNSUPPORTED,
                                             .message = arena_strdup(arena, error.message)}});
    for (uint32_t i = 0; i < results.count; i++)
        if (!is_out_of_scope(&results.items[i].verdict))
            LIST_PUSH(arena, &outcome->verdicts, results.items[i].verdict);
    if (!must_fail(piece->name))
        return;
    outcome->has_answer = true;
    outcome->wrong = results.items[0].verdict.kind == VERDICT_AGREE ? "it should fail" : nullptr;
    outcome->verdicts.count = 0;
}

static void check_answer(const Suites *suites, Arena *arena, const Piece *piece, Outcome *outcome) {
    const json_t *answer =
        piece->set == SET_TINT ? json_object_get(suites->answers, piece->name) : nullptr;
    const bool is_green = piece->set == SET_SKSL &&
                          strstr(suites->greens, arena_printf(arena, "\n%s\n", piece->name));
    if ((!answer && !is_green) || suites->spec.via.count)
        return;
    Error error = {};
    const char *uniforms = path_join(arena, suites->sets[SET_SKSL].folder, "uniforms.json");
    const bool is_right =
        answer ? answer_is_right(arena, piece->path, answer, suites->target, &error)
               : answer_is_green(arena, piece->path, uniforms, suites->target, &error);
    // A driver need not have every feature.
    outcome->has_answer =
        is_right || error.kind != ERROR_UNSUPPORTED || !suites->target->is_foreign;
    outcome->wrong =
        is_right || !outcome->has_answer ? nullptr : arena_strdup(arena, error.message);
}

static void work(void *context, Arena *arena, uint32_t index, Codec *result) {
    const Suites *suites = context;
    Outcome outcome = {};
    if (!suites->answers_only)
        triage_piece(suites, arena, &suites->pieces.items[index], &outcome);
    check_answer(suites, arena, &suites->pieces.items[index], &outcome);
    codec_outcome(result, &outcome);
}

// --- Adding up

static void count(Arena *arena, Counts *counts, const char *text, uint64_t amount) {
    uint32_t at = 0;
    while (at < counts->count && strcmp(counts->items[at].text, text) != 0)
        at++;
    if (at == counts->count)
        LIST_PUSH(arena, counts, (Count){arena_strdup(arena, text), 0});
    counts->items[at].count += amount;
}

// Without the file's name, a line number or an instruction's text.
static const char *gist(Arena *arena, const char *message) {
    while (strstr(message, ": ") &&
           (starts_with(message, "line ") || strcspn(message, "/") < strcspn(message, " ")))
        message = strstr(message, ": ") + 2;
    return arena_strndup(arena, message, strcspn(message, ":(%"));
}

static void add_verdict(Suites *suites, Arena *arena, const Piece *piece, const Verdict *verdict) {
    Set *set = &suites->sets[piece->set];
    const uint64_t scalars = verdict->tally.checked + verdict->tally.unchecked;
    set->runs++;
    set->verdicts[verdict->kind]++;
    tally_add(&set->tally, &verdict->tally);
    set->shares += scalars > 0;
    set->share_sum += scalars ? (double)verdict->tally.checked / (double)scalars : 0;
    for (uint32_t i = 0; i < verdict->unchecked.count; i++)
        count(suites->arena, &set->unchecked, verdict->unchecked.items[i].rule,
              1000000 * verdict->unchecked.items[i].count / MAX(scalars, 1));
    if (verdict->kind == VERDICT_AGREE)
        return;
    const char *message = verdict->message ? verdict->message : "";
    const bool is_finding = verdict_is_finding(verdict->kind);
    suites->failed |= is_finding;
    count(suites->arena, &set->refusals,
          arena_printf(arena, "%s: %s", verdict_name(verdict->kind), gist(arena, message)), 1);
    if (suites->lists || is_finding)
        printf("%s %s (%s): %s\n", verdict_name(verdict->kind), piece->path,
               verdict->entry ? verdict->entry : "", message);
}

static bool take(void *context, Arena *arena, uint32_t index, Codec *result, const Error *failure) {
    Suites *suites = context;
    const Piece *piece = &suites->pieces.items[index];
    Outcome outcome = {};
    if (failure)
        LIST_PUSH(arena, &outcome.verdicts, (Verdict){VERDICT_CRASH, .message = failure->message});
    else
        codec_outcome(result, &outcome);
    for (uint32_t i = 0; i < outcome.verdicts.count; i++)
        add_verdict(suites, arena, piece, &outcome.verdicts.items[i]);
    suites->sets[piece->set].answers += outcome.has_answer;
    suites->sets[piece->set].right += outcome.has_answer && !outcome.wrong;
    suites->failed |= outcome.wrong != nullptr;
    if (outcome.wrong)
        printf("wrong answer %s: %s\n", piece->path, outcome.wrong);
    fflush(stdout);
    return true;
}

// --- The table

static int commonest_first(const void *first, const void *second) {
    const Count *a = first, *b = second;
    return (a->count < b->count) - (a->count > b->count);
}

static double percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
}

static void print_row(const char *name, const Set *set) {
    const uint32_t *verdicts = set->verdicts;
    const uint32_t unchecked = verdicts[VERDICT_INCONCLUSIVE] + verdicts[VERDICT_UNDEFINED];
    const uint32_t findings =
        set->runs - verdicts[VERDICT_AGREE] - unchecked - verdicts[VERDICT_UNSUPPORTED];
    printf("| %s | %u | %u (%.1f%%) | %u | %u | %u | %u | %u of %u | %.1f%% | %.1f%% |\n", name,
           set->runs, verdicts[VERDICT_AGREE], percent(verdicts[VERDICT_AGREE], set->runs),
           verdicts[VERDICT_INCONCLUSIVE], verdicts[VERDICT_UNDEFINED],
           verdicts[VERDICT_UNSUPPORTED], findings, set->right, set->answers,
           percent((double)set->tally.checked, (double)(set->tally.checked + set->tally.unchecked)),
           percent(set->share_sum, set->shares));
}

static void print_reasons(const char *name, Set *set) {
    if (set->unchecked.count + set->refusals.count)
        printf("\n%s\n", name);
    Counts *const lists[] = {&set->unchecked, &set->refusals};
    for (uint32_t list = 0; list < 2; list++) {
        if (lists[list]->count)
            qsort(lists[list]->items, lists[list]->count, sizeof(Count), commonest_first);
        for (uint32_t i = 0; i < MIN(lists[list]->count, REASONS_SHOWN); i++) {
            const Count *each = &lists[list]->items[i];
            if (list == 0)
                printf("  %5.1f%% unchecked: %s\n", percent((double)each->count, 1e6 * set->shares),
                       each->text);
            else
                printf("  %6llu %s\n", (unsigned long long)each->count, each->text);
        }
    }
}

static void print_table(Suites *suites) {
    printf("| Set | Entry points | Agree | Inconclusive | Undefined | Unsupported | Findings | "
           "Right answers | Scalars checked | Mean for one "
           "|\n|---|---|---|---|---|---|---|---|---|---|\n");
    for (uint32_t i = 0; i < SET_COUNT; i++)
        if (suites->sets[i].runs + suites->sets[i].answers)
            print_row(set_names[i], &suites->sets[i]);
    for (uint32_t i = 0; i < SET_COUNT; i++)
        print_reasons(set_names[i], &suites->sets[i]);
}

// --- Starting

static bool read_arguments(Suites *suites, int count_of_words, char **words) {
    static const struct option options[] = {
        {"apps", 1, nullptr, 'a'},   {"via", 1, nullptr, 'v'},
        {"passes", 1, nullptr, 'p'}, {"only", 1, nullptr, 'o'},
        {"every", 1, nullptr, 'e'},  {"answers", 0, nullptr, 'n'},
        {"list", 0, nullptr, 'l'},   {}};
    for (int option;
         (option = getopt_long(count_of_words, words, "b:j:", options, nullptr)) != -1;) {
        switch (option) {
        case 'a': suites->sets[SET_APPS].folder = optarg; break;
        case 'b': suites->spec.backend = optarg; break;
        case 'v': LIST_PUSH(suites->arena, &suites->spec.via, optarg); break;
        case 'p': suites->spec.passes = optarg; break;
        case 'o': suites->only = optarg; break;
        case 'e': suites->every = (uint32_t)strtoul(optarg, nullptr, 10); break;
        case 'j': suites->jobs = (uint32_t)strtoul(optarg, nullptr, 10); break;
        case 'n': suites->answers_only = true; break;
        case 'l': suites->lists = true; break;
        default: return false;
        }
    }
    if (!suites->spec.backend)
        suites->spec.backend = suites->spec.via.count ? "ref" : "jit";
    for (uint32_t i = 0; i < SET_APPS && optind < count_of_words; i++)
        suites->sets[i].folder = path_join(suites->arena, words[optind], set_names[i]);
    return optind + 1 == count_of_words && suites->every && suites->jobs;
}

static bool find_pieces(Suites *suites, Error *error) {
    Arena *arena = suites->arena;
    for (uint32_t set = 0; set < SET_COUNT; set++) {
        const char *folder = suites->sets[set].folder;
        Strings names = {};
        if (!folder || (suites->only && !starts_with(set_names[set], suites->only)))
            continue;
        if (!folder_list(arena, folder, &names, error))
            return false;
        for (uint32_t i = 0; i < names.count; i += suites->every) {
            // A script may have a shader's binary beside it.
            const bool is_binary =
                strcmp(strchrnul(names.items[i], '\0') - MIN(strlen(names.items[i]), 4), ".spv") ==
                0;
            if (load_wants(names.items[i]) && is_binary == (set == SET_APPS))
                LIST_PUSH(arena, &suites->pieces,
                          (Piece){set, names.items[i], path_join(arena, folder, names.items[i])});
        }
    }
    Bytes greens;
    if (!file_read(arena, path_join(arena, suites->sets[SET_SKSL].folder, "green.txt"), &greens,
                   error))
        return false;
    suites->greens = arena_printf(arena, "\n%s\n", greens.data);
    json_error_t problem;
    suites->answers = json_load_file(
        path_join(arena, suites->sets[SET_TINT].folder, "answers.json"), 0, &problem);
    return suites->answers || fail(error, ERROR_INPUT, "%s", problem.text);
}

int main(int argc, char **argv) {
    Suites suites = {arena_create(), .spec.timeout = 6 * DEFAULT_TIMEOUT_SECONDS, .every = 1,
                     .jobs = 1};
    Error error = {};
    int status = 2;
    if (!read_arguments(&suites, argc, argv)) {
        fputs(usage, stderr);
    } else if (!find_pieces(&suites, &error) ||
               !batch_run(&(Batch){&suites, suites.pieces.count, suites.jobs, start, work, take},
                          &error)) {
        fprintf(stderr, "suites: %s\n", error.message);
    } else {
        print_table(&suites);
        status = suites.failed;
    }
    json_decref(suites.answers);
    arena_destroy(suites.arena);
    return status;
}
