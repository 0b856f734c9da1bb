// Keeps stack walks under `rate` a second, by moving the interval. Under nativemem=auto it spends a
// budget of samples: half by bytes, through the interval, and half among the groups of groups.h.
#pragma once

#include "options/options.h"

// Not inside a hook.
void rate_start(const struct options *options);
// Inside a hook, while it holds a workspace, for the sample that this thread has just drawn.
void rate_count_sample(float weight, bool is_walked);
// The writer calls this at each flush: the interval has to come down when no sample comes.
void rate_review(int64_t live_samples);

// How many samples by bytes there may be in a second. 0 for any number.
double rate_cap(void);
uint64_t rate_interval(void);
uint64_t rate_highest_interval(void);
