// The GLSL printer, against the truth. The linked glslang has bugs of its own, which these cases
// meet now and then; a fault of the printer's would spoil more of them, or be refused.
#include "tests/generator/fixtures.h"

#include "harness/check/check.h"

Test(glsl, means_what_its_truth_does) {
    constexpr uint32_t SEEDS = 300;
    Arena *const lasting = arena_create();
    TargetSpec spec = {.backend = "ref", .timeout = 600};
    LIST_PUSH(lasting, &spec.via, "glslang");
    Error error;
    Target *const target = target_open(lasting, &spec, ISOLATE_ALL, &error);
    cr_assert(target, "%s", error.message);
    const GenerateOptions options = full_options(true);
    const PrepareOptions prepare = prepare_options_for(target);
    uint32_t counts[VERDICT_COUNT] = {};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        arena_reset(test_arena());
        const Case generated = case_of_seed(seed, &options);
        Prepared prepared;
        cr_assert(prepare_generated(test_arena(), &generated, &prepare, &prepared, &error));
        counts[check(test_arena(), &prepared, target, nullptr).kind]++;
    }
    cr_expect(counts[VERDICT_AGREE] >= SEEDS * 95 / 100, "%u agree", counts[VERDICT_AGREE]);
    cr_expect(counts[VERDICT_MISMATCH] + counts[VERDICT_REJECTED] <= SEEDS / 50,
              "%u differ and %u are refused", counts[VERDICT_MISMATCH], counts[VERDICT_REJECTED]);
    target_close(target);
    arena_destroy(lasting);
}
