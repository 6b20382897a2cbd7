// Control flow in the allocator: what a junction expects, and the moves that meet it.
#include "backends/jit/machine/allocator.h"

static bool is_phi_of(const Ir *ir, Value value, Value home) {
    return ir_position(ir, value) == home && value != home;
}

// The phis of a label, or the carried values of a loop, one after another; 0 starts and ends.
static Value next_phi(const Allocator *allocator, Value home, Value phi) {
    const Ir *ir = allocator->ir;
    do {
        const Value from = phi ? phi : home;
        if (ir_node(ir, home)->opcode == IR_LOOP)
            phi = ir_node(ir, from)->args[NEXT_CARRIED];
        else
            phi = from + 1 < ir->nodes.count && ir_node(ir, from + 1)->opcode == IR_PHI ? from + 1
                                                                                        : 0;
    } while (phi && !allocator->lives[phi].end);
    return phi;
}

#define FOR_EACH_LIVE_PHI(allocator, phi, home)                                                    \
    for (Value phi = next_phi(allocator, home, 0); phi; phi = next_phi(allocator, home, phi))

static Value incoming(const Allocator *allocator, Value phi) {
    const Node *node = ir_node(allocator->ir, phi);
    if (node->opcode == IR_PHI)
        return ir_edge_value(allocator->ir, phi, allocator->position);
    return node->args[allocator->position == node->args[PHI_HOME] ? 0 : 1];
}

static bool outlives(const Allocator *allocator, Value value, Value home) {
    const Value defined = ir_position(allocator->ir, value);
    return defined && defined < home && allocator->lives[value].end > home;
}

static void seat(Allocator *allocator, Registers *registers, Value phi, uint64_t candidates) {
    candidates &= ~registers->used;
    if (!candidates || allocator->lives[phi].home_register)
        return;
    const uint32_t index = (uint32_t)__builtin_ctzll(candidates);
    registers->holds[index] = phi;
    registers->used |= register_bit(index);
    registers->unsaved |= register_bit(index);
    allocator->lives[phi].home_register = (uint8_t)(index + 1);
}

// Values stay where they are, and each phi takes its argument's register if that is left free.
static Junction *plan_junction(Allocator *allocator, Value home) {
    Junction *junction = allocator->lives[home].junction = NEW(allocator->ir->arena, Junction);
    Registers *registers = &junction->registers;
    *registers = allocator->registers;
    FOR_EACH_REGISTER(index, registers->used) {
        if (!outlives(allocator, registers->holds[index], home))
            registers->used &= ~register_bit(index);
    }
    registers->unsaved &= registers->used;
    FOR_EACH_LIVE_PHI(allocator, phi, home) {
        const uint32_t source = allocator->lives[incoming(allocator, phi)].in_register;
        seat(allocator, registers, phi, source ? register_bit(source - 1) : 0);
    }
    FOR_EACH_LIVE_PHI(allocator, phi, home) {
        seat(allocator, registers, phi, allocator_class(allocator, phi));
    }
    return junction;
}

static void add_move(Allocator *allocator, Location to, Value value) {
    const Location from = allocator_locate(allocator, value);
    if (to.kind != from.kind || to.index != from.index)
        LIST_PUSH(allocator->ir->arena, &allocator->moves,
                  (Move){to, from, ir_is_mask(allocator->ir, value)});
}

static void list_moves(Allocator *allocator, Value home) {
    const Registers *wanted = &allocator->lives[home].junction->registers;
    const Registers *now = &allocator->registers;
    uint64_t to_save = now->unsaved;
    allocator->moves.count = 0;
    FOR_EACH_REGISTER(index, wanted->used) {
        const Value value = wanted->holds[index];
        if (is_phi_of(allocator->ir, value, home))
            continue;
        add_move(allocator, (Location){IN_REGISTER, (uint32_t)index}, value);
        if (allocator->lives[value].in_register && (wanted->unsaved & register_bit(index)))
            to_save &= ~register_bit(allocator->lives[value].in_register - 1U);
    }
    FOR_EACH_REGISTER(index, to_save) {
        if (outlives(allocator, now->holds[index], home))
            add_move(allocator, allocator_slot(allocator, now->holds[index]), now->holds[index]);
    }
    FOR_EACH_LIVE_PHI(allocator, phi, home) {
        const uint32_t seated = allocator->lives[phi].home_register;
        add_move(allocator,
                 seated ? (Location){IN_REGISTER, seated - 1} : allocator_slot(allocator, phi),
                 incoming(allocator, phi));
    }
}

// Numbers the registers, then one place for all literals, then the slots.
static uint32_t place_of(const Allocator *allocator, Location location) {
    if (location.kind != IN_FRAME)
        return location.kind == IN_REGISTER ? location.index : REGISTER_COUNT;
    return REGISTER_COUNT + 1 +
           (location.index - allocator->first_slot) / (allocator->set->lanes * sizeof(uint32_t));
}

// Makes the move into a place that is no longer read, and so on into the place that it frees.
static void emit_chain(Allocator *allocator, uint32_t place) {
    uint32_t *readers = allocator->readers.items, *writer = allocator->writer.items;
    while (writer[place] && readers[place] == 0) {
        const Move *move = &allocator->moves.items[writer[place] - 1];
        allocator->set->move(&allocator->emitter, move->to, move->from, move->is_mask);
        writer[place] = 0;
        place = place_of(allocator, move->from);
        readers[place]--;
    }
}

