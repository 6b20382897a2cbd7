// Picks a parent and makes a few mutations, each in the module that the last one left.
#include "corpus/mutator/mutation.h"

#include "core/spirv_tools.h"
#include "corpus/reorder.h"

#include <inttypes.h>

constexpr uint32_t MOST_MUTATIONS = 12;
constexpr uint64_t PURPOSE_PARENT = 0x6d7574; // the attempts' follow it

static bool (*const kinds[])(const Mutation *mutation) = {
    mutate_constant_to_input,
    mutate_constant_to_input,
    mutate_input_to_constant,
    mutate_constant,
    mutate_operator,
    mutate_operator,
    mutate_width,
    mutate_by_splicing,
    mutate_by_splicing,
    mutate_into_selection,
    mutate_into_loop,
};

static bool take_words(Arena *arena, Case *mutant, Words words, Error *error) {
    Shader *const shader = &mutant->shaders.items[0];
    shader->words = words;
    return shader_parse(arena, shader, error);
}

bool mutate_from_seed(Arena *arena, const Cases *corpus, uint64_t seed, uint32_t attempt,
                      const Profile *profile, Case *out, Error *error) {
    Random random = random_seeded(seed, PURPOSE_PARENT);
    const Case *const parent = &corpus->items[random_below(&random, corpus->count)];
    random = random_seeded(seed, PURPOSE_PARENT + 1 + attempt);
    *out = (Case){.name = arena_printf(arena, "seed %" PRIu64 " from %s", seed, parent->name),
                  .seed = seed};
    LIST_PUSH(arena, &out->shaders, parent->shaders.items[0]);
    Shader *const shader = &out->shaders.items[0];
    shader->glsl = nullptr;
    Id lane_word = 0;
    const bool is_last = attempt + 1 >= MUTATE_ATTEMPTS;
    for (uint32_t left = is_last ? 0 : 1 + random_below(&random, MOST_MUTATIONS >> attempt);
         left > 0; left--) {
        const Mutation mutation = {arena,
                                   &random,
                                   corpus,
                                   profile,
                                   out,
                                   shader->module,
                                   editor_open(arena, shader->module),
                                   parent->shaders.items[0].module->bound,
                                   &lane_word};
        if (kinds[random_below(&random, COUNT_OF(kinds))](&mutation) &&
            !take_words(arena, out, editor_write(mutation.editor), error))
            return error_prefix(error, "a mutant of %s", parent->name);
    }
    const bool reorders = is_last || random_chance(&random, 1, 4);
    if ((reorders &&
         !take_words(arena, out, reorder_blocks(arena, shader->module, &random), error)) ||
        !spirv_validate(shader->words, error))
        return error_prefix(error, "a mutant of %s", parent->name);
    return true;
}
