// Gives a chunk's allocation events in time order, straight from its bytes.
//
// Producers write whole buffers of events that are each in order. So one pass finds the runs
// that are in order, and a heap merges them: only runs are sorted, and a window of the chunk is
// needed only from when its first run begins until its last one ends.
// One thread at a time uses an order. The bytes are untrusted; the schema and layouts are trusted.
#pragma once

#include "decode.h"

// cffi: begin
#define CORRELATE_MAX_FIELDS 64
// Room for the head and the fields of a damaged event that runs past its window.
#define CORRELATE_PADDING 640

enum correlate_kind {
    CORRELATE_ALLOCATE,
    CORRELATE_FREE,
    CORRELATE_KEEP,       // A live block that is no new allocation.
    CORRELATE_FORGET,     // The end of a block that is no free.
    CORRELATE_INHERIT,    // Part of the block that was just allocated predates the recording.
    CORRELATE_COLLECTION, // A garbage collection ran.
    CORRELATE_PEAK,       // The agent saw a new highest total.
};

enum correlate_role {
    CORRELATE_TICKS,
    CORRELATE_THREAD,
    CORRELATE_STACK,
    CORRELATE_ADDRESS,
    CORRELATE_SIZE,
    CORRELATE_ESTIMATED_SIZE,
    CORRELATE_BORN,
    CORRELATE_INHERITED_SIZE,
    CORRELATE_WEIGHT, // The bits of a double.
    CORRELATE_UNUSED,
    CORRELATE_ROLES,
};

// What an event type is, and the role of each field. The first is a long, with the ticks.
struct correlate_layout {
    uint64_t type_id;
    enum correlate_kind kind;
    uint32_t field_count;
    const struct jfr_field *fields;
    uint8_t roles[CORRELATE_MAX_FIELDS];
};

// A field that the event does not have is 0.
struct correlate_event {
    uint64_t values[CORRELATE_ROLES];
    enum correlate_kind kind;
};

// The caller sets `bytes` when it is asked to, and may drop them once no run is left.
struct correlate_window {
    uint64_t offset, size;
    const uint8_t *bytes; // `size` of them, and CORRELATE_PADDING more.
    size_t runs_left;
};

struct correlate_order {
    // Set by the caller, in a zeroed struct.
    const struct jfr_schema *schema;
    const struct correlate_layout *layouts;
    size_t layout_count;

    struct correlate_window *windows;
    size_t window_count, window_capacity;
    struct correlate_window *wanted; // The window whose bytes are needed to go on, or null.
    // The first `active` runs are a heap. Those from `waiting` on have not begun.
    struct correlate_run *runs;
    size_t active, waiting, run_count, run_capacity;
    bool is_sorted, has_no_memory;
    uint64_t unsound_events, first_unsound; // These contradict the metadata, and are left out.
};

// Finds the runs in the walk's window. It also counts events as jfr_count_events does, except
// that those with a layout are checked only later, when they are decoded.
enum jfr_stop correlate_order_scan(struct correlate_order *order, struct jfr_walk *shared,
                                   struct jfr_tally *tallies);
void correlate_order_clear(struct correlate_order *order);
// cffi: end

// The next events, after the whole chunk was scanned. Returns 0 at the end, or to set `wanted`.
size_t order_take(struct correlate_order *order, struct correlate_event *events, size_t most);
