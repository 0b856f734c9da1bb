// Matches allocations with their frees, in time order, and sums them by site.
// One thread at a time uses a correlation. The caller owns the tables that the sums go into.
#pragma once

#include "correlate_order.h"

// cffi: begin
#define CORRELATE_STEPS 64
#define CORRELATE_SIZE_CLASSES 64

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

struct correlate_block {
    uint64_t address; // 0 in an entry that is not in use.
    double born;
    double size;
    double bytes; // Size times weight.
    double weight;
    uint32_t site;
    uint32_t thread;
    uint32_t peaks_before;
    uint32_t next;
};

// All doubles, so that the caller can treat the sites as one matrix. Times are seconds.
struct correlate_sums {
    double bytes;
    double count;
    double samples;
    double sampled_bytes;
    double variance;
    double freed_samples;
    double freed_after_collection; // Samples that lived through one.
    double freed_promptly;         // Those of them that were freed soon after one.
    double freeing_collections;    // Collections after which any of them was freed.
    double held;                   // Bytes times lifetime, of the freed blocks.
    double held_until_cleaned;     // The same, of those that a cleaner thread freed.
    double longest_life;
    double youngest_collected; // The latest birth of a block that was freed after a collection.
    double unseen_frees;       // Blocks whose address was handed out again without a free.
    double last_freeing_collection;
};

struct correlation {
    // Set by the caller, who may change them between calls.
    struct correlate_sums *sums;
    double *allocated;    // CORRELATE_STEPS for each site.
    double *live_change;  // CORRELATE_STEPS for each site.
    double *size_classes; // A count and bytes for each class of each site, or null.
    double begin, end;    // The time range that was asked for.
    double step;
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

// Both stay valid until the next call that takes an event.
const struct correlate_block *correlate_live_blocks(const struct correlation *c, size_t *count);
const struct correlate_block *correlate_freed_since_peak(const struct correlation *c,
                                                         size_t *count);
// A live block was live at the peak if its `peaks_before` is not this.
uint32_t correlate_peak_count(const struct correlation *c);
// cffi: end
