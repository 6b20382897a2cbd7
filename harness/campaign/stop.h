// Requests to stop. Each is a flag that every process forked afterwards can see, and set.
#pragma once

#include <signal.h>

volatile sig_atomic_t *stop_flag_create(void);
// A flag that SIGINT, SIGTERM and SIGHUP set. Another of them, sent a moment later, is fatal.
volatile sig_atomic_t *stop_on_signals(void);
