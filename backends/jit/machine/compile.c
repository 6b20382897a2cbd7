// Walks the linear code once, finding registers for each node and emitting it.
#include "backends/jit/machine/allocator.h"

#include <string.h>

enum { BYTES_A_NODE = 12 }; // a guess, to size the buffer

// Gives the arguments their locations, and returns the registers among them.
static uint64_t fetch_arguments(Allocator *allocator, const Node *node, Location *args) {
    const uint32_t arity = ir_opcodes[node->opcode].arity;
    const uint32_t spilled =
        node->opcode >= IR_BROADCAST ? allocator->set->spilled_arguments(node) : 0;
    uint64_t pinned = 0;
    uint32_t absent = 0;
    for (uint32_t i = 0; i < arity; i++) {
        if (spilled >> i & 1) {
            args[i] = allocator_in_memory(allocator, node->args[i]);
            continue;
        }
        const uint32_t held = allocator->lives[node->args[i]].in_register;
        args[i] = (Location){IN_REGISTER, held - 1};
        pinned |= held ? register_bit(held - 1) : 0;
        absent |= (held ? 0U : 1U) << i;
    }
    if (!absent)
        return pinned;
    const uint32_t may_stay = absent & allocator->set->memory_arguments(node);
    for (uint32_t i = 0; i < arity; i++) {
        const Value value = node->args[i];
        if (!(absent >> i & 1))
            continue;
        args[i] = allocator_locate(allocator, value);
        if (args[i].kind == IN_REGISTER || may_stay >> i == 1)
            continue;
        const Location to = {
            IN_REGISTER, allocator_take(allocator, allocator_class(allocator, value) & ~pinned)};
        allocator->set->move(&allocator->emitter, to, args[i], ir_is_mask(allocator->ir, value));
        allocator_assign(allocator, value, to.index, false);
        pinned |= register_bit(to.index);
        args[i] = to;
    }
    return pinned;
}

static void release_dying_registers(Allocator *allocator) {
    const Life *lives = allocator->lives;
    for (Value value = lives[allocator->position].first_dying; value;
         value = lives[value].next_dying)
        if (lives[value].in_register)
            allocator_release(allocator, lives[value].in_register - 1U);
}

static uint32_t choose_result(Allocator *allocator, Value value, uint64_t pinned) {
    const uint64_t class = allocator_class(allocator, value);
    const uint64_t free = class & ~allocator->registers.used;
    const uint32_t wanted = allocator->lives[allocator->lives[value].feeds].home_register;
    if (wanted && (free & register_bit(wanted - 1)))
        return wanted - 1;
    // Some instructions overwrite an argument, so one that is dying saves a copy.
    return allocator_take(allocator, free & pinned ? free & pinned : class & ~pinned);
}

static void compile_operation(Allocator *allocator, const Node *node) {
    const Value value = allocator->position;
    Location args[3], result = {IN_REGISTER, 0};
    const uint64_t pinned = fetch_arguments(allocator, node, args);
    release_dying_registers(allocator);
    if (node->opcode == IR_CALL || node->opcode == IR_BARRIER)
        FOR_EACH_REGISTER(index, allocator->registers.used) {
            allocator_evict(allocator, (uint32_t)index);
        }
    if (!(ir_opcodes[node->opcode].traits & TRAIT_EFFECT)) {
        result.index = choose_result(allocator, value, pinned);
        if (allocator->lives[value].end)
            allocator_assign(allocator, value, result.index, true);
    }
    allocator->set->operate(&allocator->emitter, node, result, args);
}

static void compile_jump(Allocator *allocator, const Node *node) {
    const bool always = node->opcode == IR_JUMP && node->args[0] == IR_TRUE;
    Location args[3];
    if (!always)
        fetch_arguments(allocator, node, args);
    allocator_jump(allocator, always ? nullptr : args);
}

static void compile_node(Allocator *allocator, const Node *node) {
    switch (node->opcode) {
    case IR_JUMP:
    case IR_JUMP_NONE: compile_jump(allocator, node); break;
    case IR_LABEL: allocator_label(allocator); break;
    case IR_LOOP: allocator_loop(allocator); break;
    case IR_REPEAT: allocator_repeat(allocator); break;
    default: compile_operation(allocator, node);
    }
    release_dying_registers(allocator);
    Life *lives = allocator->lives, *here = &lives[allocator->position];
    for (uint32_t i = 0; i < ir_opcodes[node->opcode].arity; i++)
        lives[node->args[i]].next_use = here->use_after[i];
    for (Value value = here->first_dying; value; value = lives[value].next_dying)
        if (lives[value].slot)
            LIST_PUSH(allocator->ir->arena, &allocator->free_slots, lives[value].slot);
}

MachineCode machine_compile(Arena *result_arena, const Ir *ir, const InstructionSet *set,
                            void *encoder, uint32_t frame_used) {
    Arena *arena = ir->arena;
    Allocator allocator = {
        .ir = ir,
        .set = set,
        .emitter = {set, ir, encoder, .literal_rows = NEW_ARRAY(arena, uint32_t, ir->nodes.count)},
        .first_slot = frame_used,
        .frame_size = frame_used,
    };
    Emitter *emitter = &allocator.emitter;
    LIST_RESERVE(arena, &emitter->code, BYTES_A_NODE * ir->nodes.count);
    allocator_find_lives(&allocator);
    set->enter(emitter);
    for (allocator.position = 1; allocator.position < ir->nodes.count; allocator.position++) {
        const Node *node = ir_node(ir, allocator.position);
        if (node->live && !node_is_literal(node) && node->opcode != IR_PHI &&
            node->opcode != IR_CARRIED)
            compile_node(&allocator, node);
    }
    set->finish(emitter);

    const size_t literal_bytes = emitter->literals.count * sizeof(uint32_t);
    void *literals = arena_alloc_raw(result_arena, literal_bytes); // aligned, unlike the list
    if (literal_bytes)
        memcpy(literals, emitter->literals.items, literal_bytes);
    const Bytes code = {arena_copy(result_arena, emitter->code.items, emitter->code.count),
                        emitter->code.count};
    return (MachineCode){code, literals, allocator.frame_size, ir->lanes};
}
