// The Vulkan backend against the reference, on whichever software drivers are installed.
#include "corpus/load.h"
#include "harness/check/check.h"
#include "harness/check/prepare.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { DRAWS = 3 };
#define VALIDATION_LAYERS "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"

static Target *open_driver(const char *backend, const char *setting, bool compile_only) {
    TargetSpec spec = {.backend = backend, .compile_only = compile_only, .timeout = 60};
    if (setting)
        LIST_PUSH(test_arena(), &spec.env, setting);
    Error error;
    Target *target = target_open(test_arena(), &spec, ISOLATE_ALL, &error);
    if (!target)
        cr_skip_test("%s", error.message);
    return target;
}

static Prepared prepare_file(const char *path, const Target *target, uint32_t attempt) {
    LoadedList loaded = {};
    Case drawn;
    Prepared prepared;
    bool drew;
    Error error = {};
    const PrepareOptions options = prepare_options_for(target);
    const DrawOptions draw = {.attempt = attempt, .tameness = TAME_SOME};
    cr_assert(
        load_file(test_arena(), path, &(LoadOptions){}, &loaded, &error) &&
            (error = loaded.items[0].error).kind == ERROR_NONE &&
            inputs_draw(test_arena(), &loaded.items[0].test_case, &draw, &drawn, &drew, &error) &&
            prepare_frozen(test_arena(), &drawn, &options, &prepared, &error),
        "%s: %s", path, error.message);
    return prepared;
}

// `beyond` names the shaders that the driver may lack a feature for.
static void run_every_shader(Target *target, const char *beyond, uint32_t draws) {
    const char *folder = test_source_path("tests/vulkan/shaders");
    Strings files = {};
    cr_assert(folder_list(test_arena(), folder, &files, &(Error){}) && files.count > 0);
    for (uint32_t i = 0; i < files.count; i++) {
        const char *name = files.items[i];
        for (uint32_t attempt = 0; attempt < draws; attempt++) {
            const Prepared prepared =
                prepare_file(path_join(test_arena(), folder, name), target, attempt);
            Evidence evidence;
            const Verdict verdict = check(test_arena(), &prepared, target, &evidence);
            const char *log = evidence.observation.log;
            cr_expect(verdict.kind == VERDICT_AGREE ||
                          (verdict.kind == VERDICT_UNSUPPORTED && strstr(beyond, name)),
                      "%s, draw %u: %s: %s", name, attempt, verdict_name(verdict.kind),
                      verdict.message ? verdict.message : "");
            cr_expect(!log || !strstr(log, "Validation Error"), "%s: %s", name, log);
        }
    }
    target_close(target);
}

Test(driver, lavapipe_agrees_and_the_validation_layers_are_silent) {
    run_every_shader(open_driver("vulkan:llvmpipe", VALIDATION_LAYERS, false),
                     "narrow.frag narrow.vert", DRAWS);
}

Test(driver, a_lone_vertex_is_a_valid_point) {
    // In the foreground, what the driver itself leaks would be put down to shdiff.
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    const char *const bodies[] = {
        "x = 1;", "x = 1; gl_Position = vec4(1);",
        "x = 1; gl_PointSize = 3; if (gl_VertexIndex > 0) return; x = 2;"};
    const char *inputs = test_file("inputs.json", "{\"@extent\": [1, 1, 1]}");
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const char *source = arena_printf(
            test_arena(), "#version 450\nlayout(location = 0) out float x;\nvoid main() { %s }\n",
            bodies[i]);
        const Finished finished =
            SHDIFF(test_file("a.vert", source), "--inputs", inputs, "--foreground", "-b",
                   "vulkan:llvmpipe", "--env", VALIDATION_LAYERS);
        if (finished.status == 2 && strstr(finished.err, "Vulkan"))
            cr_skip_test("%s", finished.err);
        cr_expect(finished.status == 0 && !strstr(finished.out, "Validation Error"), "%s%s",
                  finished.out, finished.err);
    }
}

Test(driver, swiftshader_agrees) {
    run_every_shader(open_driver("vulkan:swiftshader", nullptr, false),
                     "narrow.frag narrow.vert wide.vert captured.frag", DRAWS);
}

Test(driver, radv_compiles_without_its_hardware) {
    run_every_shader(open_driver("vulkan:radv", "RADV_FORCE_FAMILY=navi21", true), "", 1);
}

Test(driver, a_device_without_hardware_is_never_judged_on_values) {
    Target *target = open_driver("vulkan:radv", "RADV_FORCE_FAMILY=navi21", false);
    const Prepared prepared =
        prepare_file(test_source_path("tests/vulkan/shaders/views.vert"), target, 0);
    const Verdict verdict = check(test_arena(), &prepared, target, nullptr);
    cr_expect(verdict.kind == VERDICT_UNSUPPORTED && strstr(verdict.message, "--compile-only"));
    target_close(target);
}

Test(driver, a_shader_beyond_a_limit_is_unsupported) {
    Target *target = open_driver("vulkan:llvmpipe", nullptr, false);
    const char *path = test_file("a.comp", "#version 450\n"
                                           "layout(set = 40, binding = 0) buffer B { uint x; };\n"
                                           "void main() { x = 1; }\n");
    const Prepared prepared = prepare_file(path, target, 0);
    const Verdict verdict = check(test_arena(), &prepared, target, nullptr);
    cr_expect(verdict.kind == VERDICT_UNSUPPORTED &&
              strstr(verdict.message, "maxBoundDescriptorSets"));
    target_close(target);
}

