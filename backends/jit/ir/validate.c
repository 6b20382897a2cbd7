// Checks the rules of the IR on its live nodes: stages, types, order, and that loops are closed.
#include "backends/jit/ir/ir.h"

typedef struct {
    const Ir *ir;
    Value *loop_around; // the innermost, for each position; a loop's own node is inside it
    Bailout bailout;
} Validator;

static void require(Validator *validator, bool holds, Value at, const char *rule) {
    if (!holds)
        bail(&validator->bailout, ERROR_CRASH, "invalid %s IR: %s %u %s",
             validator->ir->linear ? "linear" : "structured",
             ir_opcodes[ir_node(validator->ir, at)->opcode].name, at, rule);
}

static bool is_inside(const Validator *validator, Value loop, Value position) {
    return !loop || (loop <= position && position <= ir_node(validator->ir, loop)->immediate);
}

static void check_use(Validator *validator, Value user, Value position, Value used, bool mask) {
    const Ir *ir = validator->ir;
    require(validator, used && used < ir->nodes.count, user, "lacks an argument");
    const Node *node = ir_node(ir, used);
    require(validator, node->live && !(ir_opcodes[node->opcode].traits & TRAIT_EFFECT), user,
            "uses what is no value");
    require(validator, ir_is_mask(ir, used) == mask, user, "confuses words and masks");
    const Value defined = ir_position(ir, used);
    require(validator, defined < position, user, "uses a value before it is made");
    require(validator, is_inside(validator, validator->loop_around[defined], position), user,
            "uses a value outside its loop");
}

static bool takes_mask(const Node *node, uint32_t argument) {
    switch (node->opcode) {
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_CLEAR: return node->flags & NODE_MASK;
    case IR_JUMP:
    case IR_JUMP_NONE:
    case IR_BALLOT:
    case IR_CALL:
    case IR_SELECT: return argument == 0;
    case IR_STORE: return argument == 3;
    case IR_SCATTER: return argument == 2;
    default: return false;
    }
}

static bool suits_stage(Opcode opcode, bool linear) {
    if (opcode == IR_ARGUMENT || opcode == IR_ACTIVE || opcode == IR_LOAD || opcode == IR_STORE)
        return !linear;
    return linear || (opcode != IR_JUMP_NONE && opcode < IR_BROADCAST);
}

static void check_jump(Validator *validator, Value jump) {
    const Ir *ir = validator->ir;
    const Value label = ir_node(ir, jump)->immediate;
    require(validator, label > jump && ir_node(ir, label)->opcode == IR_LABEL, jump,
            "does not go forward to a label");
    require(validator, is_inside(validator, validator->loop_around[label], jump), jump,
            "enters a loop");
    FOR_EACH_PHI(ir, phi, label) {
        if (ir_node(ir, phi)->live)
            check_use(validator, phi, jump, ir_edge_value(ir, phi, jump), ir_is_mask(ir, phi));
    }
}

static void check_node(Validator *validator, Value value) {
    const Ir *ir = validator->ir;
    const Node *node = ir_node(ir, value);
    require(validator, suits_stage(node->opcode, ir->linear), value, "is of the other stage");
    if (node->opcode == IR_CARRIED) {
        const Value loop = node->args[PHI_HOME];
        check_use(validator, value, loop, node->args[0], ir_is_mask(ir, value));
        check_use(validator, value, ir_node(ir, loop)->immediate, node->args[1],
                  ir_is_mask(ir, value));
        return;
    }
    for (uint32_t i = 0; i < ir_opcodes[node->opcode].arity; i++)
        check_use(validator, value, value, node->args[i], takes_mask(node, i));
    if (node->opcode == IR_JUMP || node->opcode == IR_JUMP_NONE)
        check_jump(validator, value);
}

static void check_all(Validator *validator) {
    const Ir *ir = validator->ir;
    Value loop = 0;
    for (Value value = 1; value < ir->nodes.count; value++) {
        const Node *node = ir_node(ir, value);
        validator->loop_around[value] = loop = node->opcode == IR_LOOP ? value : loop;
        if (node->opcode != IR_REPEAT)
            continue;
        require(validator, loop && node->immediate == loop, value, "ends no loop");
        const Value before = loop - 1; // may itself end a loop only if this one is unreachable
        loop = validator->loop_around[before];
    }
    require(validator, !loop, loop, "has no end");
    for (Value value = 1; value < ir->nodes.count; value++)
        if (ir_node(ir, value)->live)
            check_node(validator, value);
}

bool ir_validate(const Ir *ir, Error *error) {
    Validator validator = {ir, NEW_ARRAY(ir->arena, Value, ir->nodes.count), {.error = error}};
    if (setjmp(validator.bailout.jump))
        return false;
    check_all(&validator);
    return true;
}
