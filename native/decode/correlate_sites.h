// What a correlation sums up for each site. Times are seconds since the recording began.
// Functions that return a bool return false when memory runs out.
#pragma once

#include "correlate_steps.h"

// cffi: begin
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

enum correlate_table {
    CORRELATE_SIZE_CLASSES,
    CORRELATE_THREADS
};

struct correlate_row {
    struct correlate_estimate allocated, live;
    struct correlate_frees frees;
    double byte_seconds;
    double last_freeing_collection;
    struct correlate_steps steps;
    uint32_t first_cells[2]; // For each table: one more than an index, or 0.
};

// Some rows together. Nothing but doubles, so that the caller can read many at once.
struct correlate_site {
    struct correlate_estimate allocated, live;
    struct correlate_frees frees;
    double byte_seconds;
    double live_steps[CORRELATE_STEPS];
    double largest_sizes[CORRELATE_STEPS];
    double lifetimes[CORRELATE_STEPS];
    double allocated_steps[CORRELATE_STEPS];
    double counted_steps[CORRELATE_STEPS];
};

// The blocks of one site that share a thread, or a size's highest bit.
struct correlate_cell {
    uint32_t next, key;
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
    struct correlate_row *rows;
    size_t count, capacity;
    struct correlate_cells tables[2];
    struct correlate_points points;
};

bool correlate_sites_add(struct correlate_sites *sites);

// Makes the steps reach this far from `begin`. A recording's length is not known ahead, so they
// double as often as it takes.
void correlate_sites_cover(struct correlate_sites *sites, double seconds);

// The sum of some rows, if the recording ended after `steps`. Call correlate_count_live first.
// Returns how many of them have anything that the view counts.
size_t correlate_sites_read(const struct correlate_sites *sites, const uint32_t *rows, size_t count,
                            size_t steps, struct correlate_site *site);
// The `counted_steps` of each of them in turn.
void correlate_counted_read(const struct correlate_sites *sites, const uint32_t *rows, size_t count,
                            size_t steps, double *figures);
// Adds up their cells by key, and returns how many `sums` there are. `places` has a zero for each
// key, and is left so.
size_t correlate_cells_read(const struct correlate_sites *sites, enum correlate_table table,
                            const uint32_t *rows, size_t count, uint32_t *places,
                            struct correlate_cell *sums);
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
void sites_forget_live(struct correlate_sites *sites);
bool sites_count_live(struct correlate_sites *sites, const struct correlate_block *block,
                      double moment);
void sites_clear(struct correlate_sites *sites);
