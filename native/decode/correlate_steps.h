// The series over time of each site. Most sites of a large recording have only a few samples, so
// theirs are short lists until they fill.
#pragma once

#include "list.h"

// cffi: begin
#define CORRELATE_STEPS 64

enum correlate_series {
    CORRELATE_LIVE, // The change in each step, until the site is read.
    // Blocks that lived for less than a step count by their mean, and not by whether they happened
    // to be live at its end. A thinned sample that was would make a spike that never happened.
    CORRELATE_BRIEF_BYTE_SECONDS,
    CORRELATE_LIFETIMES, // The freed bytes, by how many whole steps they lived.
    CORRELATE_ALLOCATED,
    CORRELATE_COUNTED,
    // These two keep the largest size, and no sum, of the blocks that were allocated in each step.
    CORRELATE_LARGEST_FREED,
    CORRELATE_LARGEST_LIVE,
    CORRELATE_SERIES
};

// A zeroed one has nothing but zeros.
struct correlate_steps {
    double *every;  // Each series in turn, or NULL while it is a list.
    uint32_t first; // One more than an index in `points`, or 0.
    uint32_t cost;  // The points that were looked at so far.
};

struct correlate_points {
    struct jfr_list points;
    bool has_no_memory;
};
// cffi: end

static inline void steps_join(double *value, enum correlate_series series, double other) {
    if (series < CORRELATE_LARGEST_FREED) {
        *value += other;
    } else if (other > *value) {
        *value = other;
    }
}

void steps_add_point(struct correlate_points *store, struct correlate_steps *steps,
                     enum correlate_series series, size_t step, double value);

static inline void steps_add(struct correlate_points *store, struct correlate_steps *steps,
                             enum correlate_series series, size_t step, double value) {
    if (steps->every != NULL) {
        steps_join(&steps->every[(size_t)series * CORRELATE_STEPS + step], series, value);
    } else {
        steps_add_point(store, steps, series, step, value);
    }
}

// Makes each step twice as long.
void steps_join_pairs(struct correlate_points *store, struct correlate_steps *steps);
void steps_reset(struct correlate_points *store, struct correlate_steps *steps,
                 enum correlate_series series);
// Joins them into `every`, which has each series in turn.
void steps_read(const struct correlate_points *store, const struct correlate_steps *steps,
                double *every);
