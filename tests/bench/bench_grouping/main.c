// Whether a campaign gives each planted fault one finding.
//     bench_grouping CASES [FAULTS...]
// Each FAULTS is a campaign of `shdiff fuzz`, with those faults active at once and linked in. With
// none, the sixty faults make three campaigns of twenty. Each finding is then shown with the faults
// that its reduced case catches, and with SHOW set in the environment that case too.
#include "core/spirv_tools.h"
#include "harness/check/check.h"
#include "harness/shdiff.h"
#include "reports/store/store.h"
#include "tests/tools/planted/faults/hunt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr uint32_t DEFAULT_CAMPAIGNS = 3;

static bool fuzz(Arena *arena, const PlantedFaults *faults, const char *cases, const char *database,
                 Error *error) {
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const char *arguments[] = {"shdiff", "fuzz", "--via",   "planted", "-j",   "1",
                                   "--seed", "0",    "--cases", cases,     "--db", database};
        translator_register(faults_translator(arena, faults));
        const bool quiet = freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr);
        _exit(quiet ? shdiff_main(COUNT_OF(arguments), (char **)arguments) : 2);
    }
    int status = 0;
    return (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
            WEXITSTATUS(status) < 2) ||
           fail(error, ERROR_INPUT, "the campaign did not run");
}

static bool catches(Arena *arena, const Case *test_case, const PlantedFault **fault) {
    Target *const target = faults_target(arena, &(PlantedFaults){fault, 1, 1});
    const PrepareOptions options = prepare_options_for(target);
    Prepared prepared;
    return prepare_frozen(arena, test_case, &options, &prepared, &(Error){}) &&
           verdict_is_finding(check(arena, &prepared, target, nullptr).kind);
}

static bool show_findings(Arena *arena, Store *store, const PlantedFaults *faults, Error *error) {
    Findings findings;
    if (!store_findings(store, arena, &findings, error))
        return false;
    bool *const found = NEW_ARRAY(arena, bool, faults->count);
    for (const Finding *each = findings.items; each < findings.items + findings.count; each++) {
        FindingCase smallest;
        Text names = {};
        if (!store_case(store, arena, each->id, CASE_SMALLEST, &smallest, error))
            return false;
        for (uint32_t f = 0; f < faults->count; f++) {
            if (!catches(arena, &smallest.test_case, &faults->items[f]))
                continue;
            text_append(arena, &names, "%s ", faults->items[f]->name);
            found[f] = true;
        }
        printf("%-30s %5" PRIu64 " %5u  %s\n", text_string(&names), each->seen, each->instructions,
               each->signature);
        if (getenv("SHOW"))
            puts(spirv_disassemble(arena, smallest.test_case.shaders.items[0].words, &(Error){}));
    }
    uint32_t found_count = 0;
    for (uint32_t f = 0; f < faults->count; f++) {
        found_count += found[f];
        if (!found[f])
            printf("%-30s missed\n", faults->items[f]->name);
    }
    if (faults->count > 1)
        printf("%u of %u faults, in %u findings\n\n", found_count, faults->count, findings.count);
    return true;
}

static bool measure(Arena *arena, const PlantedFaults *faults, const char *cases, Error *error) {
    char folder[] = "/tmp/bench-grouping-XXXXXX";
    if (!mkdtemp(folder))
        return fail(error, ERROR_INPUT, "cannot make %s", folder);
    const char *const database = path_join(arena, folder, "shdiff.db");
    Store *const store = fuzz(arena, faults, cases, database, error)
                             ? store_open(database, STORE_UPDATE, error)
                             : nullptr;
    const bool done = store && show_findings(arena, store, faults, error);
    store_close(store);
    remove(database);
    remove(folder);
    return done;
}

static bool run(Arena *arena, int count, char **arguments, Error *error) {
    PlantedFaults all = {};
    if (count < 2)
        return fail(error, ERROR_INPUT, "usage: bench_grouping CASES [NAME[,NAME...]...]");
    printf("%-30s %5s %5s  %s\n", "catches", "seen", "size", "signature");
    for (int i = 2; i < count; i++) {
        PlantedFaults faults = {};
        if (!faults_named(arena, arguments[i], &faults, error) ||
            !measure(arena, &faults, arguments[1], error))
            return false;
    }
    faults_named(arena, "all", &all, error);
    for (uint32_t first = 0; count == 2 && first < DEFAULT_CAMPAIGNS; first++) {
        PlantedFaults faults = {};
        for (uint32_t i = first; i < all.count; i += DEFAULT_CAMPAIGNS)
            LIST_PUSH(arena, &faults, all.items[i]);
        if (!measure(arena, &faults, arguments[1], error))
            return false;
    }
    return true;
}

int main(int count, char **arguments) {
    Arena *const arena = arena_create();
    Error error;
    const bool done = run(arena, count, arguments, &error);
    if (!done)
        fprintf(stderr, "bench_grouping: %s\n", error.message);
    arena_destroy(arena);
    return done ? 0 : 2;
}
