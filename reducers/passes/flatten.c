// Puts what one lane computed in a straight line, with every value in sight. Cutting cannot free a
// value that is wrong in only one round of a loop, or that shows only through a branch or an index.
#include "core/lane_index.h"
#include "reducers/passes.h"

enum { MAX_FLAT_SIZE = 400, MAX_LANES_JOINED = 64 };

// What an id last held on the way along the trace.
typedef struct {
    const Allowed *leaves; // null if the trace does not tell
    Id stand_in;           // in the new code, or 0
} Latest;

typedef struct {
    Rewrite *rewrite;
    const Module *module;
    Latest *latest; // by id
    // A wrong operand is not passed on to where it would be undefined behaviour, and so be hidden.
    bool guards;
} Flattener;

// A site is a lane, or NONE for one lane after another. The last is tried first.
static void find_lanes(Survey *survey) {
    const uint32_t lanes = draft_lanes(survey->draft);
    if (lanes > 1 && lanes <= MAX_LANES_JOINED)
        survey_add(survey, NONE, 0);
    if (draft_is_simple(survey->draft))
        survey_add(survey, survey->draft->lane, 0);
}

static void find_lanes_unless_flat(Survey *survey) {
    if (!draft_is_flat(survey->draft))
        find_lanes(survey);
}

static void find_lanes_of_weakened(Survey *survey) {
    if (survey->draft->is_weakened)
        find_lanes(survey);
}

static Id emit_input(const Flattener *flattener, const Type *type, const Allowed *leaves) {
    uint64_t bits[MAX_PORT_LEAVES];
    for (uint32_t leaf = 0; leaf < type->leaf_count; leaf++)
        bits[leaf] = leaves[leaf].nominal;
    return rewrite_uniform_input(flattener->rewrite, type, bits);
}

// 0 if its value is not known.
static Id stand_in_for(const Flattener *flattener, Id id, bool afresh) {
    const IdInfo *const info = &flattener->module->ids[id];
    const Latest *const latest = &flattener->latest[id];
    if (module_index_of(flattener->module, info->definition) < flattener->module->first_function)
        return id;
    if ((latest->stand_in && !afresh) || !latest->leaves || !type_fits_port(info->type))
        return latest->stand_in;
    return flattener->latest[id].stand_in = emit_input(flattener, info->type, latest->leaves);
}

static bool can_be_undefined(Op op) {
    return (op >= OP_UDiv && op <= OP_SMod) || op == OP_ConvertFToU || op == OP_ConvertFToS ||
           op == OP_VectorExtractDynamic || op == OP_VectorInsertDynamic;
}

static void copy_decorations(const Flattener *flattener, Id from, Id to) {
    const Module *const module = flattener->module;
    for (uint32_t i = 0; module->ids[from].decorations && i < module->first_function; i++) {
        const Instruction *const each = &module->instructions[i];
        if (each->op == OP_Decorate && each->operands[0] == from)
            editor_decorate(flattener->rewrite->editor, to, (SpvDecoration)each->operands[1],
                            (Words){each->operands + 2, each->operand_count - 2U});
    }
}

static Id emit_copy(const Flattener *flattener, const Instruction *old) {
    Rewrite *const rewrite = flattener->rewrite;
    uint32_t *const operands =
        arena_copy(rewrite->arena, old->operands, old->operand_count * sizeof(uint32_t));
    for (uint32_t k = 0; k < old->operand_count; k++) {
        if (!instruction_operand_is_id(flattener->module, old, k))
            continue;
        operands[k] =
            stand_in_for(flattener, operands[k], flattener->guards && can_be_undefined(old->op));
        if (!operands[k])
            return 0;
    }
    const Id copy =
        editor_emit(rewrite->editor, old->op, old->type, (Words){operands, old->operand_count});
    copy_decorations(flattener, old->result, copy);
    rewrite_output(rewrite, flattener->module->ids[old->result].type, copy);
    return copy;
}

// The trace is of the realised case, where ports have more instructions than in the draft.
static const Instruction *instruction_of(const Rewrite *rewrite, const TraceEvent *event) {
    const Id id =
        rewrite->realised->shaders.items[0].module->instructions[event->instruction].result;
    return id < rewrite->module->bound ? rewrite->module->ids[id].definition : nullptr;
}

