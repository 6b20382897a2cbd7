// `run --dump`, as a user asks for it.
#include "tests/jit/run.h"

#include <string.h>

static Finished dump(const char *listing) {
    test_file("square.comp", "#version 450\n"
                             "layout(local_size_x = 16) in;\n"
                             "layout(binding = 0) buffer B { uint words[]; };\n"
                             "void main() {\n"
                             "    uint i = gl_GlobalInvocationID.x;\n"
                             "    words[i] = words[i] * words[i] + (3 + 4) * i;\n"
                             "}\n");
    test_skip_without_jit();
    return SHDIFF("run", "square.comp", "-b", "jit", "--dump", listing);
}

Test(listings, ir_shows_each_stage_and_a_row_for_consecutive_words) {
    const Finished run = dump("ir");
    cr_assert_eq(run.status, 0, "%s", run.err);
    const char *linear = strstr(run.out, "; linear");
    cr_assert(strstr(run.out, "; structured") && linear, "%s", run.out);
    cr_assert(strstr(linear, "read_row") && strstr(linear, "write_row"), "%s", linear);
    cr_assert_null(strstr(linear, "gather"), "%s", linear);
}

Test(listings, asm_is_vector_code_without_calls) {
    const Finished run = dump("asm");
    cr_assert_eq(run.status, 0, "%s", run.err);
    cr_assert(strstr(run.out, "vpmulld") && !strstr(run.out, "call"), "%s", run.out);
}

Test(listings, another_name_is_refused) {
    const Finished run = dump("tree");
    cr_assert_eq(run.status, 2);
    cr_assert(strstr(run.err, "'ir' or 'asm'") || strstr(run.out, "'ir' or 'asm'"), "%s", run.err);
}
