// Times `shdiff reduce` beside spirv-reduce, on one worker each and with the same test command.
//     bench_spirv_reduce VIA [SEED [INSTRUCTIONS]]
// It finds a generated case that fails through VIA. The test is this program again, which runs VIA
// on a candidate and exits with 0 if the candidate is defined and fails as the first did.
#include "core/process.h"
#include "harness/reduction/attempt.h"
#include "harness/reduction/signature.h"
#include "harness/triage/triage.h"
#include "reports/text.h"
#include "tests/tools/planted/faults/hunt.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SEEDS = 2000, PATIENCE_SECONDS = 3600 };

static Target *open_target(Arena *arena, const char **via, Error *error) {
    return target_open(arena, &(TargetSpec){.via = {via, 1, 1}, .backend = "ref", .timeout = 10},
                       ISOLATE_FOREIGN, error);
}

// The environment holds the target and the failure, as a reducer would fill in their placeholders.
// spirv-reduce leaves the inputs as they were; shdiff writes them beside the file.
static bool is_interesting(Arena *arena, const char *inputs, const char *path, Error *error) {
    const char *via = getenv("BENCH_VIA");
    const char *const key = getenv("BENCH_KEY");
    const TriageOptions options = {.inputs = inputs_default_path(arena, path) ? nullptr : inputs,
                                   .quiet = true};
    Target *const target = via && key ? open_target(arena, &via, error) : nullptr;
    LoadedList loaded = {};
    DrawOptions draw;
    PreparedList draws = {};
    if (!target || !triage_load(arena, path, &options, &loaded, error) ||
        loaded.items[0].error.kind != ERROR_NONE ||
        !triage_inputs(arena, path, &loaded, &options, &draw, error))
        return false;
    PrepareOptions prepare = prepare_options_for(target);
    prepare.lane_steps = 1 << 17;
    if (!prepare_loaded(arena, &loaded.items[0].test_case, &draw, 1, &prepare, &draws, error) ||
        draws.items[0].prediction.faults.count > 0)
        return false;
    const Verdict verdict = check(arena, &draws.items[0], target, nullptr);
    return strcmp(signature_key(arena, &verdict), key) == 0;
}

static double children_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool time_reducer(Arena *arena, const char *name, const char *command, const char *result,
                         double *seconds, Error *error) {
    ProcessRequest request = {.timeout = PATIENCE_SECONDS};
    ProcessResult ran;
    Bytes bytes;
    const double start = children_seconds();
    if (!process_parse(arena, command, &request.words, error) ||
        !process_run(arena, &request, &ran, error))
        return false;
    *seconds = children_seconds() - start;
    if (!file_read(arena, result, &bytes, error))
        return fail(error, ERROR_INPUT, "%s gave no result: %s", name,
                    ran.timed_out ? "it timed out" : ran.log);
    const Words words = {arena_copy(arena, bytes.data, bytes.size), (uint32_t)(bytes.size / 4)};
    const Module *const module = module_parse(arena, words, nullptr, error);
    if (module)
        printf("%-22s %8.2f s of CPU %6u instructions\n", name, *seconds, module_body_size(module));
    fflush(stdout);
    return module != nullptr;
}

static bool write_case(Arena *arena, const char *folder, const Case *test_case, Error *error) {
    const Words words = test_case->shaders.items[0].words;
    const char *const inputs = inputs_write(arena, test_case);
    return file_write(path_join(arena, folder, "first.spv"), words.data,
                      words.count * sizeof(uint32_t), error) &&
           file_write(path_join(arena, folder, "first.json"), inputs, strlen(inputs), error);
}

static bool compare(Arena *arena, const char *via, const Catch *caught, const char *folder,
                    Error *error) {
    char *const self = realpath("/proc/self/exe", nullptr);
    setenv("BENCH_VIA", via, true);
    setenv("BENCH_KEY", signature_key(arena, &caught->verdict), true);
    const char *const test =
        arena_printf(arena, "%s --test %s/first.json", text_shell_word(arena, self), folder);
    const char *const shdiff = arena_printf(arena, "%s/shdiff reduce -j 1 %s/first.spv",
                                            text_shell_word(arena, dirname(self)), folder);
    free(self);
    printf("seed %" PRIu64 ", %s, %u instructions, in %s\n", caught->seed,
           verdict_name(caught->verdict.kind),
           module_body_size(caught->prepared.test_case.shaders.items[0].module), folder);
    double by_via = 0, by_test = 0, peer = 0;
    const bool done =
        write_case(arena, folder, &caught->prepared.test_case, error) &&
        time_reducer(arena, "shdiff reduce --via",
                     arena_printf(arena, "%s -o %s/via --via %s", shdiff, folder,
                                  text_shell_word(arena, via)),
                     path_join(arena, folder, "via/case.spv"), &by_via, error) &&
        time_reducer(arena, "shdiff reduce --test",
                     arena_printf(arena, "%s -o %s/test --test %s", shdiff, folder,
                                  text_shell_word(arena, test)),
                     path_join(arena, folder, "test/case.spv"), &by_test, error) &&
        time_reducer(arena, "spirv-reduce",
                     arena_printf(arena,
                                  "spirv-reduce %s/first.spv -o %s/peer.spv --scalar-block-layout "
                                  "--step-limit=100000 --temp-file-prefix=%s/temporary -- %s",
                                  folder, folder, folder,
                                  // It joins these words into one command for a shell.
                                  text_shell_word(arena, test)),
                     path_join(arena, folder, "peer.spv"), &peer, error);
    if (done)
        printf("times as fast: %.0f with the same test, %.0f with --via\n", peer / by_test,
               peer / by_via);
    return done;
}

static bool run(Arena *arena, int count, const char **arguments, Error *error) {
    if (count < 2)
        return fail(error, ERROR_INPUT, "usage: bench_spirv_reduce VIA [SEED [INSTRUCTIONS]]");
    Target *const target = open_target(arena, &arguments[1], error);
    if (!target)
        return false;
    const uint64_t seed = count > 2 ? strtoull(arguments[2], nullptr, 10) : 0;
    const GenerateOptions options = {
        .profile = target->profile,
        .instructions = count > 3 ? (uint32_t)strtoul(arguments[3], nullptr, 10) : 3000};
    Arena *const scratch = arena_create();
    Catch caught;
    char folder[] = "/tmp/bench-reduce-XXXXXX";
    const bool done = (hunt(scratch, target, nullptr, &options, seed, seed + SEEDS, &caught) ||
                       fail(error, ERROR_INPUT, "no case failed")) &&
                      (mkdtemp(folder) || fail(error, ERROR_INPUT, "cannot make %s", folder)) &&
                      compare(arena, arguments[1], &caught, folder, error);
    arena_destroy(scratch);
    target_close(target);
    return done;
}

int main(int count, const char **arguments) {
    Arena *const arena = arena_create();
    Error error = {};
    const bool is_test = count == 4 && strcmp(arguments[1], "--test") == 0;
    const bool done = is_test ? is_interesting(arena, arguments[2], arguments[3], &error)
                              : run(arena, count, arguments, &error);
    if (!done && !is_test)
        fprintf(stderr, "bench_spirv_reduce: %s\n", error.message);
    arena_destroy(arena);
    return done ? 0 : 1;
}
