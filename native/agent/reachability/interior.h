// Tells the pointers into a block that are the usual way to hold it from those that are chance.
// The four cases are those that memcheck knows. Safe while other threads are frozen.
#pragma once

#include "reachability/areas.h"
#include "reachability/blocks.h"

bool interior_is_usual(const struct areas *areas, const struct block *block, uintptr_t pointer);
