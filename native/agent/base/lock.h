// Locks. Any thread, also inside a hook: none allocates, is a cancellation point, or changes errno.
//
// A collector such as Boehm's suspends threads with a signal, wherever they are, and then calls
// mmap or malloc itself. So no hook may wait without end for a lock that a suspended thread holds.
#pragma once

#include "base/lock_order.h"

#include <stdatomic.h>
#include <stdbool.h>

// The usual kind. It puts off signals while it is held, at the cost of two system calls. Its holder
// may not wait for a lock of the program's, malloc's included.
void lock_acquire(enum lock_name name);
void lock_release(enum lock_name name);
// In the child of a fork, where the holders no longer exist. Bare locks are their owners' to reset.
void locks_after_fork(void);

// For the path that every sample takes, and for locks that are held for long. Zeroed, it is free.
struct bare_lock {
    atomic_uint state;
};

enum {
    BARE_FREE,
    BARE_HELD,
    BARE_CONTENDED,
    BARE_STUCK // A hook has given up on this holder.
};

#ifdef AGENT_DEBUG
void lock_order_check(enum lock_name wanted);
void lock_order_note(enum lock_name name, int change);
#else
#define lock_order_check(wanted) ((void)(wanted))
#define lock_order_note(name, change) ((void)(name))
#endif

bool bare_lock_wait(struct bare_lock *lock, bool gives_up);
void bare_lock_wake(struct bare_lock *lock);

static inline bool bare_lock_take_if_free(struct bare_lock *lock, unsigned as) {
    unsigned expected = BARE_FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, as,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline bool bare_lock_try(struct bare_lock *lock, enum lock_name name) {
    bool is_taken = bare_lock_take_if_free(lock, BARE_HELD);
    lock_order_note(name, is_taken);
    return is_taken;
}

// Not for an allocation hook.
static inline void bare_lock_acquire(struct bare_lock *lock, enum lock_name name) {
    lock_order_check(name);
    if (!bare_lock_take_if_free(lock, BARE_HELD)) {
        bare_lock_wait(lock, false);
    }
    lock_order_note(name, 1);
}

// False when the holder has stood still for a second. Only the first to meet it sits that out.
static inline bool bare_lock_acquire_unless_stuck(struct bare_lock *lock, enum lock_name name) {
    lock_order_check(name);
    bool is_taken = bare_lock_take_if_free(lock, BARE_HELD) || bare_lock_wait(lock, true);
    lock_order_note(name, is_taken);
    return is_taken;
}

static inline void bare_lock_release(struct bare_lock *lock, enum lock_name name) {
    lock_order_note(name, -1);
    if (atomic_exchange_explicit(&lock->state, BARE_FREE, memory_order_release) != BARE_HELD) {
        bare_lock_wake(lock);
    }
}

// For a lock that is only ever tried, so that nobody sleeps on it. This spares an atomic exchange.
static inline void bare_lock_release_tried(struct bare_lock *lock, enum lock_name name) {
    lock_order_note(name, -1);
    atomic_store_explicit(&lock->state, BARE_FREE, memory_order_release);
}

static inline void bare_lock_reset(struct bare_lock *lock) {
    atomic_store(&lock->state, BARE_FREE);
}
