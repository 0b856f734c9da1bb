// Keeps stack walks under `rate` a second, by moving the interval. A burst of one second's worth
// passes at the interval that was asked for.
#pragma once

#include <stdint.h>

// A rate of 0 leaves the interval alone. Not inside a hook.
void rate_start(uint64_t interval, uint64_t walks_per_second);
// Inside a hook, while it holds a workspace, for each walk.
void rate_count_walk(void);
// The writer calls this at each flush: the interval has to come down when no sample comes.
void rate_review(void);

uint64_t rate_interval(void);
uint64_t rate_highest_interval(void);
