// The calling thread's stack and identity, as constants.
#pragma once

#include "base/part.h"
#include "constants/constants.h"
#include "elf/stack_bounds.h"
#include "options/options.h"

#include <stdint.h>

// Scratch space for one walk at a time. There are as many as workspaces, made when first
// needed.
struct walker;

// Who calls a Java thread's outermost Java frames.
enum thread_origin {
    ORIGIN_UNKNOWN,
    ORIGIN_JVM, // Or its launcher.
    ORIGIN_ATTACHED,
};

// What walks remember about a thread. It lives in static TLS, so it stays under 48 bytes. It is
// zeroed for a new thread, for each recording and after each sweep of the constants.
struct thread_memo {
    struct stack_bounds bounds;
    uintptr_t vm_thread; // The JVM's record of it, when `is_java` was decided.
    constant_ref thread;
    uint8_t second;  // When its names were read.
    uint8_t rereads; // How many more times they will be, before the next second.
    uint8_t origin;  // An enum thread_origin.
    bool is_java : 1;
    bool is_named : 1; // `thread` has its Java name.
};

// The top frame of a stack.
struct called_function {
    const char *name;
    uintptr_t address; // Of the real function, which tells its library.
    unsigned index;    // The same for the same function of the same allocator: a key for caches.
};

extern const struct part stack_part;

// When this index of `bundled_allocators` passes to another library.
void stack_forget_called(unsigned allocator);

// The rest runs inside hooks, where the caller keeps errno and guards against re-entry.
// NULL without memory. The part's stop frees the walkers.
struct walker *stack_new_walker(void);
// `top`, then its callers, without the agent's own frames. NO_CONSTANT when the table is full.
constant_ref stack_capture(struct walker *walker, struct thread_memo *memo,
                           const struct called_function *top);
// Called for each sample and each recorded free, so it has to be quick.
constant_ref stack_current_thread(struct thread_memo *memo);
