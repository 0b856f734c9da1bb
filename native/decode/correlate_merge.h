// Gives a chunk's allocation events in time order, straight from its bytes.
//
// Producers write whole buffers of events that are each in order. So one pass finds the runs
// that are in order, and a heap merges them: no event is copied, and only runs are sorted.
// A window of the chunk is in memory from when its first run begins until its last one ends.
#pragma once

#include "correlate.h"

struct window {
    uint64_t offset, size;
    uint8_t *bytes;
    size_t runs_left;
};

struct run {
    int64_t ticks; // Of the next event.
    int32_t rank;  // Orders the kinds of event that share a stamp.
    uint32_t window;
    uint64_t next, end; // Offsets in the chunk.
};

// A zeroed merge has no events.
struct merge {
    const struct jfr_schema *schema;
    const struct correlate_layout *layouts;
    size_t layout_count;
    struct window *windows;
    size_t window_count, window_capacity;
    // The first `active` runs are a heap. Those from `waiting` on have not begun.
    struct run *runs;
    size_t active, waiting, count, capacity;
    bool is_sorted, has_no_memory;
};

enum merge_status {
    MERGE_EVENT,
    MERGE_NEEDS_BYTES,
    MERGE_END,
    MERGE_NO_MEMORY
};

// Finds the runs in the walk's window.
enum jfr_stop merge_scan(struct merge *merge, struct jfr_walk *walk);

// After MERGE_NEEDS_BYTES, the caller fills `request` and calls again.
enum merge_status merge_next(struct merge *merge, struct correlate_event *event,
                             struct correlate_request *request);
void merge_clear(struct merge *merge);
