#include "allocations/groups.h"

#include "base/clock.h"

#include <math.h>

// Calls count as recent for about this long. Shorter makes the counts noisy. Longer keeps a group
// from its share for longer after a burst.
#define MEMORY_SECONDS 3.0
#define FADE_PERIOD (250 * MILLISECOND)
#define NO_CALLS 0.01F

struct groups groups;
static int64_t faded_at;

void groups_count(uint16_t group, float weight) {
    float calls = atomic_load_explicit(&groups.recent_calls[group], memory_order_relaxed);
    atomic_store_explicit(&groups.recent_calls[group], calls + weight, memory_order_relaxed);
}

void groups_start(void) {
    faded_at = clock_ticks();
    for (size_t group = 0; group < GROUPS; group++) {
        atomic_store_explicit(&groups.recent_calls[group], 0, memory_order_relaxed);
    }
}

void groups_set_share(double samples_per_second, uint64_t interval) {
    atomic_store(&groups.whole_surcharge,
                 (float)(samples_per_second * MEMORY_SECONDS * (double)interval));
}

void groups_fade(void) {
    int64_t elapsed = clock_ticks() - faded_at;
    if (elapsed < FADE_PERIOD) {
        return;
    }
    faded_at += elapsed;
    float kept = (float)(1 + expm1(-(double)elapsed / (double)SECOND / MEMORY_SECONDS));
    for (size_t group = 0; group < GROUPS; group++) {
        float calls = atomic_load_explicit(&groups.recent_calls[group], memory_order_relaxed);
        if (calls > 0) {
            atomic_store_explicit(&groups.recent_calls[group], calls > NO_CALLS ? calls * kept : 0,
                                  memory_order_relaxed);
        }
    }
}
