// Looks over each function once, however often it is inlined: in what order to lower its blocks,
// which values leave their loops, and which variables cannot be promoted or are only tables.
#include "backends/jit/lower/lowering.h"

// A promoted variable is indexed by comparing and selecting, once for each element.
enum { MOST_SELECTED_ELEMENTS = 4 };

typedef struct {
    Arena *arena;
    const Module *module;
    Survey survey;
} Surveyor;

typedef struct {
    uint32_t block, next; // the next successor to visit
} Visit;

// A search that goes to a construct's merge block first, and then to its continue target, finishes
// with them first; so in the reverse order they follow the construct's body.
static Id successor(const Module *module, const Block *block, uint32_t index) {
    const uint32_t declared = (block->merge != 0) + (block->continue_target != 0);
    if (index < declared)
        return index == 0 ? block->merge : block->continue_target;
    const Instruction *terminator = &module->instructions[block->last];
    const uint32_t count = instruction_target_count(module, terminator);
    index -= declared;
    return index < count ? instruction_target(module, terminator, count - 1 - index) : 0;
}

static BlockOrder order_blocks(const Surveyor *surveyor, const Function *function) {
    const Module *module = surveyor->module;
    const uint32_t count = function->block_count;
    uint32_t *finished = NEW_ARRAY(surveyor->arena, uint32_t, count), first = count;
    bool *seen = NEW_ARRAY(surveyor->arena, bool, count);
    Visit *stack = NEW_ARRAY(surveyor->arena, Visit, count + 1);
    stack[0].block = function->first_block;
    for (uint32_t depth = MIN(count, 1U); depth > 0;) {
        Visit *visit = &stack[depth - 1];
        seen[visit->block - function->first_block] = true;
        const Id next = successor(module, &module->blocks.items[visit->block], visit->next++);
        if (!next) {
            finished[--first] = visit->block;
            depth--;
        } else if (!seen[module->ids[next].index - function->first_block]) {
            stack[depth++] = (Visit){module->ids[next].index, 0};
        }
    }
    return (BlockOrder){finished + first, count - first, 0};
}

static const BlockSurvey *survey_of(const Surveyor *surveyor, Id label) {
    return &surveyor->survey.blocks[surveyor->module->ids[label].index];
}

static uint32_t loop_end(const Surveyor *surveyor, uint32_t header) {
    return survey_of(surveyor, surveyor->module->blocks.items[header].merge)->position;
}

// Returns whether there are any.
static bool find_loops(const Surveyor *surveyor, BlockOrder order) {
    BlockSurvey *blocks = surveyor->survey.blocks;
    for (uint32_t i = 0; i < order.count; i++)
        blocks[order.items[i]].position = i;
    LIST(uint32_t) open = {};
    for (uint32_t i = 0; i < order.count; i++) {
        while (open.count && loop_end(surveyor, open.items[open.count - 1]) <= i)
            open.count--;
        if (surveyor->module->blocks.items[order.items[i]].continue_target)
            LIST_PUSH(surveyor->arena, &open, order.items[i]);
        blocks[order.items[i]].loop = open.count ? open.items[open.count - 1] : NONE;
    }
    return open.capacity > 0;
}

// A phi uses each operand at the end of the block that it comes from. Any other literal that looks
// like an id is taken for one, which costs only a needless phi.
static void note_uses(const Surveyor *surveyor, const Instruction *instruction, uint32_t position) {
    const Survey *survey = &surveyor->survey;
    const bool is_phi = instruction->op == OP_Phi;
    for (uint32_t i = 0; i + is_phi < instruction->operand_count; i += 1 + is_phi) {
        const Id id = instruction->operands[i];
        if (id >= surveyor->module->bound || !survey->ids[id].block)
            continue;
        const uint32_t loop = survey->blocks[survey->ids[id].block - 1].loop;
        const uint32_t used =
            is_phi ? survey_of(surveyor, instruction->operands[i + 1])->position : position;
        if (loop != NONE && used >= loop_end(surveyor, loop))
            survey->ids[id].leaves_loop = true;
    }
}

static bool selects_among_many(const Module *module, const Instruction *chain) {
    const Type *type = module->ids[chain->operands[0]].layout->type;
    uint64_t choices = 1;
    for (uint32_t i = 1; i < chain->operand_count && choices <= MOST_SELECTED_ELEMENTS; i++) {
        uint64_t index = 0;
        if (!module_constant(module, chain->operands[i], &index))
            choices *= type->count;
        type = type_child(type, (uint32_t)index);
    }
    return choices > MOST_SELECTED_ELEMENTS;
}

// `value` is what the pointer's whole target is given, or NONE if that is not known.
static void note_write(IdSurvey *ids, Id pointer, Id value) {
    IdSurvey *root = &ids[ids[pointer].root ? ids[pointer].root : pointer];
    root->stored = !ids[pointer].root && (!root->stored || root->stored == value) ? value : NONE;
}

static void note_pointers(const Surveyor *surveyor, const Instruction *instruction) {
    const Module *module = surveyor->module;
    IdSurvey *ids = surveyor->survey.ids;
    const Op op = instruction->op;
    if (op == OP_AccessChain || op == OP_InBoundsAccessChain || op == OP_CopyObject) {
        const Id base = instruction->operands[0], root = ids[base].root ? ids[base].root : base;
        ids[instruction->result].root = root;
        ids[root].indexed |= op != OP_CopyObject && selects_among_many(module, instruction);
    } else if (op == OP_Store || op == OP_CopyMemory || op == OP_AtomicStore) {
        note_write(ids, instruction->operands[0], op == OP_Store ? instruction->operands[1] : NONE);
    } else if (op == OP_Modf || op == OP_Frexp) {
        note_write(ids, instruction->operands[1], NONE);
    } else if (op == OP_FunctionCall) {
        const Function *callee = module_function(module, instruction->operands[0]);
        for (uint32_t i = 0; i < callee->parameter_count; i++) {
            const Id argument = instruction->operands[1 + i];
            ids[ids[argument].root ? ids[argument].root : argument].indexed |=
                ids[callee->parameters[i]].indexed;
            note_write(ids, argument, NONE);
        }
    }
}

static void survey_function(const Surveyor *surveyor, const Function *function) {
    const Module *module = surveyor->module;
    const BlockOrder order = order_blocks(surveyor, function);
    surveyor->survey.orders[module->ids[function->id].index] = order;
    const bool has_loops = find_loops(surveyor, order);
    for (uint32_t position = 0; position < order.count; position++) {
        const Block *block = &module->blocks.items[order.items[position]];
        for (uint32_t i = block->first + 1; i <= block->last; i++) {
            note_pointers(surveyor, &module->instructions[i]);
            if (module->instructions[i].type)
                surveyor->survey.ids[module->instructions[i].result].block =
                    order.items[position] + 1;
        }
    }
    for (uint32_t position = 0; has_loops && position < order.count; position++) {
        const Block *block = &module->blocks.items[order.items[position]];
        for (uint32_t i = block->first + 1; i <= block->last; i++)
            note_uses(surveyor, &module->instructions[i], position);
    }
}

Survey lower_survey(Arena *arena, const Module *module, const EntryPoint *entry) {
    const Surveyor surveyor = {arena,
                               module,
                               {NEW_ARRAY(arena, BlockOrder, module->functions.count),
                                NEW_ARRAY(arena, BlockSurvey, module->blocks.count),
                                NEW_ARRAY(arena, IdSurvey, module->bound)}};
    for (uint32_t i = 0; i < entry->functions.count; i++)
        survey_function(&surveyor, entry->functions.items[i]);
    return surveyor.survey;
}
