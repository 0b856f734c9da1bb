// A one-word lock and a wake-up signal. Zeroed memory is a free lock.
// Any thread, also inside a hook: neither allocates, is a cancellation point, or changes errno.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    LOCK_FREE,
    LOCK_HELD,
    LOCK_CONTENDED
};

struct lock {
    atomic_uint state;
};

void lock_wait(struct lock *lock);
void lock_wake(struct lock *lock);

static inline bool lock_try(struct lock *lock) {
    unsigned expected = LOCK_FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, LOCK_HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void lock_acquire(struct lock *lock) {
    if (!lock_try(lock)) {
        lock_wait(lock);
    }
}

static inline void lock_release(struct lock *lock) {
    if (atomic_exchange_explicit(&lock->state, LOCK_FREE, memory_order_release) == LOCK_CONTENDED) {
        lock_wake(lock);
    }
}

// For the child of a fork, where the holder no longer exists.
static inline void lock_reset(struct lock *lock) {
    atomic_store(&lock->state, LOCK_FREE);
}

// A counter that threads can sleep on. Read it, test the condition, then wait for it to move.
struct bell {
    atomic_uint rings;
};

static inline unsigned bell_read(struct bell *bell) {
    return atomic_load(&bell->rings);
}

void bell_ring(struct bell *bell);
// May return early. True when the bell has rung since `seen` was read.
bool bell_wait(struct bell *bell, unsigned seen, int64_t timeout_nanos);
