#include "base/lock.h"

#include "base/clock.h"
#include "base/futex.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <time.h>

enum {
    SPINS_BEFORE_SLEEP = 64
};

static void futex_keeping_errno(atomic_uint *word, int operation, unsigned value,
                                const struct timespec *timeout) {
    int saved = errno;
    syscall(SYS_futex, word, operation, value, timeout, NULL, 0);
    errno = saved;
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

void lock_wait(struct lock *lock) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        relax();
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == LOCK_FREE &&
            lock_try(lock)) {
            return;
        }
    }
    while (atomic_exchange_explicit(&lock->state, LOCK_CONTENDED, memory_order_acquire) !=
           LOCK_FREE) {
        futex_keeping_errno(&lock->state, FUTEX_SLEEP, LOCK_CONTENDED, NULL);
    }
}

void lock_wake(struct lock *lock) {
    futex_keeping_errno(&lock->state, FUTEX_ROUSE, 1, NULL);
}

void bell_ring(struct bell *bell) {
    atomic_fetch_add(&bell->rings, 1);
    futex_keeping_errno(&bell->rings, FUTEX_ROUSE, INT_MAX, NULL);
}

bool bell_wait(struct bell *bell, unsigned seen, int64_t timeout_nanos) {
    if (timeout_nanos > 0) {
        struct timespec timeout = {timeout_nanos / SECOND, timeout_nanos % SECOND};
        futex_keeping_errno(&bell->rings, FUTEX_SLEEP, seen, &timeout);
    }
    return bell_read(bell) != seen;
}
