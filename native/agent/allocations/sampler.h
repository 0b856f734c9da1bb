// What hooks do when a call matters: it was sampled, or it frees a block that may have been.
#pragma once

#include "allocations/blocks.h"
#include "functions/functions.h"
#include "options/options.h"
#include "resources/live.h"

#include <stdatomic.h>

extern const struct part allocations_part;

// The rest runs inside hooks, and keeps errno.

static inline void sampler_allocated(const struct taking *block) {
    resource_take(&malloc_blocks, block);
}

static inline void sampler_freeing(uintptr_t address) {
    resource_give_back(&malloc_blocks, address);
}

struct resize sampler_resizing(uintptr_t address);
void sampler_resized(uintptr_t address, struct resize resize, bool succeeded);
// For a live block that is no sample: its size, if it is so large that it would have been one had
// it been allocated while recording. Otherwise 0.
size_t sampler_size_from_before(void *block);
