#include "harness/triage/folders.h"

#include <stdlib.h>

const char *file_state_name(FileState state) {
    static const char *const names[FILE_STATE_COUNT] = {
        "", "identical", "changed", "added", "removed", "fixed", "broken", "both-invalid"};
    return names[state];
}

static int compare_names(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

bool folder_shaders(Arena *arena, const char *folder, Strings *names, Error *error) {
    Strings files = {};
    if (!folder_list(arena, folder, &files, error))
        return false;
    for (uint32_t i = 0; i < files.count; i++)
        if (load_wants(files.items[i]))
            LIST_PUSH(arena, names, files.items[i]);
    if (names->count == 0)
        return true;
    qsort((void *)names->items, names->count, sizeof *names->items, compare_names);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < names->count; i++)
        if (strcmp(names->items[i], names->items[kept - 1]) != 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
    return true;
}

TriageResult unreadable_result(Arena *arena, const char *path, const Error *error) {
    return (TriageResult){.verdict = {.kind = VERDICT_UNSUPPORTED,
                                      .file = path,
                                      .stage = STAGE_OTHER,
                                      .obstructed = error->kind == ERROR_INPUT,
                                      .message = arena_strdup(arena, error->message)}};
}

// Whether it holds a valid module, even one that shdiff does not run.
static bool is_valid(Arena *arena, const char *path, const TriageOptions *options, Error *error) {
    LoadedList loaded = {};
    if (!triage_load(arena, path, options, &loaded, error))
        return error->kind == ERROR_UNSUPPORTED;
    for (uint32_t i = 0; i < loaded.count; i++)
        if (loaded.items[i].error.kind == ERROR_INVALID) {
            *error = loaded.items[i].error;
            return false;
        }
    return true;
}

static bool have_same_bytes(Arena *arena, const char *first, const char *second) {
    Bytes old;
    Bytes new;
    Error error;
    return file_read(arena, first, &old, &error) && file_read(arena, second, &new, &error) &&
           old.size == new.size && memcmp(old.data, new.data, old.size) == 0;
}

static FileState state_of(Arena *arena, const char *old_path, const char *new_path,
                          TriageResults *results) {
    const bool same_bytes = have_same_bytes(arena, old_path, new_path);
    bool changed = results->count == 0;
    for (uint32_t i = 0; i < results->count; i++) {
        const VerdictKind kind = results->items[i].verdict.kind;
        if (verdict_is_finding(kind))
            return FILE_BROKEN;
        // What did not run cannot be called the same.
        changed |= results->items[i].changed || kind == VERDICT_UNSUPPORTED ||
                   results->items[i].witness.prediction.faults.count > 0;
        if (same_bytes)
            results->items[i].verdict.blocks_not_run.count = 0; // they hide no change
    }
    return changed && !same_bytes ? FILE_CHANGED : FILE_IDENTICAL;
}

static bool any_ran(const TriageResults *results) {
    for (uint32_t i = 0; i < results->count; i++)
        if (results->items[i].verdict.kind != VERDICT_UNSUPPORTED)
            return true;
    return false;
}

FileState compare_files(Arena *arena, const char *old_path, const char *new_path,
                        const TriageOptions *options, Target *const *targets, uint32_t target_count,
                        TriageResults *results) {
    if (!file_exists(new_path))
        return FILE_REMOVED;
    if (!file_exists(old_path))
        return FILE_ADDED;
    Error error = {};
    if (!triage_pair(arena, old_path, new_path, options, targets, target_count, results, &error))
        LIST_PUSH(arena, results, unreadable_result(arena, old_path, &error));
    if (any_ran(results))
        return state_of(arena, old_path, new_path, results);
    const bool was_valid = is_valid(arena, old_path, options, &error);
    const bool is_now_valid = is_valid(arena, new_path, options, &error);
    if (!was_valid) {
        results->count = 0;
        return is_now_valid ? FILE_FIXED : FILE_BOTH_INVALID;
    }
    if (!is_now_valid) {
        results->count = 1;
        results->items[0] = unreadable_result(arena, new_path, &error);
        results->items[0].verdict.kind = VERDICT_INVALID;
        results->items[0].verdict.obstructed = false;
    }
    return state_of(arena, old_path, new_path, results);
}
