// Tells a hook whose call it is: the program's, an allocator's or the agent's own.
// Each thread touches only its own state.
#pragma once

#include "base/compiler.h"

#include <stdint.h>

enum guard {
    GUARD_NONE,
    // Inside a real allocation function: what it allocates or maps is its own business, and would
    // count twice. Frees are still seen, since a block can be taken from the table only once.
    GUARD_FORWARDING,
    // Inside the agent, which may hold its locks: every call passes unseen.
    GUARD_AGENT,
};

struct thread_state {
    uint64_t countdown; // See allocations/countdown.h. 0 under a guard, which closes the fast path.
    uint8_t guard;
};

extern INTERNAL _Thread_local struct thread_state this_thread AGENT_TLS;

struct guard_frame {
    uint64_t countdown;
    enum guard guard;
};

static inline struct guard_frame guard_enter(enum guard guard) {
    struct guard_frame before = {this_thread.countdown, (enum guard)this_thread.guard};
    this_thread.countdown = 0;
    this_thread.guard = (uint8_t)(guard > before.guard ? guard : before.guard);
    return before;
}

static inline void guard_leave(struct guard_frame before) {
    this_thread.guard = (uint8_t)before.guard;
    this_thread.countdown = before.countdown;
}
