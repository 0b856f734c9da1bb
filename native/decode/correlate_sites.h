// What a correlation sums up for each site. Times are seconds since the recording began.
// Functions that return a bool return false when memory runs out.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cffi: begin
#define CORRELATE_STEPS 64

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

// As `Estimate` in jfr/model/estimate.py.
struct correlate_estimate {
    double bytes, count, samples, sampled_bytes, variance;
};

// As `Frees` in jfr/model/history.py.
struct correlate_frees {
    double freed_samples;
    double freed_after_collection;
    double freed_promptly;
    double freeing_collections;
    double held;
    double held_until_cleaned;
    double youngest_collected;
    double unseen_frees;
};

// Nothing but doubles, so that the caller can read many at once.
struct correlate_site {
    struct correlate_estimate allocated, live;
    struct correlate_frees frees;
    double byte_seconds;
    double last_freeing_collection;
    double live_steps[CORRELATE_STEPS]; // The change in each step, until the site is read.
    // Blocks that lived for less than a step count by their mean, and not by whether they happened
    // to be live at its end. A thinned sample that was would make a spike that never happened.
    double brief_byte_seconds[CORRELATE_STEPS];
    // Of the blocks that were allocated in each step. Until the site is read, only of freed ones.
    double largest_sizes[CORRELATE_STEPS];
    double lifetimes[CORRELATE_STEPS]; // The freed bytes, by how many whole steps they lived.
    double allocated_steps[CORRELATE_STEPS];
    double counted_steps[CORRELATE_STEPS];
};

// The blocks of one site that share a thread, or a size's highest bit.
struct correlate_cell {
    uint32_t site, key;
    double count, bytes;
};

struct correlate_cells {
    struct correlate_cell *cells;
    size_t count, capacity;
    struct key_table *index;
};

struct correlate_sites {
    // Set by the caller.
    double begin;
    bool counts_allocated; // And not the live blocks, in `counted_steps` and `size_classes`.
    bool keeps_counted;

    struct correlate_block *counted; // With `keeps_counted`, the blocks that the view counts.
    size_t counted_count, counted_capacity;
    double step;
    struct correlate_site *rows;
    size_t count, capacity;
    struct correlate_cells size_classes, threads;
    double *largest_live; // CORRELATE_STEPS for each row: `largest_sizes` of the live blocks.
};

bool correlate_sites_add(struct correlate_sites *sites);

// Makes the steps reach this far from `begin`. A recording's length is not known ahead, so they
// double as often as it takes.
void correlate_sites_cover(struct correlate_sites *sites, double seconds);

// A row as it would be if the recording ended after `steps`. Call correlate_count_live first.
void correlate_sites_read(const struct correlate_sites *sites, size_t row, size_t steps,
                          struct correlate_site *site);
// cffi: end

// The last garbage collection, and until when a free counts as coming right after it.
struct collection {
    double time, prompt_until;
};

bool sites_count_allocation(struct correlate_sites *sites, const struct correlate_block *block);
void sites_count_free(struct correlate_sites *sites, const struct correlate_block *block,
                      double time, bool by_cleaner, struct collection last);
void sites_change_live(struct correlate_sites *sites, uint32_t site, double time, double bytes);
void sites_end_life(struct correlate_sites *sites, const struct correlate_block *block,
                    double time);

// For a result: once for all, and then for each block that was live at `moment`.
bool sites_forget_live(struct correlate_sites *sites);
bool sites_count_live(struct correlate_sites *sites, const struct correlate_block *block,
                      double moment);
void sites_clear(struct correlate_sites *sites);
