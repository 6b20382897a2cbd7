#include "harness/reduction/probed_run.h"

#include "core/lane_index.h"
#include "core/spirv_tools.h"
#include "harness/check/judge.h"
#include "harness/check/prepare.h"
#include "reducers/draft.h"

enum { UNWRITTEN = 0xa5 }; // what the probes' buffer starts as

static uint32_t place_of_copy(const Module *module, uint32_t instruction) {
    uint32_t place = instruction + 1;
    if (module->instructions[instruction].op != OP_FunctionParameter) {
        while (module->instructions[place].op == OP_Phi ||
               module->instructions[place].op == OP_Line)
            place++;
        return place;
    }
    while (module->instructions[place].op != OP_Label)
        place++;
    return function_code_start(module,
                               &module->functions.items[module_block_at(module, place)->function]);
}

// Each probe is put on a copy of its value. That keeps the probe's selects and extracts from
// forming a pattern with the instruction, which a faulty rule might match though the instruction is
// right.
static bool add_copies(ProbedRun *run, const Case *test_case, const uint32_t *instructions,
                       uint32_t count, Case *copied) {
    const Module *const module = test_case->shaders.items[0].module;
    Editor *const editor = editor_open(run->arena, module);
    Id *const copies = NEW_ARRAY(run->arena, Id, count);
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *const site = &module->instructions[instructions[i]];
        editor_seek(editor, place_of_copy(module, instructions[i]));
        copies[i] = editor_emit(editor, OP_CopyObject, site->type, WORDS(site->result));
    }
    Error error;
    if (!case_with_words(run->arena, test_case, 0, editor_write(editor), copied, &error))
        return false;
    const Module *const edited = copied->shaders.items[0].module;
    for (uint32_t i = 0; i < count; i++)
        LIST_PUSH(
            run->arena, &run->probes.list,
            (Probe){.instruction = module_index_of(edited, edited->ids[copies[i]].definition)});
    for (uint32_t i = 0; i < count; i++)
        run->by_instruction[instructions[i]] = &run->probes.list.items[i];
    return true;
}

ProbedRun *probed_run(Arena *arena, const ProbeRequest *request) {
    const Module *const module = request->test_case->shaders.items[0].module;
    ProbedRun *const run = NEW(arena, ProbedRun);
    *run = (ProbedRun){
        .arena = arena,
        .target = request->target,
        .probes = {.occurrences = request->counting == COUNT_NOTHING ? 1 : request->occurrences,
                   .counts_atomically = request->counting == COUNT_ATOMICALLY,
                   .fill = UNWRITTEN},
        .by_instruction = NEW_ARRAY(arena, const Probe *, module->instruction_count),
        .verdict = VERDICT_UNSUPPORTED};
    const PrepareOptions options = prepare_options_for(request->target);
    Case copied;
    Prepared prepared;
    Error error;
    if (add_copies(run, request->test_case, request->instructions, request->count, &copied) &&
        probes_add(arena, &copied, &run->probes, &run->probed, &error) &&
        prepare_frozen(arena, &run->probed, &options, &prepared, &error))
        run->verdict = check(arena, &prepared, request->target, &run->evidence).kind;
    return run;
}

static const uint8_t *observed(const ProbedRun *run, uint32_t offset) {
    return run->evidence.observation.memory[run->probes.resource].data + offset;
}

static WrongLeaf judge_cell(const ProbedRun *run, Cell cell, uint32_t leaf) {
    const Allowed allowed = judge_allowed(&cell.allowed, run->target->spec.tolerance);
    const uint64_t actual = scalar_load((Scalar)allowed.scalar, observed(run, cell.offset));
    return (WrongLeaf){actual != allowed.nominal && !allowed_contains(&allowed, actual), cell, leaf,
                       actual};
}

WrongLeaf probed_run_wrong_leaf(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                                uint32_t row, const Allowed *traced) {
    const Probe *const probe = run->by_instruction[instruction];
    const Cells *const cells = &run->evidence.judged.prediction.cells[run->probes.resource];
    WrongLeaf wrong = {};
    for (uint32_t leaf = 0; !wrong.is_wrong && leaf < probe->type->leaf_count; leaf++) {
        // A leaf is several cells if it is packed.
        const uint32_t start = probe_offset(&run->probed, &run->probes, probe, lane, row, leaf);
        const uint32_t size = MAX(scalar_size(type_leaf(probe->type, leaf)->scalar), 4);
        const Cell *cell = cells_find(cells, start);
        if (cell && traced && size == 8) {
            wrong = judge_cell(run, (Cell){traced[leaf], start, lane, cell->store, 0}, leaf);
            continue;
        }
        for (; !wrong.is_wrong && cell && cell < cells->items + cells->count &&
               cell->offset < start + size;
             cell++)
            wrong = judge_cell(run, *cell, leaf);
    }
    return wrong;
}

