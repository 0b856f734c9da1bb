// Matches allocations with their frees, in time order, and sums them by site.
// One thread at a time uses a correlation.
#pragma once

#include "correlate_order.h"
#include "correlate_sites.h"

// cffi: begin
enum correlate_status {
    CORRELATE_DONE,
    CORRELATE_NEEDS_SITE,   // For `pending`: call correlate_name_site, then call again.
    CORRELATE_NEEDS_THREAD, // For `pending`: call correlate_name_thread, then call again.
    CORRELATE_NEEDS_BYTES,  // Give the order's `wanted` window its bytes, then call again.
    CORRELATE_NO_MEMORY,
};

enum correlate_peaks {
    CORRELATE_NO_PEAKS,
    CORRELATE_EVERY_MOMENT,
    // A thinned sample stands for many brief blocks, and would make a peak that never was.
    CORRELATE_MARKED_MOMENTS,
    CORRELATE_MARKED_MOMENTS_AND_STEPS,
};

struct correlation {
    struct correlate_sites sites;

    // Set by the caller, who may change them between calls.
    double begin, end;    // The time range that was asked for.
    double covered_until; // Where the chunks that were read before this one end.
    int64_t start_ticks;
    double start_time, end_time, seconds_per_tick;
    double min_size, max_size;
    double interval; // Gives a weight to samples that have none.
    bool keeps_blocks;
    bool site_by_thread;
    enum correlate_peaks peaks;

    // Set by the functions below.
    struct correlate_event pending;
    uint64_t unseen_frees;
    uint64_t invalid_events;
    double peak_time, peak_bytes;
    struct correlate_state *state;
};

struct correlation *correlate_new(void);
void correlate_delete(struct correlation *c);

// Pool keys are about to mean something else.
void correlate_forget_keys(struct correlation *c);
bool correlate_name_site(struct correlation *c, uint32_t site);
bool correlate_name_thread(struct correlation *c, uint32_t thread, bool is_cleaner);

// Takes the events of a chunk that was scanned. Call it until it is done.
enum correlate_status correlate_continue(struct correlation *c, struct correlate_order *order);

// Applies `pending`, for events that come from elsewhere than a chunk.
enum correlate_status correlate_apply(struct correlation *c);

// Drops every live block without counting a free: a rotated file lists them afresh.
bool correlate_forget_blocks(struct correlation *c);

// Null if no block is live there. It stays valid until the next call that takes an event.
const struct correlate_block *correlate_block_at(const struct correlation *c, uint64_t address);

// Gives the sites the blocks that are live at the peak or else at the `end`, in place of those of
// an earlier call. More events may follow.
bool correlate_count_live(struct correlation *c, double end);
// cffi: end
