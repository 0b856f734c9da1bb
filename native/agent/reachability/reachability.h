// The options `totals` and `exitscan`: exact counts, and which of the blocks left are lost.
// Not for use inside a hook.
#pragma once

#include "base/part.h"

// Once, when the recording is about to end, while the hooks still record. Once exit has run
// every handler and destructor, the C and C++ runtimes may be told to free their own blocks. The
// caller then gives a function that ends all use of the loader's lists, and otherwise NULL.
void reachability_conclude(void (*leave_loader_alone)(void));

// Writes profiler.HeapTotals and profiler.Reachability.
extern const struct part reachability_part;
