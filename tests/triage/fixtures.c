#include "tests/triage/fixtures.h"

#include "core/process.h"
#include "core/spirv_tools.h"

static const char *compute_source(const char *body) {
    return arena_printf(
        test_arena(),
        "#version 450\n"
        "layout(local_size_x = 4) in;\n"
        "layout(binding = 0) readonly buffer In { float xs[4], ys[4]; uint us[4], vs[4]; };\n"
        "layout(binding = 1) buffer Out { float f[4]; uint n[8]; };\n"
        "void main() {\n"
        "    uint lane = gl_LocalInvocationIndex, u = us[lane], v = vs[lane];\n"
        "    float x = xs[lane], y = ys[lane];\n"
        "    %s\n"
        "}\n",
        body);
}

const char *compute_file(const char *name, const char *body) {
    return test_file(name, compute_source(body));
}

const char *edited_file(const char *name, const char *body, const char *sed_script) {
    Arena *const arena = test_arena();
    Error error;
    const char *const path = test_file(
        name, spirv_disassemble(arena, test_compile(STAGE_COMPUTE, compute_source(body)), &error));
    const char *words[] = {"sed", "-i", "-E", sed_script, path};
    ProcessResult result;
    cr_assert(process_run(arena,
                          &(ProcessRequest){.words = {words, COUNT_OF(words), 0}, .timeout = 60},
                          &result, &error));
    cr_assert_eq(result.exit_code, 0, "%s", result.log);
    return path;
}

const char *via_script(const char *name, const char *script) {
    return arena_printf(test_arena(), "sh '%s' {in} {out}", test_file(name, script));
}

const char *via_sed(const char *name, const char *sed_script) {
    return via_script(name, arena_printf(test_arena(),
                                         "spirv-dis \"$1\" | sed -E '%s' | "
                                         "spirv-as --target-env spv1.3 - -o \"$2\"\n",
                                         sed_script));
}

json_t *document_of(Finished finished) {
    static json_t *kept;
    json_t *const document = json_loads(finished.out, 0, nullptr);
    cr_assert_not_null(document, "no JSON in: %s%s", finished.out, finished.err);
    if (!kept)
        kept = json_array();
    json_array_append_new(kept, document);
    return document;
}

json_t *result_at(json_t *document, size_t index) {
    return json_array_get(json_object_get(document, "results"), index);
}

const char *text_at(json_t *object, const char *key) {
    const char *const text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t number_at(json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

json_t *expect_verdict(int status, const char *verdict, Finished finished) {
    json_t *const document = document_of(finished);
    cr_expect_eq(finished.status, status, "exit %d: %.2000s%s", finished.status, finished.out,
                 finished.err);
    cr_expect_str_eq(text_at(document, "verdict"), verdict, "%.2000s", finished.out);
    return result_at(document, 0);
}
