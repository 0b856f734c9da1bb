// What has become of the samples, as of the last flush. The writer counts; any thread may read.
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

// It changes with each sample, so it shares no cache line with what hooks read.
struct sample_counts {
    _Alignas(CACHE_LINE) atomic_int_fast64_t samples;
    atomic_int_fast64_t live_samples;
    atomic_int_fast64_t live_bytes;
    atomic_int_fast64_t thinned_samples;
    atomic_int_fast64_t truncated_stacks;
    atomic_int_fast64_t stackless_samples;
    atomic_int_fast64_t unseen_frees;
};

extern INTERNAL struct sample_counts sample_counts;
