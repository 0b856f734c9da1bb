// The code cache, where the interpreter, stubs and compiled methods live, each in a "blob".
// Any thread, inside a hook, once vm_is_ready. What the JVM has committed of it stays readable.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

// All that is reserved for it. Empty until vm_is_ready.
struct code_range {
    uintptr_t start, size;
};

extern INTERNAL struct code_range code_cache;

static inline bool code_range_holds(struct code_range range, uintptr_t pc) {
    return pc - range.start < range.size;
}

// For vm_discover.
bool code_cache_locate(void);
// The blob that holds `pc`, or 0.
uintptr_t code_cache_find(uintptr_t pc);
