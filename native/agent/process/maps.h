// Reads /proc/self/maps into a layout. One thread at a time, not inside a hook.
//
// smaps would give resident sizes too, but it holds the address space's lock for a whole mapping
// at a time, and the kernel merges neighbouring mappings of different owners.
#pragma once

#include "process/folders.h"
#include "process/layout.h"

struct maps_summary {
    size_t count; // 0 on failure.
    // ZGC before its generations maps one heap several times, and RSS counts each view.
    size_t heap_views;
    uint64_t size_of_heap_views;
};

// Areas whose name tells their owner get it.
struct maps_summary maps_read(struct process_layout *layout, struct folders *folders);