static bool is_copied(const Rewrite *rewrite, const Instruction *instruction) {
    return instruction && op_is_pure(instruction->op) &&
           !draft_port(&rewrite->draft, instruction->result);
}

// A bool comes in through a comparison, which may be the very operation that is wrong.
static void show_comparison_of_inputs(Rewrite *rewrite) {
    const Module *const module = rewrite->module;
    for (uint32_t i = module->first_function; i < module->instruction_count; i++) {
        const Type *const type = module->ids[module->instructions[i].result].type;
        if (!draft_is_input(&rewrite->draft, module->instructions[i].result) ||
            type->scalar != SCALAR_BOOL || type->kind > TYPE_VECTOR)
            continue;
        const Id zero = editor_constant(rewrite->editor, SCALAR_U32, 0);
        const Id boolean = editor_type(rewrite->editor, SCALAR_BOOL, 1);
        rewrite_output(rewrite, type->kind == TYPE_VECTOR ? type->element : type,
                       editor_emit(rewrite->editor, OP_INotEqual, boolean, WORDS(zero, zero)));
        return;
    }
}

// Of a long loop, the first rounds and the last one stay, within the room that there is.
static void emit_lane(const Flattener *flattener, const Trace *trace, uint32_t lane,
                      uint32_t room) {
    Rewrite *const rewrite = flattener->rewrite;
    uint32_t *const runs = NEW_ARRAY(rewrite->arena, uint32_t, flattener->module->bound);
    uint32_t distinct = 0;
    for (uint32_t e = 0; e < trace->events.count; e++) {
        const Instruction *const old = instruction_of(rewrite, &trace->events.items[e]);
        if (trace->events.items[e].lane == lane && is_copied(rewrite, old))
            distinct += runs[old->result]++ == 0;
    }
    if (distinct > 2 * room)
        rewrite_abandon(rewrite);
    for (uint32_t e = 0; e < trace->events.count; e++) {
        const TraceEvent *const event = &trace->events.items[e];
        const Instruction *const old = instruction_of(rewrite, event);
        if (event->lane != lane || !old || event->value_count == 0)
            continue;
        const bool stays = is_copied(rewrite, old) && (event->occurrence * distinct < room ||
                                                       event->occurrence + 1 == runs[old->result]);
        flattener->latest[old->result] = (Latest){&trace->values.items[event->first_value],
                                                  stays ? emit_copy(flattener, old) : 0};
    }
}

// The new code goes first in the entry point, and a return makes the rest unreachable.
static void flatten(Rewrite *rewrite, uint32_t lane, bool guards) {
    const Module *const module = rewrite->module;
    const Judge *const judge = rewrite->judge;
    const Trace trace =
        judge->predict(judge->context, rewrite->arena, rewrite->realised, lane).trace;
    const Flattener flattener = {rewrite, module, NEW_ARRAY(rewrite->arena, Latest, module->bound),
                                 guards};
    editor_seek(rewrite->editor,
                function_code_start(module, draft_shader(&rewrite->draft)->entry_point->function));
    const uint32_t lanes = lane == NONE ? draft_lanes(&rewrite->draft) : 1;
    for (uint32_t i = 0; i < lanes; i++)
        emit_lane(&flattener, &trace, lane == NONE ? i : lane, MAX_FLAT_SIZE / lanes);
    show_comparison_of_inputs(rewrite);
    editor_emit(rewrite->editor, OP_Return, 0, NO_WORDS);
    editor_emit(rewrite->editor, OP_Label, 0, NO_WORDS);
    rewrite->control_changed = true;
}

static void flatten_as_it_is(Rewrite *rewrite, const Site *sites, uint32_t) {
    flatten(rewrite, sites->at, false);
}

static void flatten_with_guards(Rewrite *rewrite, const Site *sites, uint32_t) {
    flatten(rewrite, sites->at, true);
}

const Pass pass_flatten = {"straighten the path taken", PASS_SINGLY, find_lanes_unless_flat,
                           flatten_as_it_is};
const Pass pass_sharpen = {"look for a wrong value", PASS_SINGLY | PASS_WRONG_VALUE,
                           find_lanes_of_weakened, flatten_with_guards};
