#include "tests/reference/support.h"

#include "core/editor.h"
#include "core/spirv_tools.h"

Case compute_case(Words words, const Setup *setup) {
    Arena *const arena = test_arena();
    Case test_case = test_case_of(words);
    const size_t input_size = MAX(setup->input_size, 4);
    const size_t output_size = setup->output_size ? setup->output_size : 4096;
    const Bytes data[] = {{setup->input ? arena_copy(arena, setup->input, input_size)
                                        : arena_alloc(arena, input_size),
                           input_size},
                          {arena_alloc(arena, output_size), output_size}};
    Step step = step_run(0);
    step.extent[0] = MAX(setup->workgroups, 1);
    for (uint32_t i = 0; i < COUNT_OF(data); i++) {
        case_add_resource(arena, &test_case, (Resource){.name = "buffer", .data = data[i]});
        LIST_PUSH(arena, &step.bindings, (Binding){.binding = i, .resource = i, .sampler = NONE});
    }
    LIST_PUSH(arena, &test_case.steps, step);
    return test_case;
}

Run run_case(const Case *test_case, ReferenceOptions options) {
    const Profile full = profile_full();
    Run run = {.test_case = *test_case};
    Error error = {};
    options.profile = options.profile ? options.profile : &full;
    cr_assert(case_is_bound(test_case, &error), "%s", error.message);
    cr_assert(reference_run(test_arena(), test_case, &options, &run.prediction, &error), "%s",
              error.message);
    return run;
}

Run run_words(Words words, const Setup *setup) {
    const Case test_case = compute_case(words, setup);
    return run_case(&test_case, setup->options);
}

Words compile_body(uint32_t lanes, const char *declarations, const char *body) {
    return test_compile(
        STAGE_COMPUTE, arena_printf(test_arena(),
                                    "#version 450\n"
                                    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                    "#extension GL_KHR_shader_subgroup_ballot : require\n"
                                    "#extension GL_KHR_shader_subgroup_clustered : require\n"
                                    "#extension GL_KHR_shader_subgroup_shuffle_relative : require\n"
                                    "#extension GL_KHR_shader_subgroup_vote : require\n"
                                    "layout(local_size_x = %u) in;\n"
                                    "layout(binding = 0) buffer F { float f[]; };\n"
                                    "layout(binding = 0) buffer I { int i[]; };\n"
                                    "layout(binding = 0) buffer U { uint u[]; };\n"
                                    "layout(binding = 1) buffer OF { float of[]; };\n"
                                    "layout(binding = 1) buffer OI { int oi[]; };\n"
                                    "layout(binding = 1) buffer OU { uint ou[]; };\n"
                                    "#define id gl_GlobalInvocationID.x\n"
                                    "%s\nvoid main() { %s }\n",
                                    lanes, declarations, body));
}

static const char *insert_before(const char *text, const char *mark, const char *line) {
    const char *const place = strstr(text, mark);
    cr_assert_not_null(place);
    return arena_printf(test_arena(), "%.*s%s\n%s", (int)(place - text), text, line, place);
}

Words with_float_mode(Words words, const char *mode, uint32_t width) {
    Arena *const arena = test_arena();
    Error error;
    const char *text = spirv_disassemble(arena, words, &error);
    text = insert_before(text, "OpCapability", arena_printf(arena, "OpCapability %s", mode));
    text = insert_before(text, "%1 = OpExtInstImport", "OpExtension \"SPV_KHR_float_controls\"");
    text = insert_before(text, "OpExecutionMode",
                         arena_printf(arena, "OpExecutionMode %%main %s %u", mode, width));
    return test_assemble(text);
}

Words with_decoration(Words words, Op op, SpvDecoration decoration) {
    const Module *const module = test_case_of(words).shaders.items[0].module;
    Editor *const editor = editor_open(test_arena(), module);
    for (uint32_t i = 0; i < module->instruction_count; i++)
        if (module->instructions[i].op == op)
            editor_decorate(editor, module->instructions[i].result, decoration, NO_WORDS);
    return editor_write(editor);
}

const Allowed *allowed_at(const Run *run, uint32_t offset) {
    const Cell *const cell = cells_find(&run->prediction.cells[OUTPUT_RESOURCE], offset);
    cr_assert_not_null(cell, "nothing was written at byte %u", offset);
    return &cell->allowed;
}

const Allowed *output(const Run *run, uint32_t word) {
    return allowed_at(run, 4 * word);
}

bool allows(const Allowed *allowed, double value) {
    return allowed_contains(allowed, scalar_from_double((Scalar)allowed->scalar, value));
}

void expect_exact(const Allowed *allowed, double value) {
    const bool is_zero = allowed->kind == ALLOWED_RANGE &&
                         scalar_is_float((Scalar)allowed->scalar) && allowed->low.real == 0 &&
                         allowed->high.real == 0;
    cr_expect((allowed->kind == ALLOWED_EXACT || is_zero) && allows(allowed, value),
              "allowed: %s; expected exactly %.9g", allowed_format(test_arena(), allowed), value);
}

void expect_kind(const Allowed *allowed, AllowedKind kind, Reason reason) {
    cr_expect(allowed->kind == kind && allowed->reason == reason,
              "allowed: %s, as %s; expected: %s", allowed_format(test_arena(), allowed),
              reason_text((Reason)allowed->reason), reason_text(reason));
}

void expect_no_fault(const Run *run) {
    cr_assert_eq(run->prediction.faults.count, 0, "%s",
                 reason_text(run->prediction.faults.items[0].reason));
}

void expect_fault(const Run *run, Reason reason, bool certain) {
    cr_assert_gt(run->prediction.faults.count, 0, "no fault; expected: %s", reason_text(reason));
    const Fault *const fault = &run->prediction.faults.items[0];
    cr_expect_eq(fault->reason, reason, "%s; expected: %s", reason_text(fault->reason),
                 reason_text(reason));
    cr_expect_eq(fault->certain, certain, "%s", reason_text(reason));
}
