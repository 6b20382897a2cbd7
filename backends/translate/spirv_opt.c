// The linked spirv-opt. With no flags after its name, it runs {passes}.
#include "backends/translate/kinds.h"
#include "core/optimiser.h"
#include "core/spirv_tools.h"

typedef struct {
    Translator base;
    Strings flags;
} LinkedOptimiser;

typedef struct {
    Arena *arena;
    Text log;
    Words words;
} Output;

static void keep_message(void *context, const char *message) {
    Output *output = context;
    if (output->log.count < PROCESS_LOG_BYTES)
        text_append(output->arena, &output->log, "%s\n", message);
}

static void keep_module(void *context, const uint32_t *words, size_t count) {
    Output *output = context;
    output->words =
        (Words){arena_copy(output->arena, words, count * sizeof *words), (uint32_t)count};
}

static bool translate(Translator *translator, Arena *arena, const TranslateRequest *request,
                      Translation *translation, Error *error) {
    Strings flags;
    *translation = (Translation){};
    if (!passes_substitute(arena, ((LinkedOptimiser *)translator)->flags, "", request->passes,
                           &flags, error))
        return false;
    const Words words = words_for_arguments(arena, request->shader, flags);
    Output output = {.arena = arena};
    const OptimiserOutcome outcome = optimiser_run(&(OptimiserRequest){
        .flags = flags.items,
        .flag_count = flags.count,
        .words = words.data,
        .word_count = words.count,
        .context = &output,
        .on_message = keep_message,
        .on_module = keep_module,
    });
    const char *log = text_string(&output.log);
    *translation = (Translation){output.words, *log ? log : nullptr};
    if (outcome == OPTIMISER_BAD_FLAG)
        return fail(error, ERROR_UNSUPPORTED, "the linked spirv-opt does not take %s",
                    request->passes);
    return outcome == OPTIMISER_DONE ||
           refusal_from_log(arena, log, "a pass failed, with no message", error);
}

Translator *linked_spirv_opt_open(Arena *arena, Strings options, Error *error) {
    LinkedOptimiser *optimiser = NEW(arena, LinkedOptimiser);
    optimiser->base = (Translator){.version = spirv_tools_version(),
                                   .takes_passes = options.count == 0,
                                   .profile = profile_full(),
                                   .translate = translate};
    for (uint32_t i = 0; i < options.count; i++) {
        const char *flag = options.items[i];
        if (strcmp(flag, "{passes}") == 0) {
            optimiser->base.takes_passes = true;
        } else if (!linked_spirv_opt_knows(flag)) {
            error_set(error, ERROR_INPUT, "the linked spirv-opt has no pass %s", flag);
            return nullptr;
        }
        LIST_PUSH(arena, &optimiser->flags, flag);
    }
    if (options.count == 0)
        LIST_PUSH(arena, &optimiser->flags, "{passes}");
    return &optimiser->base;
}

bool linked_spirv_opt_knows(const char *flag) {
    return optimiser_run(&(OptimiserRequest){.flags = &flag, .flag_count = 1}) == OPTIMISER_DONE;
}
