// A translator with faults planted in it:  --via 'planted NAME[,NAME...] {in} {out}'
// Without arguments it lists them.
#include "core/system.h"
#include "tests/tools/planted/faults/faults.h"

#include <stdlib.h>

static bool translate(Arena *arena, char *const *arguments, Error *error) {
    PlantedFaults faults = {};
    Bytes bytes;
    if (!faults_named(arena, arguments[0], &faults, error) ||
        !file_read(arena, arguments[1], &bytes, error))
        return false;
    Words words = {arena_copy(arena, bytes.data, bytes.size), (uint32_t)(bytes.size / 4)};
    const Module *const module = module_parse(arena, words, nullptr, error);
    return module && faults_plant(arena, module, &faults, &words, nullptr, error) &&
           file_write(arguments[2], words.data, words.count * sizeof(uint32_t), error);
}

static bool list_faults(Arena *arena, Error *error) {
    PlantedFaults faults = {};
    puts("usage: planted all|none|NAME[,NAME...] IN OUT\n");
    const bool named = faults_named(arena, "all", &faults, error);
    for (uint32_t i = 0; i < faults.count; i++)
        printf("%-28s %s\n", faults.items[i]->name,
               faults.items[i]->report ? faults.items[i]->report : "");
    return named;
}

int main(int count, char **arguments) {
    Arena *const arena = arena_create();
    Error error;
    const bool done =
        count == 4 ? translate(arena, arguments + 1, &error) : list_faults(arena, &error);
    arena_destroy(arena);
    if (done)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    if (error.kind == ERROR_CRASH)
        abort();
    return 1;
}
