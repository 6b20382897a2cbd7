// How mark, replay and fuzz move a finding from state to state.
#include "tests/campaign/fixtures.h"

#include <stdio.h>

TestSuite(states, .init = log_a_finding);

static Finished fuzz_again(void) {
    const char *seed = text_at(
        json_array_get(json_object_get(JSON(0, "show", "1"), "sightings"), 0), "first_case");
    return SHDIFF("fuzz", "--via", COMPILER, SMALL_SHADERS, "--seed", seed + strlen("seed "),
                  "--cases", "1");
}

Test(states, fuzz_fails_only_on_what_is_new_or_regressed) {
    expect_status(fuzz_again(), 1);
    expect_status(SHDIFF("mark", "1", "confirmed", "--note", "it's <b>reported</b>"), 0);
    cr_expect_neq(fuzz_again().status, 1);
    cr_expect_str_eq(text_at(JSON(0, "show", "1"), "note"), "it's <b>reported</b>");
    expect_status(SHDIFF("mark", "1", "fixed"), 0);
    expect_status(fuzz_again(), 1);
    cr_expect_str_eq(state_of_first_finding(), "regressed");
    expect_status(SHDIFF("mark", "1", "done"), 2);
    expect_status(SHDIFF("mark", "99", "fixed"), 2);
}

Test(states, replay_follows_the_compiler) {
    expect_status(SHDIFF("replay", "--via", COMPILER), 1);
    cr_expect_str_eq(state_of_first_finding(), "new");
    install_compiler("none");
    expect_status(SHDIFF("replay", "--via", COMPILER), 0);
    cr_expect_str_eq(state_of_first_finding(), "fixed");
    install_compiler(FREQUENT_FAULT);
    expect_status(SHDIFF("replay", "1", "--via", COMPILER), 1);
    cr_expect_str_eq(state_of_first_finding(), "regressed");
}

Test(states, replay_calls_nothing_fixed_on_other_terms) {
    expect_status(SHDIFF("replay", "-b", "ref"), 0);
    install_compiler("none");
    expect_status(SHDIFF("replay", "--via", COMPILER, "--tolerance", "9ulp"), 0);
    expect_status(SHDIFF("replay", "--via", COMPILER, "--env", "OTHER=1"), 0);
    install_compiler("no-such-fault");
    expect_status(SHDIFF("replay", "--via", COMPILER), 1);
    cr_assert_eq(remove(test_file("compiler", "")), 0);
    expect_status(SHDIFF("replay", "--via", COMPILER), 2);
    cr_expect_str_eq(state_of_first_finding(), "new");
}

Test(states, replay_never_runs_a_stored_command) {
    install_compiler("none >ran");
    const Finished replayed = SHDIFF("replay");
    expect_status(replayed, 2);
    cr_expect(strstr(replayed.out, "shdiff replay --via './compiler {in} {out}'"), "%s",
              replayed.out);
    cr_expect_not(file_exists(path_join(test_arena(), test_folder(), "ran")));
    cr_expect_str_eq(state_of_first_finding(), "new");
}

Test(states, merge_carries_them_over) {
    expect_status(SHDIFF("mark", "1", "ignored"), 0);
    cr_expect_eq(number_at(JSON(0, "merge", "shdiff.db", "shdiff.db", "-o", "all.db"), "findings"),
                 1);
    cr_expect(json_equal(JSON(0, "show", "1"), JSON(0, "show", "1", "--db", "all.db")));
    cr_expect_eq(json_array_size(JSON(0, "findings", "--state", "new")), 0);
}
