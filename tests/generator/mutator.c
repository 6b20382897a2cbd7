// Mutants of the project's own shaders, and of generated ones, which hold every kind of
// instruction.
#include "tests/generator/fixtures.h"

#include "corpus/load.h"
#include "corpus/mutate.h"
#include "corpus/reorder.h"

static Cases starter_shaders(void) {
    const char *const folder = test_source_path("corpus/shaders");
    Strings files = {};
    Cases corpus = {};
    Error error;
    cr_assert(folder_list(test_arena(), folder, &files, &error));
    for (uint32_t i = 0; i < files.count; i++) {
        LoadedList loaded = {};
        if (load_wants(files.items[i]) &&
            load_file(test_arena(), path_join(test_arena(), folder, files.items[i]),
                      &(LoadOptions){}, &loaded, &error))
            LIST_PUSH(test_arena(), &corpus, loaded.items[0].test_case);
    }
    cr_assert(corpus.count >= 3);
    return corpus;
}

// The mutator validates what it gives, so that failure here means an invalid mutant.
static Case mutant_of(const Cases *corpus, uint64_t seed, uint32_t attempt,
                      const Profile *profile) {
    Case mutant;
    Error error;
    cr_assert(mutate_from_seed(test_arena(), corpus, seed, attempt, profile, &mutant, &error),
              "seed %u: %s", (uint32_t)seed, error.message);
    return mutant;
}

Test(mutator, makes_valid_mutants_of_anything) {
    const GenerateOptions options = full_options(false);
    Cases corpus = {};
    for (uint64_t seed = 0; seed < 100; seed++)
        LIST_PUSH(test_arena(), &corpus, case_of_seed(seed, &options));
    for (uint64_t seed = 0; seed < 400; seed++)
        mutant_of(&corpus, seed, 0, &options.profile);
}

Test(mutator, makes_new_shaders_that_are_mostly_defined) {
    constexpr uint32_t SEEDS = 100;
    const Cases corpus = starter_shaders();
    const PrepareOptions options = {.profile = profile_full(), .lane_steps = 1 << 14};
    uint32_t defined = 0, changed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const Case mutant = mutant_of(&corpus, seed, 0, &options.profile);
        const Case plain = mutant_of(&corpus, seed, MUTATE_ATTEMPTS - 1, &options.profile);
        PreparedList draws;
        Error error;
        cr_assert(prepare_loaded(test_arena(), &mutant, &(DrawOptions){.seed = seed}, 1, &options,
                                 &draws, &error),
                  "%s", error.message);
        defined += draws.items[0].prediction.faults.count == 0;
        changed += shader_of(&mutant)->words.count != shader_of(&plain)->words.count;
    }
    cr_expect(defined >= SEEDS * 3 / 4, "%u are defined", defined);
    cr_expect(changed >= SEEDS * 3 / 4, "%u are changed", changed);
}

Test(mutator, keeps_to_the_profile) {
    const GenerateOptions options = {.profile = {.spirv_version = SPIRV_VERSION(1, 3)},
                                     .stages = 1 << STAGE_COMPUTE};
    Cases corpus = {};
    LIST_PUSH(test_arena(), &corpus, case_of_seed(5, &options));
    for (uint64_t seed = 0; seed < 100; seed++) {
        const Case mutant = mutant_of(&corpus, seed, 0, &options.profile);
        cr_expect_eq(shader_of(&mutant)->module->capabilities.count, 1);
    }
}

Test(mutator, reorders_blocks_without_changing_results) {
    const GenerateOptions options = full_options(false);
    uint32_t moved = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        const Case original = case_of_seed(seed, &options);
        const Words words =
            reorder_blocks(test_arena(), shader_of(&original)->module, &(Random){seed});
        Case reordered;
        Error error;
        cr_assert(case_with_words(test_arena(), &original, 0, words, &reordered, &error));
        moved += !words_equal(words, shader_of(&original)->words);
        const Prediction before = predict(&original, &options.profile),
                         after = predict(&reordered, &options.profile);
        for (uint32_t i = 0; i < original.resources.count; i++)
            cr_expect(!original.resources.items[i].data.size ||
                          memcmp(before.memory[i].data, after.memory[i].data,
                                 original.resources.items[i].data.size) == 0,
                      "%s", original.name);
    }
    cr_expect(moved >= 10);
}
