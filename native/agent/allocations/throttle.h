// Keeps some kind of sample under a cap a second, by moving the spacing between them. A burst of
// one second's worth passes at the least spacing.
//
// throttle_count and the readers run on any thread. The rest needs its owner's lock.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct throttle {
    uint64_t least;
    uint64_t per_review;
    atomic_uint_fast64_t spacing;
    atomic_uint_fast64_t highest;
    _Alignas(CACHE_LINE) atomic_uint_fast64_t samples; // Since the last review.
    double cap;
    int64_t reviewed_at;
    double allowance;
};

void throttle_start(struct throttle *throttle, uint64_t least_spacing, double cap);
// Counts one sample. True when a review is due.
bool throttle_count(struct throttle *throttle);
// True when the spacing has moved. A review that is not due waits until it has enough to go by.
bool throttle_review(struct throttle *throttle, bool is_due);

static inline uint64_t throttle_spacing(const struct throttle *throttle) {
    return atomic_load_explicit(&throttle->spacing, memory_order_relaxed);
}

static inline uint64_t throttle_highest(const struct throttle *throttle) {
    return atomic_load_explicit(&throttle->highest, memory_order_relaxed);
}
