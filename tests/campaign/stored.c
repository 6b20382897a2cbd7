// Which target is a stored finding's own, and which may be opened without being given again.
#include "harness/campaign/stored.h"
#include "harness/campaign/failure.h"
#include "tests/support/support.h"

static bool may_open(TargetRecord record) {
    TargetSpec spec;
    return target_spec_of_record(&record, &spec);
}

Test(stored, a_label_does_not_vouch_for_another_kind_of_target) {
    Error error;
    Target *target = target_open(test_arena(), &(TargetSpec){.backend = "ref", .label = "nightly"},
                                 ISOLATE_NOTHING, &error);
    const TargetRecord same = target_record(test_arena(), target);
    TargetRecord others[] = {same, same, same};
    others[0].backend = "vulkan:radv";
    others[1].via = (Strings){&(const char *){"spirv-opt"}, 1, 1};
    others[2].profile.subgroup_size *= 2;
    cr_expect_null(target_difference(test_arena(), target, &same, VERDICT_MISMATCH));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect_not_null(target_difference(test_arena(), target, &others[i], VERDICT_MISMATCH));
    target_close(target);
}

Test(stored, only_what_is_built_in_or_installed_is_opened) {
    const char *linked = "spirv-opt", *command = "spirv-opt -O {in} -o {out}", *setting = "A=1";
    cr_expect(may_open((TargetRecord){.backend = "jit:avx2"}));
    cr_expect(may_open((TargetRecord){.backend = "vulkan:llvmpipe", .via = {&linked, 1, 1}}));
    cr_expect_not(may_open((TargetRecord){.backend = "ref", .via = {&command, 1, 1}}));
    cr_expect_not(may_open((TargetRecord){.backend = "vulkan:driver.json"}));
    cr_expect_not(may_open((TargetRecord){.backend = "vulkan:build/driver"}));
    cr_expect_not(may_open((TargetRecord){.backend = "recorded:results"}));
    cr_expect_not(may_open((TargetRecord){.backend = "vulkan", .env = {&setting, 1, 1}}));
    cr_expect_not(may_open((TargetRecord){.backend = "ref", .validator = "spirv-val"}));
}
