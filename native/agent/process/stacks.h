// Finds the stacks of all threads, Java or not, and of those that ended and were never joined.
// Not for use inside a hook.
#pragma once

#include "process/pages.h"

// Both give the count of stacks. The second looks at the top of each area that has no owner, so it
// finds more once the neighbours have theirs.
size_t stacks_claim_running(struct process_layout *layout, const struct pages *pages);
size_t stacks_claim_ended(struct process_layout *layout, const struct pages *pages);

// Of the `resident` bytes of all stacks, about how many hold only zeros, by a sample of their
// pages. No call has been that deep: a huge page or pre-touching made them resident.
uint64_t stacks_estimate_unused(const struct process_layout *layout, struct pages *pages,
                                uint64_t resident);
