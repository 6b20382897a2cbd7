#include "harness/reduction/probed_run.h"

#include "core/lane_index.h"
#include "harness/check/judge.h"
#include "harness/check/prepare.h"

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

ProbedRun *probed_run(Arena *arena, const Case *test_case, Target *target,
                      const uint32_t *instructions, uint32_t count, uint32_t occurrences) {
    ProbedRun *const run = NEW(arena, ProbedRun);
    *run = (ProbedRun){
        .arena = arena,
        .target = target,
        .probes.occurrences = occurrences,
        .by_instruction =
            NEW_ARRAY(arena, const Probe *, test_case->shaders.items[0].module->instruction_count)};
    Case copied;
    Error error;
    if (!add_copies(run, test_case, instructions, count, &copied) ||
        !probes_add(arena, &copied, &run->probes, &run->probed, &error))
        return run;
    Bytes *const buffer = &run->probed.resources.items[run->probes.resource].data;
    buffer->data = memset(arena_alloc_raw(arena, buffer->size), UNWRITTEN, buffer->size);
    const PrepareOptions options = prepare_options_for(target);
    Prepared prepared;
    run->fails = prepare_frozen(arena, &run->probed, &options, &prepared, &error) &&
                 check(arena, &prepared, target, &run->evidence).kind == VERDICT_MISMATCH;
    return run;
}

static const uint8_t *observed(const ProbedRun *run, uint32_t offset) {
    return run->evidence.observation.memory[run->probes.resource].data + offset;
}

WrongLeaf probed_run_wrong_leaf(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                                uint32_t slot) {
    const Probe *const probe = run->by_instruction[instruction];
    const Cells *const cells = &run->evidence.judged.prediction.cells[run->probes.resource];
    for (uint32_t leaf = 0; leaf < probe->type->leaf_count; leaf++) {
        // A leaf is several cells if it is packed.
        const uint32_t start = probe_offset(&run->probed, &run->probes, probe, lane, slot, leaf);
        const uint32_t end = start + MAX(scalar_size(type_leaf(probe->type, leaf)->scalar), 4);
        for (const Cell *cell = cells_find(cells, start);
             cell && cell < cells->items + cells->count && cell->offset < end; cell++) {
            const Allowed allowed = judge_allowed(&cell->allowed, run->target->spec.tolerance);
            const uint64_t actual =
                scalar_load((Scalar)allowed.scalar, observed(run, cell->offset));
            if (actual != allowed.nominal && !allowed_contains(&allowed, actual))
                return (WrongLeaf){cell, leaf, actual};
        }
    }
    return (WrongLeaf){};
}

bool probed_run_is_unwritten(const ProbedRun *run, uint32_t instruction, uint32_t lane,
                             uint32_t slot) {
    const uint32_t offset =
        probe_offset(&run->probed, &run->probes, run->by_instruction[instruction], lane, slot, 0);
    return scalar_load(SCALAR_U32, observed(run, offset)) == UNWRITTEN * 0x01010101U;
}
