// Decides which allocations are sampled, and what each one weighs.
//
// Marks fall at random on the bytes that a thread allocates (on its calls, under `every`), and an
// allocation that holds one is sampled. A thread's countdown is the distance to its next mark,
// plus an offset that all threads share. Raising the offset voids every countdown at once, and
// since gaps have no memory, drawing again keeps the estimates unbiased.
//
// What starts, stops or sets the interval may not run at the same time as each other. The rest
// runs inside hooks.
#pragma once

#include "base/guard.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

// The least that a hook may do for an allocation that is not sampled.
enum shortcut {
    SHORTCUT_NONE,
    SHORTCUT_GUARDED_CALL,
    SHORTCUT_TAIL_CALL,
};

// What an allocation takes off the countdown.
enum cost {
    COST_SIZE,
    COST_ONE,
    COST_SIZE_AND_SURCHARGE, // See groups.h.
};

struct countdown_settings {
    // Each shortcut tests a copy of the offset, which is UINT64_MAX while it is not allowed.
    _Alignas(CACHE_LINE) atomic_uint_fast64_t tail_call_offset;
    atomic_uint_fast64_t guarded_call_offset;
    atomic_uint_fast64_t offset;
    _Atomic uint8_t cost;
};

extern INTERNAL struct countdown_settings countdown_settings;

// Whether no mark lies within `cost`. If so, `*left` is the countdown beyond it.
static ALWAYS_INLINE bool countdown_would_pass(uint64_t cost, atomic_uint_fast64_t *offset,
                                               uint64_t *left) {
    return likely(!__builtin_sub_overflow(this_thread.countdown, cost, left)) &&
           likely(*left >= atomic_load_explicit(offset, memory_order_relaxed));
}

// Counts `cost` off, if no mark lies within it.
static ALWAYS_INLINE bool countdown_pass(uint64_t cost, atomic_uint_fast64_t *offset) {
    uint64_t left;
    if (unlikely(!countdown_would_pass(cost, offset, &left))) {
        return false;
    }
    this_thread.countdown = left;
    return true;
}

// For a cost that did not pass: its weight if it is sampled, or else 0.
float countdown_expire(uint64_t cost);

// As countdown_weigh, for the costs other than COST_SIZE.
float countdown_weigh_by_cost(size_t size, uintptr_t caller);

// The weight of an allocation, or 0 when it is not sampled. Hooks reach their slow paths by jumps,
// so the return address is the program's. Another would only make the groups coarser.
static ALWAYS_INLINE float countdown_weigh(size_t size) {
    if (unlikely(atomic_load_explicit(&countdown_settings.cost, memory_order_relaxed) !=
                 COST_SIZE)) {
        return countdown_weigh_by_cost(size, (uintptr_t)__builtin_return_address(0));
    }
    return countdown_pass(size, &countdown_settings.offset) ? 0 : countdown_expire(size);
}

// This thread's latest sample, under COST_SIZE_AND_SURCHARGE.
struct drawn {
    uint16_t group;
    bool is_by_surcharge; // Its size alone held no mark.
};
struct drawn countdown_last_drawn(void);

// `interval` is the mean distance between marks; 0 samples everything.
void countdown_start(uint64_t interval, enum cost cost, enum shortcut allowed);
void countdown_set_interval(uint64_t interval);
void countdown_stop(void);
// Also keeps the child from drawing the same gaps as its parent.
void countdown_after_fork(void);
