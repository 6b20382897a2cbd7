// Puts values in registers, and takes them out.
#include "backends/jit/machine/allocator.h"

Location allocator_slot(Allocator *allocator, Value value) {
    Life *life = &allocator->lives[value];
    if (!life->slot && allocator->free_slots.count) {
        life->slot = allocator->free_slots.items[--allocator->free_slots.count];
    } else if (!life->slot) {
        life->slot = allocator->frame_size;
        allocator->frame_size += allocator->set->lanes * sizeof(uint32_t);
    }
    return (Location){IN_FRAME, life->slot};
}

Location allocator_locate(Allocator *allocator, Value value) {
    if (allocator->lives[value].in_register)
        return (Location){IN_REGISTER, allocator->lives[value].in_register - 1U};
    return node_is_literal(ir_node(allocator->ir, value)) ? (Location){IN_LITERAL, value}
                                                          : allocator_slot(allocator, value);
}

void allocator_assign(Allocator *allocator, Value value, uint32_t index, bool unsaved) {
    allocator->registers.holds[index] = value;
    allocator->registers.used |= register_bit(index);
    allocator->registers.unsaved |= unsaved ? register_bit(index) : 0;
    allocator->lives[value].in_register = (uint8_t)(index + 1);
}

void allocator_release(Allocator *allocator, uint32_t index) {
    allocator->lives[allocator->registers.holds[index]].in_register = 0;
    allocator->registers.used &= ~register_bit(index);
    allocator->registers.unsaved &= ~register_bit(index);
}

void allocator_save(Allocator *allocator, uint32_t index) {
    if (!(allocator->registers.unsaved & register_bit(index)))
        return;
    const Value value = allocator->registers.holds[index];
    allocator->set->move(&allocator->emitter, allocator_slot(allocator, value),
                         (Location){IN_REGISTER, index}, ir_is_mask(allocator->ir, value));
    allocator->registers.unsaved &= ~register_bit(index);
}

Location allocator_in_memory(Allocator *allocator, Value value) {
    if (node_is_literal(ir_node(allocator->ir, value)))
        return (Location){IN_LITERAL, value};
    if (allocator->lives[value].in_register)
        allocator_save(allocator, allocator->lives[value].in_register - 1U);
    return allocator_slot(allocator, value);
}

void allocator_evict(Allocator *allocator, uint32_t index) {
    allocator_save(allocator, index);
    allocator_release(allocator, index);
}

Value allocator_next_use(const Allocator *allocator, Value value) {
    const Life *life = &allocator->lives[value];
    return life->next_use >= allocator->position ? life->next_use : life->end;
}

uint32_t allocator_furthest(const Allocator *allocator, uint64_t among) {
    uint32_t best = 0, best_distance = 0;
    FOR_EACH_REGISTER(index, among) {
        const Value next = allocator_next_use(allocator, allocator->registers.holds[index]);
        // What is saved already costs no store.
        const uint32_t weight = allocator->registers.unsaved & register_bit(index) ? 1 : 2;
        const uint32_t distance = weight * (next - allocator->position + 1);
        if (distance >= best_distance) {
            best = (uint32_t)index;
            best_distance = distance;
        }
    }
    return best;
}

uint32_t allocator_take(Allocator *allocator, uint64_t among) {
    const uint64_t free = among & ~allocator->registers.used;
    if (free)
        return (uint32_t)__builtin_ctzll(free);
    const uint32_t index = allocator_furthest(allocator, among);
    allocator_evict(allocator, index);
    return index;
}
