// Periodic snapshots of the whole process. They are taken in `poll`, so no flush waits for one.
#pragma once

#include "base/part.h"

// Writes profiler.AllocatorTotals, ProcessMemory, ResidentParts and MappedFolder.
extern const struct part process_part;
