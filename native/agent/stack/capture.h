// The calling thread's stack and identity, as constants.
#pragma once

#include "constants/constants.h"
#include "control/options.h"

#include <stdint.h>

// Scratch space and caches for one walk at a time. There are up to 64, made when first needed; a
// thread keeps to the same one while it can.
struct walker;

// What walks remember about a thread. It lives in static TLS, so it stays under 48 bytes. It is
// zeroed for a new thread, for each recording and after each sweep of the constants.
struct thread_memo {
    uintptr_t stack_low;
    uintptr_t stack_high;
    constant_ref thread;
};

// The top frame of a stack.
struct called_function {
    const char *name;
    uintptr_t address; // Of the real function, which tells its library.
    unsigned index;    // Under 64, and the same for the same name: a key for caches.
};

// Not inside a hook. `stack_stop` comes after the last walk and gives all memory back.
void stack_start(const struct options *options);
void stack_stop(void);
// While no walk runs: constants were swept, so drop every cached reference (elf/'s too).
void stack_forget_constants(void);
// In the child of a fork, before stack_stop: other threads may have held locks.
void stack_after_fork(void);

// The rest runs inside hooks, where the caller keeps errno and guards against re-entry.
// NULL without memory. stack_stop frees the walkers.
struct walker *stack_new_walker(void);
// `top`, then its callers, without the agent's own frames. NO_CONSTANT when the table is full.
constant_ref stack_capture(struct walker *walker, struct thread_memo *memo,
                           const struct called_function *top);
// Called for each sample and each recorded free, so it has to be quick.
constant_ref stack_current_thread(struct walker *walker, struct thread_memo *memo);
