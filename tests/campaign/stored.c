// Which stored targets may be opened without being given again.
#include "harness/campaign/stored.h"
#include "tests/support/support.h"

static bool may_open(TargetRecord record) {
    TargetSpec spec;
    return target_spec_of_record(&record, &spec);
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
