// Finds the stacks of all threads, Java or not, and of those that ended and were never joined.
// Not for use inside a hook.
#pragma once

#include "process/pages.h"

// Both give the count of stacks. The second looks at the top of each area that has no owner, so it
// finds more once the neighbours have theirs.
size_t stacks_claim_running(struct process_layout *layout, const struct pages *pages);
size_t stacks_claim_ended(struct process_layout *layout, const struct pages *pages);
