// Statements and functions, as structured control flow.
#include "corpus/generator/spirv/printer.h"

static void print_statements(Printer *printer, const Statements *statements);

static void print_arm(Printer *printer, const Join *start, const Statements *body, Join *next) {
    spirv_arrive(printer, start);
    print_statements(printer, body);
    spirv_jump(printer, next);
}

static Join *jump_target(const Printer *printer, const Statement *statement) {
    if (statement->kind == STATEMENT_BREAK)
        return statement->leaves_loop ? printer->jumps.loop_end : printer->jumps.break_to;
    return statement->kind == STATEMENT_CONTINUE ? printer->jumps.continue_to : nullptr;
}

// A lone break or continue needs no construct of its own.
static Join *lone_jump(const Printer *printer, const Statement *statement) {
    return statement->other.count || statement->body.count != 1
               ? nullptr
               : jump_target(printer, statement->body.items[0]);
}

static void print_if(Printer *printer, const Statement *statement) {
    const Id condition = spirv_value(printer, statement->value);
    Join merge = spirv_join(printer), first = spirv_join(printer), second = spirv_join(printer);
    Join *target = lone_jump(printer, statement);
    if (target && choose_percent(printer->chooser, 50)) {
        if (spell_oddly(printer))
            spirv_emit(printer, OP_SelectionMerge, 0, WORDS(merge.label, statement->control));
        spirv_branch(printer, condition, target, &merge);
        spirv_arrive(printer, &merge);
        return;
    }
    const bool has_second = statement->other.count || spell_oddly(printer);
    spirv_emit(printer, OP_SelectionMerge, 0, WORDS(merge.label, statement->control));
    spirv_branch(printer, condition, &first, has_second ? &second : &merge);
    if (spell_rarely(printer)) { // a block that nothing jumps to
        spirv_start_block(printer, editor_new_id(printer->editor));
        spirv_jump(printer, &merge);
    }
    const bool second_leads = has_second && spell_oddly(printer);
    if (second_leads)
        print_arm(printer, &second, &statement->other, &merge);
    print_arm(printer, &first, &statement->body, &merge);
    if (has_second && !second_leads)
        print_arm(printer, &second, &statement->other, &merge);
    spirv_arrive(printer, &merge);
}

static void print_switch(Printer *printer, const Statement *statement) {
    const Scalar scalar = statement->value->shape->scalar;
    const uint32_t count = statement->clauses.count;
    WordList operands = {};
    LIST_PUSH(printer->arena, &operands, spirv_value(printer, statement->value));
    LIST_PUSH(printer->arena, &operands, 0);
    Join *starts = NEW_ARRAY(printer->arena, Join, count + 1), *merge = &starts[count];
    for (uint32_t i = 0; i <= count; i++)
        starts[i] = spirv_join(printer);
    for (uint32_t i = 0; i < count; i++) {
        const Clause *clause = &statement->clauses.items[i];
        // A clause that only breaks needs no block, unless another falls into it.
        const bool only_breaks = clause->body.count == 1 &&
                                 clause->body.items[0]->kind == STATEMENT_BREAK &&
                                 !clause->body.items[0]->leaves_loop &&
                                 (i == 0 || statements_end_in_jump(&clause[-1].body));
        const bool is_skipped = only_breaks && !choose_percent(printer->chooser, 30);
        const Id label = spirv_edge(printer, is_skipped ? merge : &starts[i]);
        if (clause->is_default)
            operands.items[1] = label;
        for (uint32_t j = 0; j < clause->value_count; j++) {
            const uint64_t bits = scalar_is_signed(scalar)
                                      ? (uint64_t)scalar_sign_extend(scalar, clause->values[j])
                                      : clause->values[j];
            LIST_PUSH(printer->arena, &operands, (uint32_t)bits);
            if (scalar_size(scalar) == 8)
                LIST_PUSH(printer->arena, &operands, (uint32_t)(bits >> 32));
            LIST_PUSH(printer->arena, &operands, label);
        }
    }
    if (!operands.items[1])
        operands.items[1] = spirv_edge(printer, merge);
    spirv_emit(printer, OP_SelectionMerge, 0, WORDS(merge->label, statement->control));
    spirv_emit(printer, OP_Switch, 0, (Words){operands.items, operands.count});
    const Jumps outer = printer->jumps;
    printer->jumps.break_to = merge;
    for (uint32_t i = 0; i < count; i++)
        if (starts[i].edges.count)
            print_arm(printer, &starts[i], &statement->clauses.items[i].body, &starts[i + 1]);
    printer->jumps = outer;
    spirv_arrive(printer, merge);
}

// The phis of a loop's header, whose second halves are filled in at the back edge.
typedef struct {
    Id label;
    uint32_t first_phi; // in Printer.code
} Header;

