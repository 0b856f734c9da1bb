#include "base/signals.h"

#include "base/compiler.h"

#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BIT_OF(signal) (UINT64_C(1) << ((signal) - 1))
// The kernel kills a thread that causes one of these while it has it blocked.
#define FAULTS                                                                                     \
    (BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(SIGILL) | BIT_OF(SIGFPE) | BIT_OF(SIGTRAP) |        \
     BIT_OF(SIGSYS))

static _Thread_local uint64_t programs_mask AGENT_TLS;
static _Thread_local unsigned depth AGENT_TLS;

// The count moves only while signals are off, so a handler always finds it right.
void signals_put_off(void) {
    if (depth == 0) {
        const uint64_t blocked = ~FAULTS;
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &programs_mask, sizeof blocked);
    }
    depth++;
}

void signals_let_in(void) {
    if (--depth == 0) {
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &programs_mask, NULL, sizeof programs_mask);
    }
}

void signals_are_off_for_good(void) {
    depth++;
}
