// Signatures join what is one bug and part what is two, and known bugs are recognised.
#include "harness/reduction/signature.h"
#include "tests/reducers/helpers.h"

static const char *key_of(VerdictKind kind, const char *target, const char *culprit,
                          const char *message) {
    return signature_key(
        test_arena(),
        &(Verdict){.kind = kind, .target = target, .culprit = culprit, .message = message});
}

Test(signature, drops_the_numbers_and_names_of_a_message) {
    cr_assert_str_eq(key_of(VERDICT_CRASH, "jit", "jit",
                            "SIGABRT: /build/src/a.cpp:120: no 'name' for %12 at 0x7f00"),
                     "crash on jit: SIGABRT: _a.cpp:_: no _ for _ at _");
    cr_assert_str_eq(key_of(VERDICT_INVALID, "t | ref", "t", "ID 7 is unknown: %9 = OpFAdd %7 %7"),
                     "invalid on t: ID _ is unknown");
}

Test(signature, joins_the_messages_that_one_slip_gives) {
    static const char *const pairs[][2] = {
        {"OpStore Pointer <id> '3's type does not match Object <id> '4's type",
         "AtomicAnd: expected Value to be of type Result Type"},
        {"ID '7' has not been defined", "Block '9' is already a merge block for another header"},
        {"NoSignedWrap decoration may not be applied to SDiv",
         "NoSignedWrap decoration may not be applied to Bitcast"}};
    const char *last = "";
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *const key = key_of(VERDICT_INVALID, "spirv-opt", nullptr, pairs[i][0]);
        cr_expect_str_eq(key_of(VERDICT_INVALID, "spirv-opt", nullptr, pairs[i][1]), key);
        cr_expect_str_neq(key, last);
        last = key;
    }
}

Test(signature, names_the_link_at_fault_without_its_folder) {
    const char *const key = key_of(VERDICT_MISMATCH, "opt {in} | ref", "opt {in}", nullptr);
    cr_assert_str_eq(key_of(VERDICT_MISMATCH, "/new/opt {in} | jit", "/new/opt {in}", nullptr),
                     key);
    cr_assert_str_neq(key_of(VERDICT_MISMATCH, "opt {in} | jit", "jit", nullptr), key);
}

static const char *signature_for(const char *faults) {
    const Failing failing = failing_seed(faults, &(uint64_t){0});
    const Reduction reduction = reduced(&failing);
    return signature_of(test_arena(), &reduction.prepared.test_case, &reduction.verdict);
}

Test(signature, parts_bugs_that_share_an_operation) {
    cr_assert_str_neq(signature_for("UDiv=UMod"), signature_for("negated-unsigned-quotient"));
    cr_assert_str_neq(signature_for("hoisted-load"), signature_for("phi-reads-phi"));
}

static uint32_t recognised(Failing *failing, Strings known) {
    return signature_recognise(test_arena(), &known, failing->target, &failing->prepared,
                               &failing->verdict);
}

static const char *known_bugs[] = {
    "v1 wrong code on another | - | IMul", "v1 wrong code on planted | - | BitwiseXor",
    "v1 wrong code on planted | - | LoopMerge Phi", "v1 wrong code on planted | - | IMul"};
static const Strings known = {known_bugs, COUNT_OF(known_bugs), COUNT_OF(known_bugs)};
static const char mixed[] = "uo[lane] = (u[lane] ^ 5) * 3; fo[lane] = f[lane] - 1;";

Test(signature, recognises_the_operation_that_a_failure_needs) {
    Failing failing = failing_glsl(planted_target("IMul=IAdd"), "", mixed);
    cr_assert_eq(recognised(&failing, known), 3);
}

Test(signature, sees_a_new_bug_beside_a_known_one) {
    Failing failing = failing_glsl(planted_target("IMul=IAdd,FSub=FAdd"), "", mixed);
    cr_assert_eq(recognised(&failing, known), NONE);
    const Reduction reduction = reduced(&failing);
    cr_assert_str_eq(cause_of(&reduction), "- | FSub");
}

Test(signature, guesses_only_at_a_bug_that_the_case_has_everything_for) {
    const Failing looping = failing_seed("phi-reads-phi", &(uint64_t){0});
    const Failing straight = failing_glsl(planted_target("FSub=FAdd"), "", mixed);
    cr_assert_eq(signature_guess(test_arena(), &known, looping.target, &looping.prepared.test_case,
                                 &looping.verdict),
                 2);
    cr_assert_eq(signature_guess(test_arena(), &known, straight.target,
                                 &straight.prepared.test_case, &straight.verdict),
                 NONE);
}

Test(signature, steers_away_from_the_rarest_operation) {
    OpSet avoided = {};
    signature_avoid("v1 wrong code on t | folding | IAdd integer-min-max", &avoided);
    signature_avoid("v1 wrong code on t | - | LoopMerge Phi nested-loops", &avoided);
    for (Op op = 0; op < OP_COUNT; op++)
        cr_expect_eq(op_set_has(&avoided, op), op >= OP_SMin && op <= OP_UClamp, "%s",
                     operations[op].name);
}