static Header open_header(Printer *printer, const Statement *loop) {
    const Id entry = printer->block;
    Header header = {.label = editor_new_id(printer->editor)};
    spirv_emit(printer, OP_Branch, 0, WORDS(header.label));
    spirv_start_block(printer, header.label);
    header.first_phi = printer->code.count;
    for (uint32_t i = 0; i < loop->written.count; i++) {
        const uint32_t slot = printer->storage[loop->written.items[i]->index].slot;
        if (slot == NONE)
            continue;
        Slot *variable = &printer->slots.items[slot];
        variable->value = spirv_phi(printer, variable->symbol, WORDS(variable->value, entry, 0, 0));
    }
    return header;
}

static void close_header(Printer *printer, const Statement *loop, Header header, bool is_reached) {
    const Pending *phi = &printer->code.items[header.first_phi];
    for (uint32_t i = 0; i < loop->written.count; i++) {
        const uint32_t slot = printer->storage[loop->written.items[i]->index].slot;
        if (slot == NONE)
            continue;
        uint32_t *operands = printer->operands.items + phi->first_operand;
        operands[2] = is_reached ? printer->slots.items[slot].value : operands[0];
        operands[3] = printer->block;
        phi++;
    }
}

static Id loop_condition(Printer *printer, const Statement *loop, bool negated) {
    const Id condition = spirv_value(printer, loop->value);
    return negated ? spirv_emit(printer, OP_LogicalNot,
                                spirv_type(printer, loop->value->shape, nullptr), WORDS(condition))
                   : condition;
}

static bool is_straight(const Statements *statements) {
    for (uint32_t i = 0; i < statements->count; i++) {
        const Statement *statement = statements->items[i];
        if (statement->kind > STATEMENT_SPLIT ||
            (statement->value && statement->value->has_branches))
            return false;
    }
    return true;
}

// From SPIR-V 1.4 on, a loop may hint how many trips to peel or to unroll.
static void print_loop_merge(Printer *printer, const Statement *loop, const Join *merge, Id next) {
    if (loop->control != SpvLoopControlUnrollMask || !has_version(printer, 4) ||
        !spell_oddly(printer)) {
        spirv_emit(printer, OP_LoopMerge, 0, WORDS(merge->label, next, loop->control));
        return;
    }
    const uint32_t hint = choose_percent(printer->chooser, 50) ? SpvLoopControlPeelCountMask
                                                               : SpvLoopControlPartialCountMask;
    spirv_emit(printer, OP_LoopMerge, 0, WORDS(merge->label, next, loop->control | hint, 2));
}

// The header is its own continue target.
static void print_one_block_loop(Printer *printer, const Statement *loop) {
    const Header header = open_header(printer, loop);
    Join merge = spirv_join(printer), again = {.label = header.label};
    print_statements(printer, &loop->body);
    print_statements(printer, &loop->other);
    const Id condition = loop_condition(printer, loop, false);
    close_header(printer, loop, header, true);
    print_loop_merge(printer, loop, &merge, header.label);
    spirv_branch(printer, condition, &again, &merge);
    spirv_arrive(printer, &merge);
}

static void print_back_edge(Printer *printer, const Statement *loop, Header header, Join *merge) {
    const bool negated = spell_oddly(printer);
    const Id condition = loop->tests_last ? loop_condition(printer, loop, negated) : 0;
    close_header(printer, loop, header, true);
    Join again = {.label = header.label};
    if (loop->tests_last)
        spirv_branch(printer, condition, negated ? merge : &again, negated ? &again : merge);
    else
        spirv_jump(printer, &again);
}

// As far as the start of the body.
static void print_loop_entry(Printer *printer, const Statement *loop, Join *merge, const Join *next,
                             Join *body) {
    const bool tests = loop->value && !loop->tests_last, negated = spell_oddly(printer);
    const bool header_tests =
        tests && !loop->value->has_branches && choose_percent(printer->chooser, 40);
    Id condition = header_tests ? loop_condition(printer, loop, negated) : 0;
    print_loop_merge(printer, loop, merge, next->label);
    if (tests && !header_tests) {
        Join first = spirv_join(printer);
        spirv_jump(printer, &first);
        spirv_arrive(printer, &first);
        condition = loop_condition(printer, loop, negated);
    }
    if (tests)
        spirv_branch(printer, condition, negated ? merge : body, negated ? body : merge);
    else
        spirv_jump(printer, body);
    spirv_arrive(printer, body);
}

