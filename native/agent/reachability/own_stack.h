// The live part of the calling thread's stack, for the scan. Not for use inside a hook.
//
// The frames of exit and of the agent lie where the program's finished functions had theirs, and
// whatever they have not overwritten would keep lost blocks reachable. So of those frames only
// the saved registers count, which .eh_frame locates.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_SAVED_REGISTERS = 256
};

struct own_stack {
    uintptr_t live_from; // All above this is the program's.
    uintptr_t saved[MOST_SAVED_REGISTERS];
    size_t saved_count;
};

void own_stack_capture(struct own_stack *stack);
