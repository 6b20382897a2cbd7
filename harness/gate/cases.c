// Gathers the gate's files and stored findings.
#include "harness/gate/gate.h"

#include "core/text_file.h"
#include "harness/triage/folders.h"
#include "reports/store/store.h"

#include <stdlib.h>

// An exported folder holds one case in several forms, what the compiler made of it, and its inputs
// under a name of their own.
static void add_file(Arena *arena, Gate *gate, const char *path, bool named) {
    while (starts_with(path, "./") && path[2] != '/')
        path += 2;
    const char *inputs = path_beside(arena, path, "inputs.json");
    const bool exported = file_exists(inputs) && file_exists(path_beside(arena, path, "case.spv"));
    const char *name = basename(path);
    if (exported && !named && strcmp(name, "case.spv") != 0 &&
        (starts_with(name, "case.") || starts_with(name, "translated.")))
        return;
    const bool takes_inputs =
        exported && starts_with(name, "case.") && strcmp(name, "case.amber") != 0;
    LIST_PUSH(arena, &gate->files, (GateFile){path, takes_inputs ? inputs : nullptr, named});
}

bool gate_add_path(Arena *arena, Gate *gate, const char *path, Error *error) {
    if (!folder_exists(path)) {
        add_file(arena, gate, path, true);
        return file_exists(path) || fail(error, ERROR_INPUT, "there is no file or folder %s", path);
    }
    Strings names = {};
    if (!folder_shaders(arena, path, &names, error))
        return false;
    for (uint32_t i = 0; i < names.count; i++)
        add_file(arena, gate, path_join(arena, path, names.items[i]), false);
    return names.count > 0 || fail(error, ERROR_INPUT, "there is no shader in %s", path);
}

static int compare_ids(const void *first, const void *second) {
    const GateFinding *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static bool add_findings(Arena *arena, Gate *gate, Store *store, const Strings *names,
                         Error *error) {
    Findings findings;
    if (!store_findings_named(store, arena, names, &findings, error))
        return false;
    for (const Finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        FindingCase found;
        if (finding->state == FINDING_IGNORED && !names->count)
            continue;
        if (!store_case(store, arena, finding->id, CASE_SMALLEST, &found, error))
            return false;
        LIST_PUSH(arena, &gate->findings,
                  (GateFinding){finding->id, finding->verdict, found.test_case});
    }
    if (gate->findings.count)
        qsort(gate->findings.items, gate->findings.count, sizeof(GateFinding), compare_ids);
    return true;
}

bool gate_add_findings(Arena *arena, Gate *gate, const char *database, const Strings *names,
                       Error *error) {
    Store *store = store_open(database, STORE_READ, error);
    const bool done = store && add_findings(arena, gate, store, names, error);
    store_close(store);
    return done;
}
