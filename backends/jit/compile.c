// The pipeline: lower, analyse, linearise, split, and make machine code.
#include "backends/jit/compile.h"

#include "backends/jit/lower/lower.h"
#include "backends/jit/passes/passes.h"

const char *const jit_pass_names[PASS_COUNT] = {
    [PASS_FOLD] = "fold",           [PASS_NUMBER] = "number-values",
    [PASS_DEAD_CODE] = "dead-code", [PASS_UNIFORMITY] = "uniformity",
    [PASS_HOIST] = "hoist",         [PASS_UNROLL] = "unroll",
    [PASS_HOT] = "hot-code",
};

enum {
    NODES_AN_INSTRUCTION = 4, // a guess, to size the IR
    FEWEST_HOT_LANES = 1 << 12,
};

static Pass skipped_pass(const RunOptions *options) {
    for (Pass pass = 0; options->skipped_pass && pass < PASS_COUNT; pass++)
        if (strcmp(options->skipped_pass, jit_pass_names[pass]) == 0)
            return pass;
    return PASS_COUNT;
}

static bool dumps(const RunOptions *options, const char *listing) {
    return options->dump && strcmp(options->dump, listing) == 0;
}

static void finish_stage(const Compiler *compiler, const RunOptions *options, Ir *ir) {
    ir_mark_live(ir);
    if (dumps(options, "ir"))
        ir_print(ir, options->dump_file);
    if (compiler->checks.validates && !ir_validate(ir, ir->bailout->error))
        longjmp(ir->bailout->jump, 1);
}

// What a step is lowered from.
typedef struct {
    const Case *test_case;
    const Step *step;
    const Space *space;
    const Shader *shader;
    Unrolling unrolling;
} Source;

static uint32_t lower(Source *source, const Ir *settings, Ir *structured) {
    ir_init(structured, settings, NODES_AN_INSTRUCTION * source->shader->module->instruction_count);
    return lower_step(structured, source->test_case, source->step, source->space,
                      &source->unrolling);
}

// Lowers a large step for trial, to learn which loops to unroll and how many lanes to run at once.
static void plan_hot_code(Source *source, Ir *settings) {
    if (settings->skipped != PASS_UNROLL)
        source->unrolling.stays_a_loop =
            NEW_ARRAY(settings->arena, bool, source->shader->module->blocks.count);
    Ir trial;
    uint32_t frame_used = lower(source, settings, &trial);
    if (source->unrolling.overreached)
        frame_used = lower(source, settings, &trial);
    ir_mark_live(&trial);
    const Analysis analysis = ir_find_uniformity(&trial);
    settings->lanes = ir_choose_lanes(&trial, &analysis, source->shader, frame_used);
}

static bool compile(Arena *arena, const Compiler *compiler, Source source, Ir settings,
                    const RunOptions *options, MachineCode *code, Error *error) {
    Bailout bailout = {.error = error};
    if (setjmp(bailout.jump))
        return false;
    settings.bailout = &bailout;
    if (settings.hot)
        plan_hot_code(&source, &settings);

    Ir structured, linear, split;
    const uint32_t frame_used = lower(&source, &settings, &structured);
    finish_stage(compiler, options, &structured);

    Analysis analysis = ir_find_uniformity(&structured);
    ir_hoist(&structured, &analysis);
    ir_linearise(&structured, &analysis, &linear);
    finish_stage(compiler, options, &linear);

    const bool is_wide = settings.lanes > settings.width;
    if (is_wide) {
        ir_split(&linear, &split);
        finish_stage(compiler, options, &split);
    }

    *code = machine_compile(arena, is_wide ? &split : &linear, compiler->set, compiler->encoder,
                            frame_used);
    code->lanes = settings.lanes;
    if (dumps(options, "asm"))
        compiler->set->disassemble(code->code, options->dump_file);
    return true;
}

bool jit_compile(Arena *scratch, Arena *arena, const Compiler *compiler, const Case *test_case,
                 const Step *step, const Space *space, const RunOptions *options, MachineCode *code,
                 Error *error) {
    const Source source = {test_case, step, space, &test_case->shaders.items[step->shader], {}};
    Ir settings = {.arena = scratch,
                   .width = compiler->set->lanes,
                   .lanes = compiler->set->lanes,
                   .skipped = skipped_pass(options)};
    settings.hot =
        settings.skipped != PASS_HOT &&
        (compiler->checks.always_hot || step_lane_count(test_case, step) >= FEWEST_HOT_LANES);
    if (compile(arena, compiler, source, settings, options, code, error))
        return true;
    if (!settings.hot || error->kind != ERROR_UNSUPPORTED)
        return false;
    settings.hot = false; // which is smaller, and may be within the limits
    return compile(arena, compiler, source, settings, options, code, error);
}
