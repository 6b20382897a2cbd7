// What {passes} may become.
#include "backends/translate/translator.h"
#include "tests/support/support.h"

enum { DRAWS = 2000 };

// Every draw, each between two newlines and blanks.
static const char *draws(const char *description, const char *only, const char *skip) {
    Error error;
    const PassPool *pool = pass_pool_create(test_arena(), description, only, skip, &error);
    cr_assert(pool, "%s", error.message);
    Random random = {1};
    Text text = {};
    for (int i = 0; i < DRAWS; i++)
        text_append(test_arena(), &text, "\n %s \n", pass_pool_draw(test_arena(), pool, &random));
    return text_string(&text);
}

Test(passes, are_recipes_single_passes_and_lists) {
    const char *all = draws("spirv-opt", nullptr, nullptr);
    cr_expect(strstr(all, "\n -O \n") && strstr(all, "\n -Os \n") && strstr(all, "\n --ccp \n"));
    cr_expect(strstr(all, " --ccp --"));
    cr_expect(strstr(all, "--ssa-rewrite --loop-unroll-partial=3 "));
    cr_expect_not(strstr(all, "\n --merge-return") || strstr(all, "relaxed"));
}

Test(passes, a_skipped_one_is_not_hidden_in_a_recipe) {
    const char *all = draws("spirv-opt", nullptr, "vector-dce,--ccp");
    cr_expect_not(strstr(all, "vector-dce") || strstr(all, "ccp") || strstr(all, " -O "));
    cr_expect(strstr(all, "--wrap-opkill --eliminate-dead-branches --merge-return --inline"));
}

Test(passes, can_be_narrowed_to_one_that_is_not_drawn_by_default) {
    const char *all = draws("spirv-opt", "convert-relaxed-to-half", nullptr);
    cr_expect_eq(strlen(all), DRAWS * strlen("\n --convert-relaxed-to-half \n"));
}

Test(passes, come_only_from_the_help_of_a_command) {
    const char *tool = test_file("opt.sh", "printf '  --ccp\\n  --loop-unroll-partial\\n'");
    const char *command = arena_printf(test_arena(), "sh %s {passes} {in} {out}", tool);
    const char *all = draws(command, nullptr, nullptr);
    cr_expect(strstr(all, "--ccp") && strstr(all, "--loop-unroll-partial="));
    cr_expect_not(strstr(all, "--loop-unroll ") || strstr(all, "-O") || strstr(all, "ssa-rewrite"));
}

Test(passes, two_pools_draw_what_they_share) {
    Error error;
    const PassPool *shared = pass_pool_intersect(
        test_arena(),
        pass_pool_create(test_arena(), "spirv-opt", "O,ccp,vector-dce", nullptr, &error),
        pass_pool_create(test_arena(), "spirv-opt", "Os,ccp", nullptr, &error));
    for (uint64_t seed = 0; seed < 50; seed++)
        cr_expect_str_eq(pass_pool_draw(test_arena(), shared, &(Random){seed}), "--ccp");
}

Test(passes, a_misspelt_name_is_an_error) {
    Error error;
    cr_expect_null(pass_pool_create(test_arena(), "spirv-opt", "cpp", nullptr, &error));
    cr_expect_null(pass_pool_create(test_arena(), "spirv-opt", nullptr, "vectr-dce", &error));
    cr_expect(strstr(error.message, "--vectr-dce"));
    cr_expect_null(pass_pool_create(test_arena(), "spirv-opt", "ccp", "ccp", &error));
}

Test(passes, a_recipe_written_out_does_what_it_did) {
    const Case test_case = test_case_of(test_compile(
        STAGE_COMPUTE, "#version 450\nlayout(binding = 0) buffer B { int x; };\n"
                       "int f(int a) { int t[2] = {a, 3}; if (a > 1) return t[1]; return t[0]; }\n"
                       "void main() { for (int i = 0; i < 2; i++) x += f(x) * (1 + 1); }\n"));
    Error error;
    Translator *optimiser = translator_open(test_arena(), "spirv-opt", &error);
    const char *const recipes[] = {"-O", "-Os", "--legalize-hlsl"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        Translation whole, expanded;
        TranslateRequest request = {&test_case.shaders.items[0], recipes[i], 10};
        cr_assert(optimiser->translate(optimiser, test_arena(), &request, &whole, &error));
        request.passes = passes_expand(test_arena(), recipes[i]);
        cr_assert(optimiser->translate(optimiser, test_arena(), &request, &expanded, &error));
        cr_expect_not(words_equal(whole.words, test_case.shaders.items[0].words));
        cr_expect(words_equal(whole.words, expanded.words), "%s", recipes[i]);
    }
}
