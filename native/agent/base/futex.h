// The process-private futex operations. musl toolchains come without <linux/futex.h>.
// Any thread, also inside a hook. The functions keep errno.
#pragma once

#include "base/clock.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    FUTEX_SLEEP = 128 | 0,
    FUTEX_ROUSE = 128 | 1,
    FUTEX_COMPARE_AND_REQUEUE = 128 | 4,
    FUTEX_MODIFY_AND_ROUSE = 128 | 5,
};

// Sleeps while the word is `seen`. False when the time ran out.
static inline bool futex_sleep(atomic_uint *word, unsigned seen, int64_t nanos) {
    int saved_errno = errno;
    struct timespec timeout = {nanos / SECOND, nanos % SECOND};
    bool is_in_time =
        syscall(SYS_futex, word, FUTEX_SLEEP, seen, &timeout, NULL, 0) == 0 || errno != ETIMEDOUT;
    errno = saved_errno;
    return is_in_time;
}

static inline void futex_wake(atomic_uint *word, int most_threads) {
    int saved_errno = errno;
    syscall(SYS_futex, word, FUTEX_ROUSE, most_threads, NULL, NULL, 0);
    errno = saved_errno;
}
