// Undecided branches. The lane takes both sides, and since they run one after the other, each copy
// carries its own variables from block to block. Where two copies meet, a variable that differs
// between them may have either value.
#include "backends/reference/machine/machine.h"

void wave_add_copies(Wave *wave, Lanes lanes) {
    FOR_LANES (lane, lanes)
        wave->copies[lane]++;
    wave->forked |= lanes;
}

void wave_remove_copies(Wave *wave, Lanes lanes) {
    FOR_LANES (lane, lanes & wave->forked)
        wave->forked &= ~lanes_if(--wave->copies[lane] == 0, lane);
}

void wave_save_state(Wave *wave, Waiting *waiting, Lanes lanes) {
    const uint32_t count = wave->program->state_count;
    const Lanes met = lanes & waiting->saved;
    const Lanes arriving = waiting->saved ? lanes & ~met : ALL_LANES;
    if (!waiting->state) {
        Machine *const machine = wave->machine;
        waiting->state = machine->spare_states.count
                             ? machine->spare_states.items[--machine->spare_states.count]
                             : NEW_ARRAY(machine->arena, Column *, count);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!wave->slots[i] || wave->slots[i] == waiting->state[i])
            continue;
        column_blend(wave->pool, &waiting->state[i], wave->slots[i], arriving);
        column_blend_maybe(wave->pool, &waiting->state[i], wave->slots[i], met, ~waiting->real,
                           REASON_UNDECIDED_BRANCH);
    }
    waiting->saved |= lanes;
    wave->unreal_steps += count / 256;
}

void wave_restore_state(Wave *wave, Waiting *waiting) {
    for (uint32_t i = 0; i < wave->program->state_count; i++) {
        if (waiting->state[i])
            column_blend(wave->pool, &wave->slots[i], waiting->state[i], waiting->saved);
        column_assign(wave->pool, &waiting->state[i], nullptr);
    }
    LIST_PUSH(wave->machine->arena, &wave->machine->spare_states, waiting->state);
    waiting->state = nullptr;
    waiting->saved = 0;
}

void wave_abandon_copies(Wave *wave) {
    wave_fault(wave, wave->forked | (wave->active & ~wave->real), REASON_UNTAKEN_SIDE, false);
    for (uint32_t i = 0; i < wave->program->segments.count; i++) {
        wave->waiting[i].lanes &= wave->waiting[i].real;
        wave->waiting[i].saved &= wave->waiting[i].real;
    }
    memset(wave->copies, 0, sizeof wave->copies);
    wave->active = wave->real;
    wave->forked = wave->unreal_steps = 0;
}
