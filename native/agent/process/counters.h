// What the kernel counts for this process. Cheap, and takes none of the process's locks.
// Not for use inside a hook.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct counters {
    uint64_t rss;
    uint64_t peak_rss;
    uint64_t anonymous; // The rest of `rss` is file pages and shared memory.
    uint64_t page_cache;
    uint64_t swap;
    uint64_t data; // Private writable address space.
    uint64_t threads;
};

// False without /proc.
bool counters_read(struct counters *counters);
