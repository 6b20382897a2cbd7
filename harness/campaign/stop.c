// A stop flag lies in shared memory, so that workers see it without a signal of their own.
#include "harness/campaign/stop.h"

#include "core/system.h"

#include <sys/mman.h>

// timeout(1) and some service managers send one request twice: to the process, and to its group.
static constexpr double ECHO_SECONDS = 0.5;

static volatile sig_atomic_t *signalled;

volatile sig_atomic_t *stop_flag_create(void) {
    static sig_atomic_t unshared;
    void *page =
        mmap(nullptr, sizeof unshared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return page == MAP_FAILED ? &unshared : page;
}

static void request_stop(int number) {
    static double first_request;
    if (!*signalled) {
        first_request = clock_seconds();
        *signalled = number;
    } else if (clock_seconds() - first_request > ECHO_SECONDS) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
        raise(number);
    }
}

volatile sig_atomic_t *stop_on_signals(void) {
    signalled = stop_flag_create();
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], nullptr, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) // nohup means what it says
            sigaction(signals[i], &action, nullptr);
    }
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error of the write, like a full disk
    return signalled;
}