// As if all at once.
static void emit_moves(Allocator *allocator) {
    Arena *arena = allocator->ir->arena;
    while (allocator->readers.count <
           place_of(allocator, (Location){IN_FRAME, allocator->frame_size})) {
        LIST_PUSH(arena, &allocator->readers, 0);
        LIST_PUSH(arena, &allocator->writer, 0);
    }
    uint32_t *readers = allocator->readers.items, *writer = allocator->writer.items;
    Move *moves = allocator->moves.items;
    for (uint32_t i = 0; i < allocator->moves.count; i++) {
        readers[place_of(allocator, moves[i].from)]++;
        writer[place_of(allocator, moves[i].to)] = i + 1;
    }
    for (uint32_t i = 0; i < allocator->moves.count; i++)
        emit_chain(allocator, place_of(allocator, moves[i].to));
    // Only cycles are left. Each is opened by setting one of its values aside.
    for (Move *move = moves; move < moves + allocator->moves.count; move++) {
        if (!writer[place_of(allocator, move->to)])
            continue;
        const InstructionSet *set = allocator->set;
        const Location spare = {IN_REGISTER, move->is_mask ? set->spare_mask : set->spare_vector};
        const uint32_t freed = place_of(allocator, move->from);
        set->move(&allocator->emitter, spare, move->from, move->is_mask);
        move->from = spare;
        readers[spare.index]++;
        readers[freed]--;
        emit_chain(allocator, freed);
    }
}

static void arrive(Allocator *allocator, Junction *junction) {
    FOR_EACH_REGISTER(index, allocator->registers.used) {
        allocator_release(allocator, (uint32_t)index);
    }
    const Registers *registers = &junction->registers;
    FOR_EACH_REGISTER(index, registers->used) {
        allocator_assign(allocator, registers->holds[index], (uint32_t)index,
                         registers->unsaved & register_bit(index));
    }
    junction->code_offset = allocator->emitter.code.count;
}

static bool falls_through(const Ir *ir, Value jump) {
    const Node *next = ir_node(ir, jump + 1);
    while (!next->live || node_is_literal(next) || next->opcode == IR_REPEAT)
        next++;
    return next == ir_node(ir, ir_node(ir, jump)->immediate);
}

void allocator_jump(Allocator *allocator, const Location *mask) {
    const InstructionSet *set = allocator->set;
    Emitter *emitter = &allocator->emitter;
    const Node *jump = ir_node(allocator->ir, allocator->position);
    Junction *junction = allocator->lives[jump->immediate].junction;
    if (!junction)
        junction = plan_junction(allocator, jump->immediate);
    list_moves(allocator, jump->immediate);
    set->settle(emitter);
    const bool if_any = jump->opcode == IR_JUMP;
    if (mask && allocator->moves.count == 0) {
        LIST_PUSH(allocator->ir->arena, &junction->branches,
                  set->branch_if(emitter, *mask, if_any));
        return;
    }
    const Branch not_taken = mask ? set->branch_if(emitter, *mask, !if_any) : 0;
    emit_moves(allocator);
    if (mask || !falls_through(allocator->ir, allocator->position))
        LIST_PUSH(allocator->ir->arena, &junction->branches, set->branch(emitter));
    if (mask)
        set->patch(emitter, not_taken, emitter->code.count);
}

void allocator_label(Allocator *allocator) {
    Junction *junction = allocator->lives[allocator->position].junction;
    arrive(allocator, junction);
    for (uint32_t i = 0; i < junction->branches.count; i++)
        allocator->set->patch(&allocator->emitter, junction->branches.items[i],
                              junction->code_offset);
}

// Spills before a crowded loop what would otherwise be spilled in each round.
static void make_room(Allocator *allocator, Value loop, uint64_t class) {
    int carried_count = 0;
    FOR_EACH_LIVE_PHI(allocator, carried, loop) {
        carried_count += allocator_class(allocator, carried) == class;
    }
    uint64_t staying = 0;
    FOR_EACH_REGISTER(index, class & allocator->registers.used) {
        const Value value = allocator->registers.holds[index];
        if (!outlives(allocator, value, loop))
            continue;
        allocator_save(allocator, (uint32_t)index);
        staying |= register_bit(index);
    }
    const Value end = ir_node(allocator->ir, loop)->immediate;
    const int room = __builtin_popcountll(class) * 2 / 3 - carried_count;
    while (staying) {
        const uint32_t index = allocator_furthest(allocator, staying);
        if (__builtin_popcountll(staying) <= room &&
            allocator_next_use(allocator, allocator->registers.holds[index]) < end)
            break;
        allocator_release(allocator, index);
        staying &= ~register_bit(index);
    }
}

void allocator_loop(Allocator *allocator) {
    const Value loop = allocator->position;
    if (allocator->lives[loop].crowded[0])
        make_room(allocator, loop, allocator->set->vector_registers);
    if (allocator->lives[loop].crowded[1])
        make_room(allocator, loop, allocator->set->mask_registers);
    Junction *junction = plan_junction(allocator, loop);
    list_moves(allocator, loop);
    emit_moves(allocator);
    allocator->set->settle(&allocator->emitter);
    arrive(allocator, junction);
}

void allocator_repeat(Allocator *allocator) {
    const Node *repeat = ir_node(allocator->ir, allocator->position);
    if (!repeat->detail)
        return;
    list_moves(allocator, repeat->immediate);
    emit_moves(allocator);
    allocator->set->settle(&allocator->emitter);
    allocator->set->patch(&allocator->emitter, allocator->set->repeat(&allocator->emitter),
                          allocator->lives[repeat->immediate].junction->code_offset);
}
