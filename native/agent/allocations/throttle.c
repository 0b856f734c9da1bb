#include "allocations/throttle.h"

#include "base/clock.h"

#include <math.h>

#define LONGEST_SPACING 0x1p40
// Aiming below the cap refills the allowance for bursts.
#define TARGET_SHARE 0.8
#define RELAX_BELOW_SHARE 0.5
#define LARGEST_STEP 64.0
#define QUIET_PERIOD (100 * MILLISECOND)
enum {
    REVIEWS_PER_SECOND = 16,
    FEWEST_PER_REVIEW = 4
};

void throttle_start(struct throttle *throttle, uint64_t least_spacing, double cap) {
    throttle->cap = cap;
    throttle->least = least_spacing;
    throttle->per_review = (uint64_t)fmax(cap / REVIEWS_PER_SECOND, FEWEST_PER_REVIEW);
    throttle->reviewed_at = clock_ticks();
    throttle->allowance = cap;
    atomic_store(&throttle->spacing, least_spacing);
    atomic_store(&throttle->highest, least_spacing);
    atomic_store(&throttle->samples, 0);
}

bool throttle_count(struct throttle *throttle) {
    return atomic_fetch_add_explicit(&throttle->samples, 1, memory_order_relaxed) + 1 >=
           throttle->per_review;
}

static bool scale_spacing(struct throttle *throttle, double factor) {
    factor = fmin(fmax(factor, 1 / LARGEST_STEP), LARGEST_STEP);
    double scaled = ceil((double)throttle_spacing(throttle) * factor);
    uint64_t spacing = (uint64_t)fmax((double)throttle->least, fmin(scaled, LONGEST_SPACING));
    if (spacing > throttle_highest(throttle)) {
        atomic_store(&throttle->highest, spacing);
    }
    return atomic_exchange(&throttle->spacing, spacing) != spacing;
}

// Long enough for some samples at the cap: an empty moment is no sign of calm.
static int64_t telling_time(const struct throttle *throttle) {
    double for_a_batch = 2 * (double)throttle->per_review / throttle->cap * (double)SECOND;
    return (int64_t)fmax(for_a_batch, (double)QUIET_PERIOD);
}

// Looks at past samples alone, never at a gap that is under way, so it cannot bias the estimates.
bool throttle_review(struct throttle *throttle, bool is_due) {
    int64_t elapsed = clock_ticks() - throttle->reviewed_at;
    if (elapsed < (is_due ? 1 : telling_time(throttle))) {
        return false;
    }
    double allowed = throttle->cap * (double)elapsed / (double)SECOND;
    double samples = (double)atomic_exchange(&throttle->samples, 0);
    double share = samples / allowed;
    throttle->reviewed_at += elapsed;
    throttle->allowance = fmax(0, fmin(throttle->cap, throttle->allowance + allowed - samples));
    bool is_spent = throttle->allowance < (double)throttle->per_review;
    return ((is_spent && share > 1) || share < RELAX_BELOW_SHARE) &&
           scale_spacing(throttle, share / TARGET_SHARE);
}
