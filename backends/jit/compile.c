#include "backends/jit/compile.h"

#include "backends/jit/lower/lower.h"
#include "backends/jit/passes/passes.h"

const char *const jit_pass_names[PASS_COUNT] = {
    [PASS_FOLD] = "fold",           [PASS_NUMBER] = "number-values",
    [PASS_DEAD_CODE] = "dead-code", [PASS_UNIFORMITY] = "uniformity",
    [PASS_HOIST] = "hoist",
};

enum { NODES_AN_INSTRUCTION = 4 }; // a guess, to size the IR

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
    if (compiler->validates && !ir_validate(ir, ir->bailout->error))
        longjmp(ir->bailout->jump, 1);
}

bool jit_compile(Arena *scratch, Arena *arena, const Compiler *compiler, const Case *test_case,
                 const Step *step, const Space *space, const RunOptions *options, MachineCode *code,
                 Error *error) {
    Bailout bailout = {.error = error};
    if (setjmp(bailout.jump))
        return false;
    const Module *module = test_case->shaders.items[step->shader].module;
    Ir structured, linear;
    ir_init(&structured, scratch, &bailout, compiler->set->lanes, skipped_pass(options),
            NODES_AN_INSTRUCTION * module->instruction_count);
    const uint32_t frame_used = lower_step(&structured, test_case, step, space);
    finish_stage(compiler, options, &structured);

    Analysis analysis = ir_find_uniformity(&structured);
    ir_hoist(&structured, &analysis);
    ir_linearise(&structured, &analysis, &linear);
    finish_stage(compiler, options, &linear);

    *code = machine_compile(arena, &linear, compiler->set, compiler->encoder, frame_used);
    if (dumps(options, "asm"))
        compiler->set->disassemble(code->code, options->dump_file);
    return true;
}
