// How many generated cases it takes to find each planted fault.
//     bench_detection [FAULTS [CASES [FIRST_SEED]]]
// The cases are those of `shdiff fuzz`. Each is put to every fault not yet found, one at a time.
#include "harness/check/check.h"
#include "tests/tools/planted/faults/hunt.h"

#include <stdlib.h>

typedef struct {
    PlantedFaults fault; // just one
    Target *target;
    uint32_t cases;  // until it was found, or NONE
    uint32_t struck; // cases that held its trigger
    VerdictKind verdict;
} Quarry;

static uint32_t try_case(Arena *arena, const Case *generated, uint32_t number, Quarry *quarries,
                         uint32_t count) {
    const PrepareOptions options = prepare_options_for(quarries->target);
    Prepared prepared = {};
    Error error;
    uint32_t found = 0;
    for (Quarry *quarry = quarries; quarry < quarries + count; quarry++) {
        if (quarry->cases != NONE || !faults_would_strike(arena, generated, &quarry->fault))
            continue;
        if (!prepared.prediction.memory &&
            !prepare_generated(arena, generated, &options, &prepared, &error))
            break;
        quarry->struck++;
        quarry->verdict = check(arena, &prepared, quarry->target, nullptr).kind;
        if (verdict_is_finding(quarry->verdict)) {
            quarry->cases = number;
            found++;
        }
    }
    return found;
}

static int soonest_first(const void *first, const void *second) {
    const uint32_t left = ((const Quarry *)first)->cases;
    const uint32_t right = ((const Quarry *)second)->cases;
    return (left > right) - (left < right);
}

static void print_results(Quarry *quarries, uint32_t count, uint32_t found, uint32_t limit) {
    qsort(quarries, count, sizeof *quarries, soonest_first);
    printf("%-28s %8s %9s  %-9s %s\n", "fault", "cases", "triggered", "verdict", "modelled on");
    for (const Quarry *quarry = quarries; quarry < quarries + count; quarry++) {
        const PlantedFault *const fault = quarry->fault.items[0];
        if (quarry->cases == NONE)
            printf("%-28s %8s %9u  %-9s", fault->name, "missed", quarry->struck, "");
        else
            printf("%-28s %8u %9u  %-9s", fault->name, quarry->cases, quarry->struck,
                   verdict_name(quarry->verdict));
        printf(" %s\n", fault->report ? fault->report : "");
    }
    printf("\nfound %u of %u within %u cases", found, count, limit);
    if (found > count / 2)
        printf("; median %u", quarries[count / 2].cases);
    putchar('\n');
}

int main(int count, char **arguments) {
    Arena *const arena = arena_create();
    const uint32_t limit = count > 2 ? (uint32_t)strtoul(arguments[2], nullptr, 10) : 5000;
    const uint64_t first_seed = count > 3 ? strtoull(arguments[3], nullptr, 10) : 0;
    PlantedFaults faults = {};
    Error error;
    if (!faults_named(arena, count > 1 ? arguments[1] : "all", &faults, &error) || !faults.count) {
        fputs("usage: bench_detection [all|NAME[,NAME...] [CASES [FIRST_SEED]]]\n", stderr);
        return 2;
    }
    Quarry *const quarries = NEW_ARRAY(arena, Quarry, faults.count);
    for (uint32_t i = 0; i < faults.count; i++) {
        LIST_PUSH(arena, &quarries[i].fault, faults.items[i]);
        quarries[i].target = faults_target(arena, &quarries[i].fault);
        quarries[i].cases = NONE;
    }
    const GenerateOptions options = {.profile = quarries->target->profile};
    Arena *const scratch = arena_create();
    uint32_t found = 0;
    for (uint32_t number = 1; number <= limit && found < faults.count; number++) {
        Case generated;
        arena_reset(scratch);
        if (generate_from_seed(scratch, first_seed + number - 1, &options, &generated, &error))
            found += try_case(scratch, &generated, number, quarries, faults.count);
    }
    print_results(quarries, faults.count, found, limit);
    const bool all = found == faults.count;
    arena_destroy(scratch);
    arena_destroy(arena);
    return all ? 0 : 1;
}
