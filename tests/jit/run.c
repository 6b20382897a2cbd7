#include "tests/jit/run.h"

#include "backends/jit/jit.h"
#include "backends/jit/machine/machine.h"

extern const BackendKind backend_kind_jit;

Backends test_jits(void) {
    static Backends jits; // each test is a process, so they stay open until it ends
    if (jits.count)
        return jits;
    Strings names = {};
    backend_kind_jit.list(test_arena(), &names);
    for (uint32_t i = 0; i < names.count; i++) {
        Error error;
        Backend *jit = backend_kind_jit.open(test_arena(), strchr(names.items[i], ':') + 1, &error);
        cr_assert(jit, "%s", error.message);
        jit_set_checks(jit, (JitChecks){.validates = true});
        LIST_PUSH(test_arena(), &jits, jit);
    }
    LIST_PUSH(test_arena(), &jits, nullptr);
    return jits;
}

void test_skip_without_jit(void) {
    if (!instruction_set_avx2.is_supported())
        cr_skip_test("the JIT does not serve this processor");
}

Case test_dispatch(Words words, uint32_t word_count) {
    static const uint32_t one = 1;
    Arena *arena = test_arena();
    Case test_case = test_case_of(words);
    const Bytes contents[] = {{arena_alloc(arena, 4 * word_count), 4 * word_count},
                              {(const uint8_t *)&one, sizeof one}};
    Step step = step_run(0);
    for (uint32_t i = 0; i < COUNT_OF(contents); i++) {
        const Resource buffer = {.kind = RESOURCE_BUFFER, .name = "buffer", .data = contents[i]};
        LIST_PUSH(arena, &step.bindings,
                  (Binding){.binding = i,
                            .resource = case_add_resource(arena, &test_case, buffer),
                            .sampler = NONE});
    }
    LIST_PUSH(arena, &test_case.steps, step);
    return test_case;
}

Case test_kernel(const char *declarations, const char *main, uint32_t word_count) {
    const char *glsl = arena_printf(test_arena(),
                                    "#version 450\n"
                                    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                    "#extension GL_KHR_shader_subgroup_ballot : require\n"
                                    "layout(local_size_x = %d) in;\n"
                                    "layout(binding = 0) buffer Words { uint words[]; };\n"
                                    "layout(binding = 1) buffer One { uint one; };\n"
                                    "#define lane gl_GlobalInvocationID.x\n"
                                    "%s\nvoid main() {\n%s\n}\n",
                                    TEST_LANES, declarations, main);
    return test_dispatch(test_compile(STAGE_COMPUTE, glsl), word_count);
}

const uint32_t *test_jit_run(Backend *jit, const Case *test_case, const RunOptions *options) {
    Observation observation;
    Error error;
    cr_assert(jit->run(jit, test_arena(), test_case, options ? options : &(RunOptions){},
                       &observation, &error),
              "%s: %s", jit->name, error.message);
    return (const uint32_t *)observation.memory[0].data;
}

static void expect_with_each_pass_skipped(Backend *jit, const char *kind, const Case *test_case,
                                          uint32_t (*expected)(uint32_t index)) {
    for (uint32_t pass = 0; pass <= jit->passes.count; pass++) {
        const char *skipped = pass ? jit->passes.items[pass - 1] : nullptr;
        const uint32_t *words =
            test_jit_run(jit, test_case, &(RunOptions){.skipped_pass = skipped});
        for (uint32_t i = 0; i < test_case->resources.items[0].data.size / 4; i++)
            if (words[i] != expected(i))
                cr_assert_fail("%s, %s, skipping %s: word %u is %#x, not %#x", jit->name, kind,
                               skipped ? skipped : "nothing", i, words[i], expected(i));
    }
}

void test_expect_words(const Case *test_case, uint32_t (*expected)(uint32_t index)) {
    FOR_EACH_JIT(jit) {
        jit_set_checks(jit, (JitChecks){.validates = true, .always_hot = true});
        expect_with_each_pass_skipped(jit, "hot", test_case, expected);
        jit_set_checks(jit, (JitChecks){.validates = true});
        expect_with_each_pass_skipped(jit, "cold", test_case, expected);
    }
}
