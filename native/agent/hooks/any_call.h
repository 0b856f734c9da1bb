// One hook for all the functions that allocate, resize or free. It is told which function it stands
// for, and where the call goes on. The process's own malloc and its kin have quicker hooks.
#pragma once

#include "functions/functions.h"

// None of them takes more than four words, and passing on more than it takes is harmless.
// `target` does the work.
uintptr_t forward_any_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t target,
                           unsigned tag);

// Small enough for one instruction to load. `allocator` is an index of `bundled_allocators`.
static inline unsigned call_tag(enum function function, unsigned allocator) {
    _Static_assert(FUNCTION_COUNT <= 256 && BUNDLED_LIMIT <= 256, "a tag has a byte for each");
    return allocator << 8 | function;
}
