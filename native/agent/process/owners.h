// Gives each area of the address space to its owner, where there is evidence of one.
// One thread at a time, not inside a hook.
#pragma once

#include "process/allocator.h"
#include "process/pages.h"

struct owners {
    // Set to look for the JVM's older spaces, which is slow. Cleared once that is done.
    bool search_jvm;
    struct buffer jvm_spaces;

    bool has_seen_large_block;
    unsigned misses_of_large_blocks;

    // Found on the way.
    size_t stack_count;
};

// `totals` may be NULL. `arenas` are zeros unless the allocator is glibc's.
void owners_assign(struct owners *owners, struct process_layout *layout, struct pages *pages,
                   struct arenas arenas, const struct allocator_totals *totals);
