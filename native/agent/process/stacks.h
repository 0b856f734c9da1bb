// Finds the stacks of all threads, Java or not, and of those that ended and were never joined.
// Not for use inside a hook.
#pragma once

#include "process/pages.h"

// Gives their count.
size_t stacks_claim(struct layout *layout, const struct pages *pages);
