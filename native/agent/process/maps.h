// Reads /proc/self/maps into a layout. One thread at a time, not inside a hook.
//
// smaps would give resident sizes too, but it holds the address space's lock for a whole mapping
// at a time, and the kernel merges neighbouring mappings of different owners.
#pragma once

#include "process/folders.h"
#include "process/layout.h"

// Areas whose name tells their owner get it. Gives the count of mappings: 0 on failure.
size_t maps_read(struct layout *layout, struct folders *folders);
