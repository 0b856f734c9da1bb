// Evenly spaced snapshots since the recording began, which a rotated file repeats.
// One thread at a time.
#pragma once

#include "output/buffer.h"
#include "schema.h"

#include <stdbool.h>

enum {
    MILESTONE_LIMIT = 32
};

struct snapshot {
    bool has_totals, has_parts, has_container;
    struct allocator_totals_event totals;
    struct process_memory_event counters;
    struct resident_parts_event parts;
    struct container_memory_event container;
};

struct milestones {
    size_t count;
    int64_t spacing;
    struct snapshot points[MILESTONE_LIMIT];
};

// The first snapshot and the latest are always kept.
void milestones_add(struct milestones *milestones, const struct snapshot *snapshot);
void milestones_emit(const struct milestones *milestones, struct buffer *out);
