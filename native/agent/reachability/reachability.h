// The options `totals` and `exitscan`: exact counts, and which of the blocks left are lost.
// Not for use inside a hook.
#pragma once

#include "base/part.h"

// Once, when the recording is about to end, while the hooks still record. `is_exit`: exit has run
// every handler and destructor, so the C and C++ runtimes may be told to free their own blocks.
void reachability_conclude(bool is_exit);

// Writes profiler.HeapTotals and profiler.Reachability.
extern const struct part reachability_part;
