// Each site's past in brief, so that the last rotated file alone can tell what grows.
// Writer thread only.
#pragma once

#include "output/buffer.h"
#include "resources/samples.h"

// Nothing is kept for a recording that does not rotate.
void history_start(bool is_on);
void history_stop(void);

void history_allocated(struct sample *sample);
void history_freed(const struct sample *sample);
// After each flush.
void history_advance(int64_t now);
// Writes profiler.SiteTotals and profiler.SiteHistory.
void history_carry_over(struct buffer *out, int64_t now);
