// Plans how a function's entry gives way to a jump, and where its first instructions go on.
// Pure: it writes only to the plan and the stub.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Lies within a short jump of the function, and must be executable before the jump is in place.
struct stub {
    _Alignas(16) uint8_t to_hook[16];
    uint8_t original[112]; // Calling this does what the function did.
};

struct entry_plan {
    uintptr_t function;
    size_t size; // Of the jump.
    uint8_t jump[8], replaced[8];
};

// NULL when the plan and the stub are ready, or else why not, as the end of "its entry ...".
const char *prologue_plan(struct entry_plan *plan, struct stub *stub, uintptr_t function,
                          size_t function_size, uintptr_t hook);
