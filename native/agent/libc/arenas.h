// Finds glibc's arenas. It exports nothing about them, and their fields move between versions, so
// the layout is worked out from the process's own and checked on each arena. Takes no lock.
#pragma once

#include "base/span.h"
#include "libc/chunks.h"

enum {
    FAST_BINS = 10,
    UNSORTED_BIN = 1,
    UNUSED_BIN = 127,
    BIN_SIZE = 2 * sizeof(uintptr_t),
};

struct arenas {
    uintptr_t main; // 0 when the layout is not known.
    size_t top_offset;
};

// A copy of an arena's lists.
struct arena {
    uintptr_t address;
    uintptr_t unsorted;        // The first bin as a chunk, which is how its list points to it.
    uintptr_t fast[FAST_BINS]; // Zeros since glibc 2.43, which has none.
    struct {
        uintptr_t top, last_remainder;
        uintptr_t bins[UNUSED_BIN][2]; // From the unsorted one.
        unsigned map_of_bins[4];
        uintptr_t next;
        uint64_t next_free, threads;
        uint64_t size; // Before glibc 2.23, which has no count of threads, the largest so far.
    } lists;
};

// `libc_data` is libc's writable data. Before the process's first malloc there is nothing to find.
struct arenas arenas_find(struct span libc_data);
// From the main one on. `visit` may be NULL. False if one is not as expected, or none is known.
bool arenas_for_each(struct arenas arenas, void (*visit)(const struct arena *arena, void *context),
                     void *context);

struct main_arena {
    uintptr_t top; // The free chunk at the end of its newest memory.
    uint64_t size; // All that it has from the kernel.
};

// Zeros when it has no memory, or is not known.
struct main_arena arenas_main(struct arenas arenas);
