// Sorts the inventory's blocks by whether the program can still reach them.
// Not for use inside a hook. The caller holds the inventory.
#pragma once

#include "reachability/blocks.h"
#include "reachability/own_stack.h"

// `is_alone`: the program has no other thread. False, with a notice, when there is no result.
bool scan_blocks(struct blocks *blocks, size_t count, const struct own_stack *own_stack,
                 bool is_alone);
