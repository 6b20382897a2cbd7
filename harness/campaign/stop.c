// The stop flag lies in shared memory, so that workers see it without a signal of their own.
#include "harness/campaign/stop.h"

#include <stddef.h>
#include <sys/mman.h>

static volatile sig_atomic_t *flag;

static void request_stop(int signal) {
    *flag = signal;
}

volatile sig_atomic_t *stop_on_signals(void) {
    static sig_atomic_t unshared;
    void *page =
        mmap(nullptr, sizeof *flag, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    flag = page == MAP_FAILED ? &unshared : page;
    const struct sigaction action = {.sa_handler = request_stop,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before;
        sigaction(signals[i], nullptr, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) // nohup means what it says
            sigaction(signals[i], &action, nullptr);
    }
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error of the write, like a full disk
    return flag;
}
