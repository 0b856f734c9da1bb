// The allocator's own totals. Not for use inside a hook: asking takes the allocator's locks, and
// glibc holds each arena's while it counts that arena's free chunks.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum allocator_kind {
    ALLOCATOR_OTHER,
    ALLOCATOR_GLIBC,
    ALLOCATOR_JEMALLOC,
    ALLOCATOR_TCMALLOC
};

struct allocator_totals {
    uint64_t in_use;
    uint64_t retained;
    uint64_t mapped_singly; // The part of `in_use` for which glibc made a mapping a block.
};

// Finds out which allocator defines `malloc_address`. Takes the loader's lock.
enum allocator_kind allocator_identify(uintptr_t malloc_address);
// False for an allocator that keeps no totals, and for glibc once asking would stall the program.
bool allocator_totals(struct allocator_totals *totals);
