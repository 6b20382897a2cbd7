// Keeps a run's findings in step with the database.
#include "harness/campaign/ledger.h"

#include "core/text_file.h"
#include "harness/reduction/signature.h"

#include <stdio.h>
#include <xxhash.h>

enum { BUCKETS = 4096, CASE_NAME_BYTES = 256 };

// A leftover is closed by ignoring it with this note, and never deleted, so that merging an older
// copy of the database cannot bring it back.
#define CLOSED_NOTE "since reduced to: "

typedef struct {
    uint64_t count;
    char first_case[CASE_NAME_BYTES];
} Unsaved;

typedef struct Entry {
    struct Entry *next; // in its bucket
    const char *signature;
    uint64_t seen, seen_in_run;
    bool recognisable, is_leftover, is_closed;
    Unsaved *unsaved; // for each target, once this run has seen it
} Entry;

struct Ledger {
    Arena *arena;
    Store *store;
    const Run *run;
    Announce announce;
    void *context;
    LIST(Entry *) entries;
    Strings hangs;
    Entry *buckets[BUCKETS];
};

static size_t bucket_of(const char *signature) {
    return XXH3_64bits(signature, strlen(signature)) % BUCKETS;
}

static Entry *find(const Ledger *ledger, const char *signature) {
    Entry *entry = ledger->buckets[bucket_of(signature)];
    while (entry && strcmp(entry->signature, signature) != 0)
        entry = entry->next;
    return entry;
}

static Entry *add(Ledger *ledger, const char *signature) {
    Entry **bucket = &ledger->buckets[bucket_of(signature)];
    Entry *entry = NEW(ledger->arena, Entry);
    *entry = (Entry){.next = *bucket, .signature = arena_strdup(ledger->arena, signature)};
    LIST_PUSH(ledger->arena, &ledger->entries, entry);
    return *bucket = entry;
}

Ledger *ledger_open(Arena *arena, Store *store, const Run *run, Announce announce, void *context,
                    Error *error) {
    Findings findings;
    if (!store_findings(store, arena, &findings, error))
        return nullptr;
    Ledger *ledger = NEW(arena, Ledger);
    *ledger = (Ledger){
        .arena = arena, .store = store, .run = run, .announce = announce, .context = context};
    for (uint32_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        Entry *entry = add(ledger, finding->signature);
        entry->seen = finding->seen;
        entry->recognisable = finding->reduced && finding->state != FINDING_FIXED;
        entry->is_leftover = !finding->reduced && finding_state_is_open(finding->state);
        entry->is_closed = finding->state == FINDING_IGNORED && finding->note &&
                           starts_with(finding->note, CLOSED_NOTE);
    }
    return ledger;
}

Strings ledger_known(const Ledger *ledger, Arena *arena) {
    Strings known = {};
    for (uint32_t i = 0; i < ledger->entries.count; i++)
        if (ledger->entries.items[i]->recognisable)
            LIST_PUSH(arena, &known, ledger->entries.items[i]->signature);
    return known;
}

Strings ledger_hangs(const Ledger *ledger) {
    return ledger->hangs;
}

uint64_t ledger_seen(const Ledger *ledger, const char *signature) {
    const Entry *entry = find(ledger, signature);
    return entry ? entry->seen : 0;
}

static uint64_t seen_in_run(const Ledger *ledger, const char *signature) {
    const Entry *entry = find(ledger, signature);
    return entry ? entry->seen_in_run : 0;
}

// Failures that are not reduced, and look like a closed leftover, may have any other cause.
static Entry *entry_for(Ledger *ledger, Arena *arena, const char *signature) {
    Entry *entry = find(ledger, signature);
    const char *numbered = signature;
    for (uint32_t number = 2; entry && entry->is_closed; number++) {
        numbered = arena_printf(arena, "%s (%u)", signature, number);
        entry = find(ledger, numbered);
    }
    return entry ? entry : add(ledger, numbered);
}

static bool store_cases(Ledger *ledger, Arena *arena, uint32_t target, const Entry *entry,
                        const Diagnosis *diagnosis, Error *error) {
    FindingCase smallest, original;
    const bool has_original = diagnosis->original.size > 0;
    if (!failure_unpack(arena, diagnosis->smallest, &smallest, error) ||
        (has_original && !failure_unpack(arena, diagnosis->original, &original, error)))
        return false;
    smallest.reduced = diagnosis->reduced;
    smallest.target = original.target = ledger->run->targets.items[target].target;
    const Discovery discovery = {entry->signature, SIGNATURE_VERSION, &smallest,
                                 has_original ? &original : nullptr};
    return store_discovery(ledger->store, ledger->run->id, &discovery, error);
}

