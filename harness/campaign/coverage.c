// An instruction was exercised if some lane ran its block. It was checked if it is also in the
// backward slice of a store whose value was checked. The slice follows operands, calls, variables
// and the branches of blocks in it, and takes no account of order.
#include "harness/campaign/coverage.h"

typedef struct {
    const Module *module;
    const uint8_t *blocks_run;
    bool *needed; // by id; for a variable or parameter, what is stored in it
    bool *sliced; // by instruction
    bool growing;
} Slice;

static void need(Slice *slice, Id id) {
    slice->growing |= !slice->needed[id];
    slice->needed[id] = true;
}

static bool is_pointer(const Module *module, Id id) {
    return module->ids[id].type && module->ids[id].type->kind == TYPE_POINTER;
}

static bool points_at_needed(const Slice *slice, Id pointer) {
    const Instruction *definition = slice->module->ids[pointer].definition;
    while (definition->op == OP_AccessChain || definition->op == OP_InBoundsAccessChain)
        definition = slice->module->ids[definition->operands[0]].definition;
    return slice->needed[definition->result];
}

static bool matters(const Slice *slice, const Instruction *instruction, bool in_sliced_function) {
    if (instruction->result && slice->needed[instruction->result])
        return true;
    if (operations[instruction->op].family == FAMILY_CONTROL && instruction->op != OP_Phi)
        return in_sliced_function;
    if (instruction->op == OP_Load || op_is_pure(instruction->op))
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction_operand_is_id(slice->module, instruction, i) &&
            is_pointer(slice->module, instruction->operands[i]) &&
            points_at_needed(slice, instruction->operands[i]))
            return true;
    return false;
}

static void include(Slice *slice, const Block *block, uint32_t index) {
    const Instruction *instruction = &slice->module->instructions[index];
    slice->sliced[index] = true;
    need(slice, slice->module->functions.items[block->function].id);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (instruction_operand_is_id(slice->module, instruction, i))
            need(slice, instruction->operands[i]);
}

static void grow(Slice *slice) {
    const Module *module = slice->module;
    for (uint32_t b = module->blocks.count; b-- > 0;) {
        const Block *block = &module->blocks.items[b];
        const Id function = module->functions.items[block->function].id;
        for (uint32_t i = block->last; slice->blocks_run[b] && i > block->first; i--)
            if (!slice->sliced[i] &&
                matters(slice, &module->instructions[i], slice->needed[function]))
                include(slice, block, i);
    }
}

static void include_checked_stores(Slice *slice, const Prepared *prepared) {
    for (uint32_t resource = 0; resource < prepared->test_case.resources.count; resource++) {
        const Cells *cells = &prepared->prediction.cells[resource];
        for (const Cell *cell = cells->items; cell < cells->items + cells->count; cell++) {
            if (cell->store == NONE || cell->shader != 0 || slice->sliced[cell->store] ||
                !allowed_is_checked(&cell->allowed))
                continue;
            const Block *block = module_block_at(slice->module, cell->store);
            if (!block)
                continue;
            // The output's other stores were not checked by this one, so its pointer is left out.
            const Instruction *store = &slice->module->instructions[cell->store];
            if (store->op == OP_Store) {
                slice->sliced[cell->store] = true;
                need(slice, slice->module->functions.items[block->function].id);
                need(slice, store->operands[1]);
            } else {
                include(slice, block, cell->store);
            }
        }
    }
}

static uint8_t scalar_of(const Type *type) {
    return type && type->kind >= TYPE_SCALAR && type->kind <= TYPE_MATRIX ? (uint8_t)type->scalar
                                                                          : SCALAR_COUNT;
}

// A comparison or store counts under the type that it is given; the rest, under their result's.
static uint8_t type_of(const Module *module, const Instruction *instruction) {
    if (instruction->op == OP_Store)
        return scalar_of(module->ids[instruction->operands[1]].type);
    if (operations[instruction->op].family == FAMILY_COMPARISON)
        return scalar_of(module->ids[instruction->operands[0]].type);
    return instruction->type ? scalar_of(module->ids[instruction->type].type) : SCALAR_COUNT;
}

void coverage_measure(Arena *arena, const Prepared *prepared, Arena *lasting, Uses *uses) {
    const Module *module = prepared->test_case.shaders.items[0].module;
    Slice slice = {.module = module,
                   .blocks_run = prepared->prediction.blocks_run[0],
                   .needed = NEW_ARRAY(arena, bool, module->bound),
                   .sliced = NEW_ARRAY(arena, bool, module->instruction_count)};
    include_checked_stores(&slice, prepared);
    while (slice.growing) {
        slice.growing = false;
        grow(&slice);
    }
    uint32_t (*listed_at)[SCALAR_COUNT + 1] = arena_alloc(arena, OP_COUNT * sizeof *listed_at);
    for (uint32_t b = 0; b < module->blocks.count; b++) {
        const Block *block = &module->blocks.items[b];
        for (uint32_t i = block->first + 1; slice.blocks_run[b] && i <= block->last; i++) {
            const Op op = module->instructions[i].op;
            if (operations[op].family == FAMILY_META)
                continue;
            const uint8_t type = type_of(module, &module->instructions[i]);
            if (!listed_at[op][type]) {
                LIST_PUSH(lasting, uses, (Use){(uint16_t)op, type, false});
                listed_at[op][type] = uses->count;
            }
            uses->items[listed_at[op][type] - 1].checked |= slice.sliced[i];
        }
    }
}

void coverage_add(CoverageTable *table, const Uses *uses) {
    for (uint32_t i = 0; i < uses->count; i++) {
        const Use *use = &uses->items[i];
        table->cases[use->op][use->type].exercised++;
        table->cases[use->op][use->type].checked += use->checked;
    }
}

Coverages coverage_rows(Arena *arena, const CoverageTable *table) {
    Coverages rows = {};
    for (Op op = 0; op < OP_COUNT; op++)
        for (Scalar type = 0; type <= SCALAR_COUNT; type++)
            if (table->cases[op][type].exercised)
                LIST_PUSH(
                    arena, &rows,
                    (Coverage){operations[op].name, type < SCALAR_COUNT ? scalar_name(type) : "",
                               table->cases[op][type].exercised, table->cases[op][type].checked});
    return rows;
}
