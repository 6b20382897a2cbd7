// Generated cases against the reference, compiled in each way that the JIT has.
#include "backends/jit/jit.h"
#include "harness/check/check.h"
#include "harness/check/prepare.h"
#include "reports/verdict_report.h"
#include "tests/jit/run.h"

static void expect_agreement(uint64_t first_seed, uint32_t count, uint32_t instructions, bool hot) {
    Arena *arena = arena_create();
    FOR_EACH_JIT(jit) {
        Error error;
        const TargetSpec spec = {.backend = jit->name};
        Target *target = target_open(test_arena(), &spec, ISOLATE_NOTHING, &error);
        cr_assert(target, "%s", error.message);
        jit_set_checks(target->backend, (JitChecks){.validates = true, .always_hot = hot});
        const GenerateOptions generating = {.profile = target->profile,
                                            .instructions = instructions};
        const PrepareOptions preparing = prepare_options_for(target);
        uint32_t agreed = 0;
        for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
            Case generated;
            Prepared prepared;
            arena_reset(arena);
            cr_assert(generate_from_seed(arena, seed, &generating, &generated, &error) &&
                          prepare_generated(arena, &generated, &preparing, &prepared, &error),
                      "%s", error.message);
            const Verdict verdict = check(arena, &prepared, target, nullptr);
            cr_assert(!verdict_is_finding(verdict.kind) && verdict.kind != VERDICT_UNSUPPORTED,
                      "%s", verdict_text(arena, &verdict));
            agreed += verdict.kind == VERDICT_AGREE;
        }
        cr_assert_geq(agreed, count * 9 / 10, "%s: only %u of %u agree", jit->name, agreed, count);
        target_close(target);
    }
    arena_destroy(arena);
}

Test(generated, as_small_steps) {
    expect_agreement(1, 200, 300, false);
}

Test(generated, as_large_steps) {
    expect_agreement(1001, 200, 300, true);
}

Test(generated, with_more_values_than_registers) {
    expect_agreement(2001, 10, 3000, false);
    expect_agreement(3001, 10, 3000, true);
}
