// Turns the samples of each cut into Malloc and Free events.
#pragma once

#include "output/source.h"

extern const struct source allocations_source;

// While no hook is in a site: marks the constants that samples refer to, for a sweep.
void allocations_mark_constants(void);
