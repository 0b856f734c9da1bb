// A counter that threads can sleep on: read it, test the condition, then wait for it to move.
// Any thread, also inside a hook. It is no cancellation point, and keeps errno.
#pragma once

#include "base/futex.h"

#include <limits.h>

struct wakeup {
    atomic_uint count;
};

static inline unsigned wakeup_read(struct wakeup *wakeup) {
    return atomic_load(&wakeup->count);
}

static inline void wakeup_send(struct wakeup *wakeup) {
    atomic_fetch_add(&wakeup->count, 1);
    futex_wake(&wakeup->count, INT_MAX);
}

// May return early. True when a wakeup was sent since `seen` was read.
static inline bool wakeup_wait(struct wakeup *wakeup, unsigned seen, int64_t timeout_nanos) {
    if (timeout_nanos > 0) {
        futex_sleep(&wakeup->count, seen, timeout_nanos);
    }
    return wakeup_read(wakeup) != seen;
}

static inline void nap(int64_t nanos) {
    atomic_uint never_changes = 0;
    futex_sleep(&never_changes, 0, nanos);
}
