// The clock behind every benchmark figure. On a busy machine the wall clock charges a long compile
// for other programs' turns, and a short one for none, which would flatter whoever is faster.
#pragma once

#include <time.h>

// What all threads of this process have spent so far, in user and system mode.
static inline double cpu_seconds(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