static VerdictKind on_swiftshader_with_float64(const char *declarations, const char *code) {
    Target *target = open_driver("vulkan:swiftshader", nullptr, false);
    const char *text = arena_printf(
        test_arena(),
        "OpCapability Shader OpCapability Float64 OpCapability StorageInputOutput16\n"
        "OpExtension \"SPV_KHR_16bit_storage\" OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Fragment %%main \"main\" %%out OpExecutionMode %%main OriginUpperLeft\n"
        "OpDecorate %%out Location 0 %%void = OpTypeVoid %%signature = OpTypeFunction %%void\n"
        "%%float = OpTypeFloat 32 %%one = OpConstant %%float 1 %s\n"
        "%%out = OpVariable %%pointer Output %%main = OpFunction %%void None %%signature\n"
        "%%entry = OpLabel %s OpStore %%out %%9 OpReturn OpFunctionEnd\n",
        declarations, code);
    const Prepared prepared = prepare_file(test_file("a.spvasm", text), target, 0);
    const VerdictKind kind = check(test_arena(), &prepared, target, nullptr).kind;
    target_close(target);
    return kind;
}

Test(driver, a_capability_that_it_lacks_blocks_only_a_shader_that_needs_it) {
    cr_expect_eq(on_swiftshader_with_float64("%pointer = OpTypePointer Output %float",
                                             "%9 = OpFAdd %float %one %one"),
                 VERDICT_AGREE);
    cr_expect_eq(on_swiftshader_with_float64(
                     "%double = OpTypeFloat 64 %pointer = OpTypePointer Output %float",
                     "%wide = OpFConvert %double %one %9 = OpFConvert %float %wide"),
                 VERDICT_UNSUPPORTED);
    cr_expect_eq(
        on_swiftshader_with_float64("%half = OpTypeFloat 16 %pointer = OpTypePointer Output %half",
                                    "%9 = OpFConvert %half %one"),
        VERDICT_UNSUPPORTED);
}

Test(driver, a_kept_pipeline_serves_only_the_same_specialisation) {
    Target *target = open_driver("vulkan:llvmpipe", VALIDATION_LAYERS, false);
    const char *path = test_file("a.comp", "#version 450\n"
                                           "layout(constant_id = 3) const uint k = 1;\n"
                                           "layout(binding = 0) buffer B { uint x; };\n"
                                           "void main() { x = k; }\n");
    const Case loaded = prepare_file(path, target, 0).test_case;
    const uint32_t values[] = {5, 6, 5, 7, 8, 9, 10, 6, 6};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        Case test_case = case_copy(test_arena(), &loaded);
        test_case.shaders.items[0].specialisations =
            (Specialisations){&(Specialisation){3, values[i]}, 1, 1};
        Observation observation;
        cr_assert(target->backend->run(target->backend, test_arena(), &test_case,
                                       &(RunOptions){.timeout = 60, .may_reuse = true},
                                       &observation, &(Error){}));
        cr_expect_eq(scalar_load(SCALAR_U32, observation.memory[0].data), values[i]);
        cr_expect_null(observation.log, "%s", observation.log);
    }
    target_close(target);
}

Test(driver, repeats_leave_the_results_of_one_run) {
    Target *target = open_driver("vulkan:llvmpipe", nullptr, false);
    const Prepared prepared =
        prepare_file(test_source_path("tests/vulkan/shaders/resources.comp"), target, 0);
    const Case *test_case = &prepared.test_case;
    Observation observation;
    Error error;
    cr_assert(target->backend->run(target->backend, test_arena(), test_case,
                                   &(RunOptions){.timeout = 60, .repeats = 3}, &observation,
                                   &error));
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        cr_expect_arr_eq(observation.memory[i].data, prepared.prediction.memory[i].data,
                         test_case->resources.items[i].data.size);
    cr_expect(observation.compile_seconds > 0 && observation.run_seconds > 0);
    target_close(target);
}

Test(driver, one_that_is_not_there_is_named) {
    const char *const backends[][2] = {{"vulkan:no-such-gpu", "Vulkan"},
                                       {"vulkan:missing.json", "missing.json"}};
    for (size_t i = 0; i < COUNT_OF(backends); i++) {
        Error error;
        cr_expect_null(target_open(test_arena(), &(TargetSpec){.backend = backends[i][0]},
                                   ISOLATE_ALL, &error));
        cr_expect(error.kind == ERROR_INPUT && strstr(error.message, backends[i][1]), "%s",
                  error.message);
    }
}

Test(driver, without_a_loader_all_else_works) {
    test_file("libvulkan.so.1", "");
    const char *others = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH",
           arena_printf(test_arena(), "%s:%s", test_folder(), others ? others : ""), true);
    const char *path = test_source_path("tests/vulkan/shaders/views.vert");
    cr_expect_eq(SHDIFF(path).status, 0);
    const Finished finished = SHDIFF(path, "-b", "vulkan");
    cr_expect(finished.status == 2 && strstr(finished.err, "no Vulkan loader"), "%s", finished.err);
}
