// The part of a thread's stack that is known to be readable.
//
// Each thread for itself, inside a hook. pthread_getattr_np allocates, so the bounds are found by
// probing instead, which costs a system call only when the stack is deeper than ever before.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Zero for a new thread. Whoever knows the thread's stack, as the JVM does, may fill it in.
struct stack_bounds {
    uintptr_t low, high; // every byte of [low, high) is readable
    bool at_bottom;      // what lies below `low` is not this stack
};

// Extends `bounds` down to `sp`, which is the calling thread's. False when `sp` is on some other
// stack, such as a signal stack or a coroutine's.
bool stack_bounds_cover(struct stack_bounds *bounds, uintptr_t sp);
