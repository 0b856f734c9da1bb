// The agent's account of itself, for the file and for `status`.
#pragma once

#include "base/part.h"

#include <stdatomic.h>

// As of the last flush. The writer counts, and any thread may read.
struct statistics {
    atomic_int_fast64_t samples;
    atomic_int_fast64_t live_samples;
    atomic_int_fast64_t live_bytes;
    atomic_int_fast64_t thinned_samples;
    atomic_int_fast64_t truncated_stacks;
    atomic_int_fast64_t stackless_samples;
    atomic_int_fast64_t unseen_frees;
    atomic_int_fast64_t file_bytes;
};

extern INTERNAL struct statistics statistics;

// With one thread that counts, there is no need for an atomic addition.
static inline void statistics_add(atomic_int_fast64_t *counter, int64_t amount) {
    int64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

// Writes profiler.Statistics and profiler.Notice.
extern const struct part statistics_part;
