// Generates and prepares the case of a seed.
#include "harness/campaign/seeds.h"

#include "core/spirv_tools.h"
#include "harness/campaign/mutants.h"
#include "harness/check/check.h"

#include <inttypes.h>

bool recipe_set_stages(Recipe *recipe, const char *name, Error *error) {
    for (Stage stage = 0; name && stage < STAGE_OTHER; stage++)
        if (strcmp(name, stage_name(stage)) == 0)
            recipe->stages = 1U << stage;
    return !name || recipe->stages ||
           fail(error, ERROR_INPUT, "--stage takes compute, vertex or fragment, not '%s'", name);
}

GenerateOptions recipe_options(const Recipe *recipe, const Target *target) {
    return (GenerateOptions){.profile = target->profile,
                             .glsl = target->reads_glsl,
                             .stages = recipe->stages,
                             .instructions = recipe->instructions,
                             .avoided = recipe->avoided};
}

static bool profile_equal(const Profile *a, const Profile *b) {
    return a->features == b->features && a->spirv_version == b->spirv_version &&
           memcmp(a->float_modes, b->float_modes, sizeof a->float_modes) == 0 &&
           a->independent_float_modes == b->independent_float_modes &&
           a->subgroup_size == b->subgroup_size &&
           a->subgroup_operations == b->subgroup_operations &&
           a->subgroup_stages == b->subgroup_stages &&
           a->max_workgroup_lanes == b->max_workgroup_lanes &&
           a->sub_texel_bits == b->sub_texel_bits && a->mipmap_bits == b->mipmap_bits;
}

static bool take_same_cases(const Target *a, const Target *b) {
    return a->reads_glsl == b->reads_glsl && profile_equal(&a->profile, &b->profile) &&
           a->spec.tolerance.kind == b->spec.tolerance.kind &&
           a->spec.tolerance.ulp == b->spec.tolerance.ulp;
}

const char *seed_name(Arena *arena, const Recipe *recipe, uint64_t seed) {
    return recipe->artifacts.count ? recipe->artifacts.items[seed]
                                   : arena_printf(arena, "seed %" PRIu64, seed);
}

// From the bytes, or with none from the seed.
static bool generate(Arena *arena, const Recipe *recipe, uint64_t seed, const Bytes *bytes,
                     const Target *target, Prepared *prepared, Error *error) {
    const GenerateOptions options = recipe_options(recipe, target);
    const PrepareOptions prepare = prepare_options_for(target);
    const Choices choices = bytes ? choices_from_bytes(arena, *bytes) : (Choices){};
    Case generated;
    return (bytes ? generate_from_choices(arena, &choices, &options, &generated, nullptr, error)
                  : generate_from_seed(arena, seed, &options, &generated, error)) &&
           prepare_generated(arena, &generated, &prepare, prepared, error);
}

static bool make_case(Arena *arena, const Recipe *recipe, uint64_t seed, const Bytes *bytes,
                      const Target *target, SeedCase *out, Error *error) {
    if (!out->made_for || !take_same_cases(out->made_for, target)) {
        out->made_for = nullptr;
        if (!(recipe->parents.count
                  ? mutant_prepare(arena, &recipe->parents, seed, target, &out->prepared, error)
                  : generate(arena, recipe, seed, bytes, target, &out->prepared, error)))
            return false;
        out->made_for = target;
    }
    out->prepared.test_case.passes = nullptr;
    target_draw_passes(arena, target, &out->prepared.test_case);
    return true;
}

bool bytes_case(Arena *arena, Bytes bytes, const Target *target, SeedCase *out, Error *error) {
    return make_case(arena, &(Recipe){}, 0, &bytes, target, out, error);
}

bool seed_case(Arena *arena, const Recipe *recipe, uint64_t seed, const Target *target,
               SeedCase *out, Error *error) {
    if (!recipe->artifacts.count)
        return make_case(arena, recipe, seed, nullptr, target, out, error);
    Bytes bytes;
    if (!file_read(arena, recipe->artifacts.items[seed], &bytes, error) ||
        !bytes_case(arena, bytes, target, out, error))
        return false;
    out->prepared.test_case.name = recipe->artifacts.items[seed];
    return true;
}

bool seed_check(Arena *arena, const SeedCase *made, Target *target, Verdict *verdict,
                Error *error) {
    *verdict = check(arena, &made->prepared, target, nullptr);
    return !verdict_is_finding(verdict->kind) ||
           spirv_validate(made->prepared.test_case.shaders.items[0].words, error) ||
           error_prefix(error, "shdiff made an invalid module");
}
