// A request to stop, which every process forked afterwards can see.
#pragma once

#include <signal.h>

// SIGINT, SIGTERM and SIGHUP set the flag; so may the caller. The same signal again is fatal.
volatile sig_atomic_t *stop_on_signals(void);
