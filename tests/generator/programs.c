// What holds of every generated program, and of a sample of them together.
#include "tests/generator/fixtures.h"

#include "core/random.h"

typedef struct {
    uint64_t all, checked, floats, checked_floats;
} Written;

static void count_written(const Case *test_case, const Prediction *prediction, Written *written) {
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        for (uint32_t j = 0; j < prediction->cells[i].count; j++) {
            const Allowed *const allowed = &prediction->cells[i].items[j].allowed;
            if (prediction->cells[i].items[j].store == NONE)
                continue;
            written->all++;
            written->checked += allowed_is_checked(allowed);
            written->floats += scalar_is_float(allowed->scalar);
            written->checked_floats +=
                scalar_is_float(allowed->scalar) && allowed_is_checked(allowed);
        }
}

Test(programs, are_valid_defined_and_checked) {
    constexpr uint32_t SEEDS = 500;
    const GenerateOptions options = full_options(false);
    Written written = {};
    uint32_t undefined = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        arena_reset(test_arena());
        const Case generated = case_of_seed(seed, &options);
        const Prediction prediction = predict(&generated, &options.profile);
        const uint64_t before = written.checked;
        count_written(&generated, &prediction, &written);
        undefined += prediction.faults.count > 0;
        cr_expect(case_lane_count(&generated) >= 64, "%s", generated.name);
        cr_expect(prediction.faults.count || written.checked > before, "%s checks nothing",
                  generated.name);
    }
    cr_expect(undefined <= SEEDS / 50, "%u are undefined at the first draw", undefined);
    cr_expect(100 * written.checked >= 95 * written.all);
    cr_expect(100 * written.checked_floats >= 95 * written.floats);
    cr_expect(3 * written.floats >= written.all);
}

// Bytes that no seed would give: few, all alike, or all large.
Test(programs, come_from_any_bytes) {
    Random random = {1};
    for (uint32_t round = 0; round < 240; round++) {
        arena_reset(test_arena());
        const size_t size = round < 20 ? round : random_below(&random, 3000);
        const uint8_t fill = (uint8_t)random_next(&random);
        uint8_t *const bytes = arena_alloc(test_arena(), size + 1);
        for (size_t i = 0; i < size; i++)
            bytes[i] =
                round % 3 == 0 ? fill : (uint8_t)random_next(&random) | (round % 3 == 1 ? 0x80 : 0);
        const GenerateOptions options = full_options(round % 4 == 0);
        const Case generated = case_of_bytes((Bytes){bytes, size}, &options);
        const Prediction prediction = predict(&generated, &options.profile);
        cr_expect(!prediction_certain_fault(&prediction), "round %u is undefined", round);
    }
}

Test(programs, are_small_from_no_bytes) {
    const GenerateOptions options = full_options(false);
    const Case generated = case_of_bytes((Bytes){}, &options);
    cr_expect(module_body_size(shader_of(&generated)->module) <= 8);
}

Test(programs, are_the_same_from_their_choices) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        const GenerateOptions options = full_options(seed % 2);
        const Case seeded = case_of_seed(seed, &options);
        const Case replayed =
            case_of_bytes(choices_to_bytes(test_arena(), &seeded.choices), &options);
        cr_assert(words_equal(shader_of(&seeded)->words, shader_of(&replayed)->words), "%s",
                  seeded.name);
        if (options.glsl)
            cr_expect_str_eq(shader_of(&seeded)->glsl, shader_of(&replayed)->glsl);
        for (uint32_t i = 0; i < seeded.resources.count; i++) {
            const Bytes first = seeded.resources.items[i].data,
                        second = replayed.resources.items[i].data;
            cr_expect(first.size == second.size &&
                      (!first.size || memcmp(first.data, second.data, first.size) == 0));
        }
    }
}

Test(programs, have_about_the_size_that_is_asked) {
    constexpr uint32_t SEEDS = 30;
    for (uint32_t size = 300; size <= 3000; size *= 10) {
        GenerateOptions options = full_options(false);
        options.instructions = size;
        uint32_t total = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            const Case generated = case_of_seed(seed, &options);
            total += shader_of(&generated)->module->instruction_count;
        }
        cr_expect(total / SEEDS > size * 3 / 4 && total / SEEDS < size * 5 / 4, "%u for %u",
                  total / SEEDS, size);
    }
}

Test(programs, keep_to_a_bare_profile) {
    static const SpvCapability guaranteed[] = {SpvCapabilityShader, SpvCapabilityDerivativeControl};
    const GenerateOptions options = {
        .profile = {.spirv_version = SPIRV_VERSION(1, 3), .subgroup_size = 4}};
    for (uint64_t seed = 0; seed < 300; seed++) {
        arena_reset(test_arena());
        const Case generated = case_of_seed(seed, &options);
        const Module *const module = shader_of(&generated)->module;
        cr_expect(module->version <= options.profile.spirv_version);
        for (uint32_t i = 0; i < module->capabilities.count; i++)
            cr_expect(module->capabilities.items[i] == guaranteed[0] ||
                          module->capabilities.items[i] == guaranteed[1],
                      "%s needs capability %u", generated.name, module->capabilities.items[i]);
    }
}

Test(programs, keep_to_a_stage) {
    for (Stage stage = 0; stage < STAGE_OTHER; stage++) {
        GenerateOptions options = full_options(false);
        options.stages = 1U << stage;
        for (uint64_t seed = 0; seed < 10; seed++) {
            const Case generated = case_of_seed(seed, &options);
            cr_expect_eq(shader_of(&generated)->entry_point->stage, stage);
        }
    }
}

Test(programs, leave_out_what_is_avoided) {
    static const Op avoided[] = {OP_Atanh,      OP_FMix,
                                 OP_UDiv,       OP_Frexp,
                                 OP_Kill,       OP_MatrixTimesVector,
                                 OP_ImageFetch, OP_GroupNonUniformIAdd,
                                 OP_BitCount};
    GenerateOptions options = full_options(false);
    for (size_t i = 0; i < COUNT_OF(avoided); i++)
        op_set_add(&options.avoided, avoided[i]);
    for (uint64_t seed = 0; seed < 400; seed++) {
        arena_reset(test_arena());
        const Case generated = case_of_seed(seed, &options);
        for (size_t i = 0; i < COUNT_OF(avoided); i++)
            cr_expect(!op_set_has(&shader_of(&generated)->entry_point->ops, avoided[i]),
                      "%s has %s", generated.name, operations[avoided[i]].name);
    }
}

Test(programs, hold_every_operation_that_shdiff_runs) {
    const GenerateOptions options = full_options(false);
    OpSet seen = {};
    for (uint64_t seed = 0; seed < 12000; seed++) {
        Case generated;
        Error error;
        arena_reset(test_arena());
        cr_assert(generate_from_seed(test_arena(), seed, &options, &generated, &error));
        const Module *const module = shader_of(&generated)->module;
        for (uint32_t i = 0; i < module->instruction_count; i++)
            op_set_add(&seen, module->instructions[i].op);
    }
    for (Op op = OP_Undef; op < OP_COUNT; op++)
        cr_expect(op_set_has(&seen, op), "%s is never generated", operations[op].name);
}
