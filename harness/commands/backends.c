// shdiff backends: what this machine can test.
#include "core/process.h"
#include "harness/cli/command.h"
#include "reports/text.h"
#include "reports/verdict_report.h"

typedef struct {
    const char *option, *value;
    const char *version; // or why it cannot be used
    bool usable;
} Offer;

typedef LIST(Offer) Offers;

static void add_backend(Arena *arena, const char *name, Offers *offers) {
    Error error;
    Target *const target = target_open(arena, &(TargetSpec){.backend = name}, ISOLATE_ALL, &error);
    LIST_PUSH(arena, offers,
              (Offer){"-b", name, target ? target->version : arena_strdup(arena, error.message),
                      target != nullptr});
    target_close(target);
}

static void add_translator(Arena *arena, const char *name, Offers *offers) {
    Error error;
    Target *const target =
        target_open(arena, &(TargetSpec){.via = {&name, 1, 1}}, ISOLATE_ALL, &error);
    LIST_PUSH(
        arena, offers,
        (Offer){"--via", name,
                target ? target->translators.items[0]->version : arena_strdup(arena, error.message),
                target != nullptr});
    target_close(target);
}

static Offers find_offers(Arena *arena) {
    Offers offers = {};
    for (const BackendKind *const *kind = backend_kinds; *kind; kind++) {
        Strings names = {};
        if ((*kind)->list)
            (*kind)->list(arena, &names);
        else if (strcmp((*kind)->name, "ref") == 0)
            LIST_PUSH(arena, &names, (*kind)->name);
        for (uint32_t i = 0; i < names.count; i++)
            add_backend(arena, names.items[i], &offers);
    }
    static const char *const linked[] = {"spirv-opt", "glslang", "spirv-cross"};
    for (size_t i = 0; i < COUNT_OF(linked); i++)
        add_translator(arena, linked[i], &offers);
    if (process_find(arena, "spirv-opt"))
        add_translator(arena, "spirv-opt {passes} {in} -o {out}", &offers);
    return offers;
}

static void print_json(const Offers *offers) {
    json_t *const backends = json_array();
    json_t *const translators = json_array();
    for (uint32_t i = 0; i < offers->count; i++) {
        const Offer *const offer = &offers->items[i];
        json_array_append_new(strcmp(offer->option, "-b") == 0 ? backends : translators,
                              json_pack("{so sb so}", "name", text_json(offer->value), "usable",
                                        offer->usable, offer->usable ? "version" : "message",
                                        text_json(offer->version)));
    }
    json_print(stdout, json_pack("{so so}", "backends", backends, "translators", translators));
}

static int run(const Invocation *invocation, Error *error) {
    (void)error;
    Arena *const arena = invocation->arena;
    const Offers offers = find_offers(arena);
    if (invocation->json) {
        print_json(&offers);
        return EXIT_AGREE;
    }
    Table table = {.arena = arena};
    for (uint32_t i = 0; i < offers.count; i++) {
        const Offer *const offer = &offers.items[i];
        table_row(&table);
        table_cell(&table, "%s %s", offer->option, text_shell_word(arena, offer->value));
        table_cell(&table, "%s%s",
                   offer->usable ? "" : "cannot be used: ", offer->version ? offer->version : "");
    }
    table_print(&table, stdout, 0);
    return EXIT_AGREE;
}

const Command command_backends = {
    .name = "backends",
    .usage = "",
    .summary = "List the backends and translators that this machine can test",
    .examples = "shdiff backends\n",
    .shared = TAKES_JSON,
    .run = run,
};