bool probed_run_is_unwritten(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                             uint32_t row) {
    const uint32_t offset =
        probe_offset(&run->probed, &run->probes, run->by_instruction[instruction], lane, row, 0);
    return scalar_load(SCALAR_U32, observed(run, offset)) == UNWRITTEN * 0x01010101U;
}

// The entry point becomes a loop whose header runs twice, with a copy of the constant in it.
static Id emit_control(Editor *editor, const Shader *shader, Id type, Id constant) {
    const Function *const entry = shader->entry_point->function;
    const uint32_t first = shader->module->blocks.items[entry->first_block].first;
    for (uint32_t i = first + 1; i < entry->last; i++)
        editor_remove(editor, i);
    editor_seek(editor, entry->last);
    const Id header = editor_new_id(editor);
    const Id latch = editor_new_id(editor);
    const Id merge = editor_new_id(editor);
    editor_emit(editor, OP_Branch, 0, WORDS(header));
    editor_emit_as(editor, header, OP_Label, 0, NO_WORDS);
    const Id again = editor_emit(editor, OP_Phi, editor_type(editor, SCALAR_BOOL, 1),
                                 WORDS(editor_constant(editor, SCALAR_BOOL, true),
                                       shader->module->instructions[first].result,
                                       editor_constant(editor, SCALAR_BOOL, false), latch));
    const Id copy = editor_emit(editor, OP_CopyObject, type, WORDS(constant));
    editor_emit(editor, OP_LoopMerge, 0, WORDS(merge, latch, SpvLoopControlMaskNone));
    editor_emit(editor, OP_BranchConditional, 0, WORDS(again, latch, merge));
    editor_emit_as(editor, latch, OP_Label, 0, NO_WORDS);
    editor_emit(editor, OP_Branch, 0, WORDS(header));
    editor_emit_as(editor, merge, OP_Label, 0, NO_WORDS);
    editor_emit(editor, OP_Return, 0, NO_WORDS);
    return copy;
}

// A null type is u32. A control that cannot be made or run says nothing against the probes.
static bool control_passes(ProbeRequest request, const Type *type, const Allowed *leaves) {
    Arena *const arena = arena_create();
    const Shader *const shader = &request.test_case->shaders.items[0];
    Editor *const editor = editor_open(arena, shader->module);
    uint64_t bits[MAX_PORT_LEAVES];
    for (uint32_t leaf = 0; leaves && leaf < type->leaf_count; leaf++)
        bits[leaf] = leaves[leaf].nominal;
    const Id copy = type ? emit_control(editor, shader, type->id,
                                        constant_of(editor, type, leaves ? bits : nullptr))
                         : emit_control(editor, shader, editor_type(editor, SCALAR_U32, 1),
                                        editor_constant(editor, SCALAR_U32, 1));
    const Words words = editor_write(editor);
    Case control;
    Error error;
    VerdictKind verdict = VERDICT_UNSUPPORTED;
    if (spirv_validate(words, &error) &&
        case_with_words(arena, request.test_case, 0, words, &control, &error)) {
        const Module *const module = control.shaders.items[0].module;
        const uint32_t site = module_index_of(module, module->ids[copy].definition);
        control.expectations.count = 0;
        request.test_case = &control;
        request.instructions = &site;
        request.count = 1;
        verdict = probed_run(arena, &request)->verdict;
    }
    arena_destroy(arena);
    return verdict != VERDICT_MISMATCH && verdict != VERDICT_WEAKENED;
}

bool probes_can_count(const Case *test_case, Target *target, Counting counting) {
    return control_passes((ProbeRequest){test_case, target, .counting = counting, .occurrences = 3},
                          nullptr, nullptr);
}

bool probes_can_show(const Case *test_case, Target *target, const Type *type,
                     const Allowed *leaves) {
    return control_passes((ProbeRequest){test_case, target, .counting = COUNT_NOTHING}, type,
                          leaves);
}