static void print_loop(Printer *printer, const Statement *loop) {
    const bool is_compact = choose_percent(printer->chooser, 30) && is_straight(&loop->body);
    if (is_compact && loop->tests_last && is_straight(&loop->other) && !loop->value->has_branches) {
        print_one_block_loop(printer, loop);
        return;
    }
    const bool steps_in_body = choose_percent(printer->chooser, 20) && !loop->has_continue;
    const Header header = open_header(printer, loop);
    Join merge = spirv_join(printer), next = spirv_join(printer), body = spirv_join(printer);
    // A compact body is part of the continue construct.
    print_loop_entry(printer, loop, &merge, &next, is_compact ? &next : &body);
    const Jumps outer = printer->jumps;
    printer->jumps = (Jumps){&merge, &next, &merge};
    print_statements(printer, &loop->body);
    printer->jumps = outer;
    if (steps_in_body)
        print_statements(printer, &loop->other);
    if (!is_compact)
        spirv_jump(printer, &next);
    if (next.edges.count) {
        if (!is_compact)
            spirv_arrive(printer, &next);
        if (!steps_in_body)
            print_statements(printer, &loop->other);
        print_back_edge(printer, loop, header, &merge);
    } else {
        spirv_start_block(printer, next.label);
        close_header(printer, loop, header, false);
        spirv_emit(printer, OP_Branch, 0, WORDS(header.label));
    }
    spirv_arrive(printer, &merge);
}

static void print_instruction(Printer *printer, Op op) {
    if (operations[op].family == FAMILY_BARRIER) {
        spirv_barrier(printer, op);
        printer->writes++;
        return;
    }
    if (op == OP_DemoteToHelperInvocation)
        spirv_require(printer, SpvCapabilityDemoteToHelperInvocation,
                      "SPV_EXT_demote_to_helper_invocation", 6);
    if (op == OP_TerminateInvocation && !has_version(printer, 6))
        editor_extension(printer->editor, "SPV_KHR_terminate_invocation");
    spirv_emit(printer, op, 0, NO_WORDS);
    if (op != OP_DemoteToHelperInvocation)
        printer->block = 0;
}

static void print_return(Printer *printer, const Node *value) {
    if (value)
        spirv_emit(printer, OP_ReturnValue, 0, WORDS(spirv_value(printer, value)));
    else
        spirv_emit(printer, OP_Return, 0, NO_WORDS);
    printer->block = 0;
}

static void print_statement(Printer *printer, const Statement *statement) {
    spirv_debug_statement(printer);
    switch (statement->kind) {
    case STATEMENT_DECLARE:
        printer->precise = statement->symbol->precise;
        spirv_declare(printer, statement->symbol,
                      statement->value ? spirv_value(printer, statement->value) : 0);
        if (statement->symbol == printer->program->lane && printer->style.loads_first)
            spirv_load_inputs(printer);
        break;
    case STATEMENT_EVALUATE:
        if (!spirv_copies_memory(printer, statement->value))
            spirv_value(printer, statement->value);
        break;
    case STATEMENT_SPLIT: spirv_split(printer, statement); break;
    case STATEMENT_IF: print_if(printer, statement); break;
    case STATEMENT_SWITCH: print_switch(printer, statement); break;
    case STATEMENT_LOOP: print_loop(printer, statement); break;
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE: spirv_jump(printer, jump_target(printer, statement)); break;
    case STATEMENT_RETURN: print_return(printer, statement->value); break;
    case STATEMENT_INSTRUCTION: print_instruction(printer, statement->op); break;
    }
}

static void print_statements(Printer *printer, const Statements *statements) {
    for (uint32_t i = 0; i < statements->count && printer->block; i++)
        print_statement(printer, statements->items[i]);
}

static void print_signature(Printer *printer, const Routine *routine) {
    const Symbols *parameters = &routine->parameters;
    Id *types = NEW_ARRAY(printer->arena, Id, 1 + parameters->count);
    types[0] = spirv_type(printer, routine->result, nullptr);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Id type = spirv_type(printer, parameters->items[i]->shape, nullptr);
        types[1 + i] = parameters->items[i]->is_mutable
                           ? editor_pointer_type(printer->editor, SpvStorageClassFunction, type)
                           : type;
    }
    const Id type =
        editor_intern(printer->editor, SpvOpTypeFunction, 0, (Words){types, 1 + parameters->count});
    printer->functions[routine->index] =
        spirv_emit(printer, OP_Function, types[0], WORDS(routine->control, type));
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Symbol *parameter = parameters->items[i];
        const Id id = spirv_emit(printer, OP_FunctionParameter, types[1 + i], NO_WORDS);
        printer->storage[parameter->index] =
            (Storage){.id = id, .slot = NONE, .in_memory = parameter->is_mutable};
    }
}

void spirv_routine(Printer *printer, const Routine *routine) {
    print_signature(printer, routine);
    spirv_start_block(printer, editor_new_id(printer->editor));
    spirv_debug_function(printer, printer->functions[routine->index]);
    if (routine->needs_lane) {
        const Symbol *lane = printer->program->lane;
        printer->lane = spirv_emit(printer, OP_Load, spirv_type(printer, lane->shape, nullptr),
                                   WORDS(printer->storage[lane->index].id));
    }
    print_statements(printer, &routine->body);
    if (printer->block)
        print_return(printer, nullptr);
    spirv_emit(printer, OP_FunctionEnd, 0, NO_WORDS);
    spirv_flush_function(printer);
}
