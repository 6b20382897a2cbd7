// Steers a campaign away from the bugs that most of its failures come from, in a way that depends
// on the seeds and the targets alone: not on the number of workers, their timing or the database.
//
// Cases run in rounds, each as long as all before it. If a round's steered cases fail too often,
// the first few that did are its scouts. They are reduced, and the steered cases of later rounds
// leave out an operation that each needs. The other cases go on testing those operations.
#pragma once

#include "harness/campaign/tasks.h"

enum { STEERING_SCOUTS = 4 };

typedef struct {
    Arena *arena;       // the round's
    uint64_t round_end; // a position
    OpSet avoided;
    uint64_t steered, failures;
    Task scouts[STEERING_SCOUTS]; // in order of position and target
    uint32_t scout_count;
} Steering;

bool steering_applies(uint64_t seed);

Steering steering_create(bool enabled);
void steering_destroy(Steering *steering);
// `failure` is the TASK_FAILURE of a steered case of this round.
void steering_note_failure(Steering *steering, const Task *failure);
// Once all of a round is checked. Its scouts must have been reduced, and their signatures given to
// signature_avoid, before the next starts.
uint32_t steering_take_scouts(Steering *steering);
void steering_start_round(Steering *steering);
