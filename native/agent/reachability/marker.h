// Follows pointers from block to block, and so sorts the blocks into memcheck's four classes.
// Safe while other threads are frozen: it takes no lock and maps nothing.
#pragma once

#include "reachability/areas.h"
#include "reachability/blocks.h"

struct marker {
    struct blocks blocks;
    struct areas areas;
    struct block **pending; // Room for every block.
    size_t pending_count;
    int page_map; // /proc/self/pagemap, or -1.
};

// A word that the program can read without going through any block.
void marker_root(struct marker *marker, uintptr_t word);
// After the last root.
void marker_finish(struct marker *marker);

// Visits the parts of a range that have ever been touched. The rest cannot hold a pointer.
void marker_touched_parts(const struct marker *marker, uintptr_t start, uintptr_t end,
                          void (*visit)(uintptr_t start, uintptr_t end, void *context),
                          void *context);
