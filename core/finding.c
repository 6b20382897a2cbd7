// The names of findings' states, and the sums that a run keeps.
#include "core/finding.h"

static const char *const state_names[FINDING_STATE_COUNT] = {
    [FINDING_NEW] = "new",
    [FINDING_REGRESSED] = "regressed",
    [FINDING_CONFIRMED] = "confirmed",
    [FINDING_IGNORED] = "ignored",
    [FINDING_FIXED] = "fixed",
};

const char *finding_state_name(FindingState state) {
    return state_names[state];
}

bool finding_state_parse(const char *name, FindingState *state, Error *error) {
    for (FindingState each = 0; each < FINDING_STATE_COUNT; each++) {
        if (strcmp(name, state_names[each]) == 0) {
            *state = each;
            return true;
        }
    }
    return fail(error, ERROR_INPUT,
                "'%s' is no state: a finding is new, confirmed, ignored, fixed or regressed", name);
}

bool finding_verdict_parse(const char *name, VerdictKind *kind, Error *error) {
    return (verdict_from_name(name, kind) && verdict_is_finding(*kind)) ||
           fail(error, ERROR_INPUT,
                "'%s' is not a finding's verdict: mismatch, weakened, invalid, rejected, crash or "
                "timeout",
                name);
}

static bool is_wrong_code(VerdictKind kind) {
    return kind == VERDICT_MISMATCH || kind == VERDICT_WEAKENED;
}

bool finding_verdicts_alike(VerdictKind first, VerdictKind second) {
    return first == second || (is_wrong_code(first) && is_wrong_code(second));
}

bool finding_state_is_open(FindingState state) {
    return state == FINDING_NEW || state == FINDING_REGRESSED;
}

uint64_t totals_cases(const Totals *totals) {
    uint64_t cases = 0;
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        cases += totals->verdicts[kind];
    return cases;
}

uint64_t totals_failures(const Totals *totals) {
    uint64_t cases = 0;
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        cases += verdict_is_finding(kind) ? totals->verdicts[kind] : 0;
    return cases;
}

void totals_count(Totals *totals, const Verdict *verdict) {
    totals->verdicts[verdict->kind]++;
    totals->unconfirmed_cases += verdict->tally.unconfirmed && !verdict_is_finding(verdict->kind);
    tally_add(&totals->tally, &verdict->tally);
}

void totals_add(Totals *sum, const Totals *part) {
    for (VerdictKind kind = 0; kind < VERDICT_COUNT; kind++)
        sum->verdicts[kind] += part->verdicts[kind];
    sum->unconfirmed_cases += part->unconfirmed_cases;
    tally_add(&sum->tally, &part->tally);
}

Totals run_totals(const Run *run) {
    Totals sum = {};
    for (uint32_t i = 0; i < run->targets.count; i++)
        totals_add(&sum, &run->targets.items[i].totals);
    return sum;
}
