// The mutator: real shaders into new valid ones. A mutant need not mean what its parent does, since
// the reference says what it means; nor need it be defined, so the caller prepares it and, if it is
// not, asks for the next attempt. It may well be endless, so its lanes need a short limit of steps.
#pragma once

#include "core/case.h"
#include "core/profile.h"

constexpr uint32_t MUTATE_ATTEMPTS = 4; // the last keeps the parent's meaning

// `corpus` holds at least one parsed case of a valid module; the first shader of each is used.
// `out` has one parsed shader, no GLSL and no steps, so its inputs are drawn as a loaded file's
// are. It needs nothing beyond its parent's features but what `profile` offers. Later attempts at
// one seed change less. Failure is a fault of shdiff's.
bool mutate_from_seed(Arena *arena, const Cases *corpus, uint64_t seed, uint32_t attempt,
                      const Profile *profile, Case *out, Error *error);
