// Resident bytes by owner from /proc/self/smaps, for a process that may not read its own pagemap.
// One thread at a time, not inside a hook.
#pragma once

#include "process/folders.h"
#include "process/layout.h"
#include "process/pages.h"

// The kernel counts by mapping, and merges neighbours that have different owners. Each of those
// gets the pages that must be its own, and nobody gets the rest. False, with a notice, when asking
// would stall the program.
bool smaps_count(const struct process_layout *layout, uint64_t rss,
                 struct tally tallies[OWNER_COUNT], struct folders *folders);
