// Every block that is allocated and not yet freed, for the options `totals` and `exitscan`.
//
// Unlike the live table it is exact: it ignores sampling and filters, holds empty blocks too, and
// grows with the program's heap. It counts as valgrind's memcheck does: a realloc is a free and an
// allocation. The first four functions run inside hooks, and keep errno.
#pragma once

#include "base/compiler.h"
#include "functions/functions.h"

#include <stdatomic.h>

extern INTERNAL atomic_bool inventory_is_open;

static ALWAYS_INLINE bool inventory_is_kept(void) {
    return unlikely(atomic_load_explicit(&inventory_is_open, memory_order_relaxed));
}

#define INVENTORY_UNKNOWN SIZE_MAX

// After the real allocation, which may have failed. It leaves a realloc to inventory_resized.
void inventory_allocated(enum function function, void *block, size_t size);
// Before the real free.
void inventory_freeing(void *block);
// Before the real realloc. Gives the block's size, or INVENTORY_UNKNOWN.
size_t inventory_resizing(void *old);
// After it. `block` is NULL when it failed, or only freed.
void inventory_resized(void *old, size_t old_size, void *block, size_t size);

struct inventory_totals {
    uint64_t allocated_bytes, allocations, frees, live_bytes, live_blocks;
    bool is_incomplete; // There was no memory for some block's entry.
};

// The rest is not for hooks. With `clears_blocks`, new blocks are cleared of what they held before,
// since a scan could not tell those old pointers from real ones.
void inventory_open(bool clears_blocks);
void inventory_close(void);
void inventory_after_fork(void);

// In between, whoever allocates or frees waits, and no realloc is half done.
void inventory_hold(void);
void inventory_let_go(void);
// While held.
struct inventory_totals inventory_totals(void);
void inventory_for_each(void (*visit)(uintptr_t start, size_t size, void *context), void *context);
