// Results saved on one machine and judged on another.
#include "core/process.h"
#include "tests/support/support.h"

static const char source[] = "#version 450\n"
                             "layout(binding = 0) buffer B { uint x, y; };\n"
                             "void main() { y = (x & 0u) + 0x11223344u; }\n";

// Records a run of a.comp, and returns the recording's text.
static const char *record(void) {
    cr_assert_eq(SHDIFF("run", test_file("a.comp", source), "--save", "saved.json").status, 0);
    Bytes text;
    cr_assert(file_read(test_arena(), path_join(test_arena(), test_folder(), "saved.json"), &text,
                        &(Error){}));
    return (const char *)text.data;
}

static void expect_with_edit(const char *from, const char *to, int status, const char *printed) {
    const char *text = record();
    cr_assert(strstr(text, from));
    test_file("edited.json", text_replace(test_arena(), text, from, to));
    const Finished finished = SHDIFF("a.comp", "-b", "recorded:edited.json");
    cr_expect(finished.status == status &&
                  (strstr(finished.out, printed) || strstr(finished.err, printed)),
              "%s: %s%s", to, finished.out, finished.err);
}

Test(recorded, results_are_judged) {
    expect_with_edit("44332211", "44332211", 0, "AGREE");
    expect_with_edit("44332211", "45332211", 1, "MISMATCH");
}

Test(recorded, a_damaged_or_newer_file_is_refused) {
    expect_with_edit("44332211", "443322", 2, "damaged");
    expect_with_edit("\"profile\"", "\"other\"", 2, "damaged");
    expect_with_edit("\"shdiff_recording\": 1", "\"shdiff_recording\": 2", 2, "newer");
}

Test(recorded, results_of_another_case_are_never_judged) {
    record();
    const Finished seed = SHDIFF("a.comp", "-b", "recorded:saved.json", "--seed", "77");
    cr_expect(seed.status == 2 && strstr(seed.err, "other inputs"), "%s", seed.err);
    const Finished shader =
        SHDIFF(test_file("b.comp", text_replace(test_arena(), source, "44u", "45u")), "-b",
               "recorded:saved.json");
    cr_expect(shader.status == 2 && strstr(shader.err, "no run of this shader"), "%s", shader.err);
}
