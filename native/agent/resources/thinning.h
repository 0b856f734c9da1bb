// Chooses which of the samples that came and went within one flush are written. Each stays with a
// chance that grows with its weighted bytes, and then weighs more, so that sums stay unbiased.
// A few of the largest always stay. Writer thread only.
#pragma once

#include "output/buffer.h"
#include "resources/live.h"

void thinning_start(bool is_on);
// Looks at a batch before it is written, and writes profiler.Peak if it holds a new one.
void thinning_plan(struct buffer *out, const struct batch *batch, int64_t live_bytes_before);
// For a sample that is both allocated and freed in the batch: its new weight, or 0 to leave it out.
float thinning_weigh(const struct sample *sample);
// Each file has a peak of its own.
void thinning_forget_peak(void);
void thinning_stop(void);
