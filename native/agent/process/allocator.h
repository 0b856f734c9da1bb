// The allocator's own totals. Not for use inside a hook: asking takes the allocator's locks, and
// glibc holds each arena's while it counts that arena's free chunks.
#pragma once

#include "libc/arenas.h"

#include <stdbool.h>
#include <stdint.h>

struct allocator_totals {
    uint64_t in_use;
    uint64_t retained;
    uint64_t mapped_singly; // The part of `in_use` for which glibc made a mapping a block.
};

// Finds out which allocator defines `malloc_address`. Takes the loader's lock.
void allocator_identify(uintptr_t malloc_address);
// False for an allocator that keeps no totals, and for glibc once asking would stall the program.
bool allocator_totals(struct allocator_totals *totals);
// Zeros unless the allocator is glibc's, with arenas that the agent can read.
struct arenas allocator_arenas(void);
// What glibc writes into the second word of a block that a thread keeps for reuse.
uint64_t allocator_cache_key(void);
// Only jemalloc tells how many blocks of each size are in use. As of the last totals.
void allocator_for_each_size_class(void (*visit)(size_t size, size_t count, void *context),
                                   void *context);
// For mimalloc, which tells no more than this upper bound of what it has resident; otherwise 0.
uint64_t allocator_committed(void);
