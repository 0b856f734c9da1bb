#include "base/lock.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "base/futex.h"
#include "base/signals.h"

#include <stddef.h>

// A pause of the whole process, as by SIGSTOP, uses up only one sleep.
#define SLEEP (250 * MILLISECOND)
enum {
    SPINS_BEFORE_SLEEP = 64,
    SLEEPS_BEFORE_GIVING_UP = 4
};

static struct {
    _Alignas(CACHE_LINE) struct bare_lock lock;
} locks[LOCK_COUNT];

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}

static bool take_by_spinning(struct bare_lock *lock) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        relax();
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == BARE_FREE &&
            bare_lock_take_if_free(lock, BARE_HELD)) {
            return true;
        }
    }
    return false;
}

bool bare_lock_wait(struct bare_lock *lock, bool gives_up) {
    if (take_by_spinning(lock)) {
        return true;
    }
    for (int idle_sleeps = 0; !bare_lock_take_if_free(lock, BARE_CONTENDED);) {
        unsigned state = atomic_load(&lock->state);
        if (state == BARE_HELD) {
            idle_sleeps = 0;
            atomic_compare_exchange_strong(&lock->state, &state, BARE_CONTENDED);
        } else if (gives_up && state == BARE_STUCK) {
            return false;
        } else if (gives_up && state == BARE_CONTENDED && idle_sleeps >= SLEEPS_BEFORE_GIVING_UP) {
            atomic_compare_exchange_strong(&lock->state, &state, BARE_STUCK);
        } else if (state != BARE_FREE) {
            idle_sleeps = futex_sleep(&lock->state, state, SLEEP) ? 0 : idle_sleeps + 1;
        }
    }
    return true;
}

void bare_lock_wake(struct bare_lock *lock) {
    futex_wake(&lock->state, 1);
}

void lock_acquire(enum lock_name name) {
    signals_put_off();
    bare_lock_acquire(&locks[name].lock, name);
}

void lock_release(enum lock_name name) {
    bare_lock_release(&locks[name].lock, name);
    signals_let_in();
}

void locks_after_fork(void) {
    for (size_t i = 0; i < LOCK_COUNT; i++) {
        bare_lock_reset(&locks[i].lock);
    }
}

#ifdef AGENT_DEBUG
#include <stdio.h>

static _Thread_local unsigned char held[LOCK_COUNT] AGENT_TLS;

void lock_order_check(enum lock_name wanted) {
    bool is_one_of_several =
        wanted == LOCK_INVENTORY_SHARD || wanted == LOCK_WORKSPACE || wanted == LOCK_LIVE_SHARD;
    for (unsigned name = wanted + is_one_of_several; name < LOCK_COUNT; name++) {
        if (held[name] > 0) {
            dprintf(STDERR_FILENO, "lock %u is wanted under lock %u\n", wanted, name);
            __builtin_trap();
        }
    }
}

void lock_order_note(enum lock_name name, int change) {
    held[name] += change;
}
#endif
