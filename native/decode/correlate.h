// Matches allocations with their frees, in time order, and sums them by site.
// One thread at a time uses a correlation. The caller owns the tables that the sums go into.
#pragma once

#include "decode.h"

// cffi: begin
#define CORRELATE_STEPS 64
#define CORRELATE_SIZE_CLASSES 64
#define CORRELATE_MAX_FIELDS 256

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

enum correlate_status {
    CORRELATE_DONE,
    CORRELATE_NEEDS_SITE,   // For `pending`: call correlate_name_site, then call again.
    CORRELATE_NEEDS_THREAD, // For `pending`: call correlate_name_thread, then call again.
    CORRELATE_NEEDS_BYTES,  // Fill `request` from the chunk, then call again.
    CORRELATE_NO_MEMORY,
};

enum correlate_peaks {
    CORRELATE_NO_PEAKS,
    CORRELATE_EVERY_MOMENT,
    // A thinned sample stands for many brief blocks, and would make a peak that never was.
    CORRELATE_MARKED_MOMENTS,
    CORRELATE_MARKED_MOMENTS_AND_STEPS,
};

// What an event type is, and the role of each of its fields.
struct correlate_layout {
    uint64_t type_id;
    enum correlate_kind kind;
    uint8_t roles[CORRELATE_MAX_FIELDS];
};

// A field that the event does not have is 0.
struct correlate_event {
    enum correlate_kind kind;
    uint64_t values[CORRELATE_ROLES];
};

struct correlate_request {
    uint64_t offset, size;
    uint8_t *bytes;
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
    double start_time, seconds_per_tick;
    double min_size, max_size;
    double interval; // Gives a weight to samples that have none.
    bool keeps_blocks;
    bool site_by_thread;
    enum correlate_peaks peaks;

    // Set by the functions below.
    struct correlate_event pending;
    struct correlate_request request;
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

// A chunk is begun, scanned window by window, and then continued until it is done. The schema and
// the layouts must last that long.
void correlate_begin_chunk(struct correlation *c, const struct jfr_schema *schema,
                           const struct correlate_layout *layouts, size_t layout_count);
enum jfr_stop correlate_scan(struct correlation *c, struct jfr_walk *walk);
enum correlate_status correlate_continue(struct correlation *c);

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
