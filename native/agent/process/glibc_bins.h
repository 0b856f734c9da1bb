// Follows glibc's lists of free chunks without their locks. The lists may change meanwhile, so each
// link is checked against the one that leads back. Not for use inside a hook.
#pragma once

#include "libc/arenas.h"

enum {
    FIRST_BIN_OF_PAGES = 99, // Smaller chunks hold no whole page.
    FIRST_BIN_OF_64K = 121,
};

struct bin_walk {
    size_t first_bin;
    size_t steps_left;
    void (*visit)(uintptr_t address, size_t size, bool is_top, void *context); // May be NULL.
    void *context;
    bool is_partial; // By a change, or for lack of steps.
};

// In each arena: the top chunk, the bins from the largest down to `first_bin`, and the unsorted
// one.
void glibc_walk_bins(struct arenas arenas, struct bin_walk *walk);
// Whether there are at least this many free chunks, those in the fast bins included.
bool glibc_has_free_chunks(struct arenas arenas, size_t count);