static bool announce_entry(Ledger *ledger, Arena *arena, const Entry *entry, Error *error) {
    Finding finding;
    if (!store_finding(ledger->store, arena, entry->signature, &finding, error))
        return false;
    if (finding.verdict == VERDICT_TIMEOUT && finding.reduced)
        LIST_PUSH(ledger->arena, &ledger->hangs, entry->signature);
    if (ledger->announce)
        ledger->announce(ledger->context, &finding, finding.first_run == ledger->run->id);
    return true;
}

bool ledger_enter(Ledger *ledger, Arena *arena, uint32_t target, const char *case_name,
                  const Diagnosis *diagnosis, Error *error) {
    Entry *entry = entry_for(ledger, arena, diagnosis->signature);
    if (!entry->unsaved)
        entry->unsaved = NEW_ARRAY(ledger->arena, Unsaved, ledger->run->targets.count);
    entry->seen++;
    entry->seen_in_run++;
    entry->recognisable |= diagnosis->reduced;
    // Cases that are not reduced can come by the thousand, and a write for each would hold them up.
    if (diagnosis->smallest.size &&
        (diagnosis->reduced || signature_is_due(entry->seen_in_run) || entry->seen_in_run == 1)) {
        if (!store_cases(ledger, arena, target, entry, diagnosis, error))
            return false;
    } else {
        Unsaved *unsaved = &entry->unsaved[target];
        if (unsaved->count++ == 0)
            snprintf(unsaved->first_case, sizeof unsaved->first_case, "%s", case_name);
    }
    return entry->seen_in_run > 1 ||
           (ledger_save(ledger, nullptr, error) && announce_entry(ledger, arena, entry, error));
}

static bool read_leftover(const Ledger *ledger, Arena *arena, const char *signature,
                          Finding *finding, FindingCase *found, Error *error) {
    return store_finding(ledger->store, arena, signature, finding, error) &&
           store_case(ledger->store, arena, finding->id, CASE_SMALLEST, found, error);
}

static uint32_t target_named(const Run *run, const char *name) {
    for (uint32_t i = 0; i < run->targets.count; i++)
        if (strcmp(run->targets.items[i].target.name, name) == 0)
            return i;
    return NONE;
}

bool ledger_leftovers(const Ledger *ledger, Arena *arena, Leftovers *leftovers, Error *error) {
    for (uint32_t i = 0; i < ledger->entries.count; i++) {
        const Entry *entry = ledger->entries.items[i];
        Finding finding;
        FindingCase found;
        if (!entry->is_leftover)
            continue;
        if (!read_leftover(ledger, arena, entry->signature, &finding, &found, error))
            return false;
        const uint32_t target = target_named(ledger->run, finding.target);
        if (target != NONE)
            LIST_PUSH(arena, leftovers,
                      (Leftover){entry->signature, target,
                                 failure_pack(arena, &found.test_case, &found.verdict)});
    }
    return true;
}

bool ledger_enter_leftover(Ledger *ledger, Arena *arena, uint32_t target, const char *leftover,
                           const Diagnosis *diagnosis, Error *error) {
    Finding finding;
    FindingCase found;
    if (!read_leftover(ledger, arena, leftover, &finding, &found, error) ||
        !ledger_enter(ledger, arena, target, found.verdict.file, diagnosis, error))
        return false;
    // If this run has added to it meanwhile, it stands for more than the case that was looked at.
    if ((diagnosis->smallest.size && !diagnosis->reduced) || seen_in_run(ledger, leftover))
        return true;
    find(ledger, leftover)->is_closed = true;
    return store_change_state(ledger->store, finding.id, FINDING_IGNORED, "fuzz",
                              arena_printf(arena, CLOSED_NOTE "%s", diagnosis->signature), error);
}

bool ledger_save(Ledger *ledger, const Coverages *coverage, Error *error) {
    const Run *run = ledger->run;
    store_begin(ledger->store);
    for (uint32_t i = 0; i < ledger->entries.count; i++) {
        const Entry *entry = ledger->entries.items[i];
        for (uint32_t target = 0; entry->unsaved && target < run->targets.count; target++) {
            Unsaved *unsaved = &entry->unsaved[target];
            if (unsaved->count)
                store_sighting(ledger->store, run->id, entry->signature,
                               &run->targets.items[target].target, unsaved->first_case,
                               unsaved->count, error);
            unsaved->count = 0;
        }
    }
    store_update_run(ledger->store, run, coverage, error);
    return store_commit(ledger->store, error);
}

bool ledger_summary(const Ledger *ledger, Arena *arena, SeenList *seen, Error *error) {
    Findings findings;
    if (!store_findings(ledger->store, arena, &findings, error))
        return false;
    for (uint32_t i = 0; i < findings.count; i++) {
        const uint64_t count = seen_in_run(ledger, findings.items[i].signature);
        if (count)
            LIST_PUSH(arena, seen, (Seen){findings.items[i], count});
    }
    return true;
}
