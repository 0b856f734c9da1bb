#include "allocations/rate.h"

#include "allocations/countdown.h"
#include "base/clock.h"
#include "base/lock.h"

#include <math.h>

#define LONGEST_INTERVAL 0x1p40
// Aiming below the cap refills the allowance for bursts.
#define TARGET_SHARE 0.8
#define RELAX_BELOW_SHARE 0.5
#define LARGEST_STEP 64.0
#define QUIET_PERIOD (100 * MILLISECOND)
enum {
    REVIEWS_PER_SECOND = 16,
    FEWEST_WALKS_PER_REVIEW = 4
};

static struct {
    double cap;
    double asked;
    uint64_t walks_per_review;
    atomic_uint_fast64_t interval;
    atomic_uint_fast64_t highest;
    _Alignas(CACHE_LINE) atomic_uint_fast64_t walks; // Since the last review.
    struct bare_lock lock;
    int64_t reviewed_at;
    double allowance;
} rate;

void rate_start(uint64_t interval, uint64_t walks_per_second) {
    uint64_t batch = walks_per_second / REVIEWS_PER_SECOND;
    rate.cap = (double)walks_per_second;
    rate.asked = (double)interval;
    rate.walks_per_review = batch > FEWEST_WALKS_PER_REVIEW ? batch : FEWEST_WALKS_PER_REVIEW;
    rate.reviewed_at = clock_ticks();
    rate.allowance = rate.cap;
    atomic_store(&rate.interval, interval);
    atomic_store(&rate.highest, interval);
    atomic_store(&rate.walks, 0);
    bare_lock_reset(&rate.lock);
}

static void scale_interval(double factor) {
    factor = fmin(fmax(factor, 1 / LARGEST_STEP), LARGEST_STEP);
    double scaled = ceil((double)rate_interval() * factor);
    uint64_t interval = (uint64_t)fmax(rate.asked, fmin(scaled, LONGEST_INTERVAL));
    if (interval != rate_interval()) {
        atomic_store(&rate.interval, interval);
        if (interval > rate_highest_interval()) {
            atomic_store(&rate.highest, interval);
        }
        countdown_set_interval(interval);
    }
}

// Looks at past walks alone, never at a gap that is under way, so it cannot bias the estimates.
static void review(int64_t least_elapsed) {
    if (!bare_lock_try(&rate.lock, LOCK_RATE)) {
        return;
    }
    int64_t now = clock_ticks();
    if (now - rate.reviewed_at >= least_elapsed) {
        double allowed = rate.cap * (double)(now - rate.reviewed_at) / (double)SECOND;
        double walks = (double)atomic_exchange(&rate.walks, 0);
        double share = walks / allowed;
        rate.reviewed_at = now;
        rate.allowance = fmax(0, fmin(rate.cap, rate.allowance + allowed - walks));
        bool spent = rate.allowance < (double)rate.walks_per_review;
        if ((spent && share > 1) || share < RELAX_BELOW_SHARE) {
            scale_interval(share / TARGET_SHARE);
        }
    }
    bare_lock_release(&rate.lock, LOCK_RATE);
}

void rate_count_walk(void) {
    if (rate.cap > 0 && atomic_fetch_add_explicit(&rate.walks, 1, memory_order_relaxed) + 1 >=
                            rate.walks_per_review) {
        review(1);
    }
}

void rate_review(void) {
    if (rate.cap > 0) {
        // Long enough for some walks at the cap: an empty moment is no sign of calm.
        double for_a_batch = 2 * (double)rate.walks_per_review / rate.cap * (double)SECOND;
        review((int64_t)fmax(for_a_batch, (double)QUIET_PERIOD));
    }
}

uint64_t rate_interval(void) {
    return atomic_load_explicit(&rate.interval, memory_order_relaxed);
}

uint64_t rate_highest_interval(void) {
    return atomic_load_explicit(&rate.highest, memory_order_relaxed);
}
