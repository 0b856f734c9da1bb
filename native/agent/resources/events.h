// Turns the samples of each batch into Malloc and Free events.
#pragma once

#include "base/part.h"

extern const struct part allocations_part;

// While no hook holds a workspace: marks the constants that samples refer to, for a sweep.
void allocations_mark_constants(void);
