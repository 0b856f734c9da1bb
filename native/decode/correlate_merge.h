// Gives a chunk's allocation events in time order, straight from its bytes.
//
// Producers write whole buffers of events that are each in order. So one pass finds the runs
// that are in order, and a heap merges them: no event is copied, and nothing is sorted but runs.
#ifndef JFR_CORRELATE_MERGE_H
#define JFR_CORRELATE_MERGE_H

#include "correlate.h"

struct run {
    int64_t ticks; // Of the next event.
    int rank;      // Orders the kinds of event that share a stamp.
    const uint8_t *next, *end;
};

// A zeroed merge has no events.
struct merge {
    const uint8_t *end;
    bool compressed;
    const struct correlate_layout *layouts;
    size_t layout_count;
    // The first `active` runs are a heap. Those from `waiting` on have not begun, and are sorted.
    struct run *runs;
    size_t active, waiting, count, capacity;
    uint64_t invalid_events;
};

// Returns false when memory runs out.
bool merge_begin(struct merge *merge, const uint8_t *events, size_t size, bool compressed,
                 const struct correlate_layout *layouts, size_t layout_count);
bool merge_next(struct merge *merge, struct correlate_event *event);
void merge_clear(struct merge *merge);

#endif
