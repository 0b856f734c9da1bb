#include "allocations/rate.h"

#include "allocations/countdown.h"
#include "allocations/groups.h"
#include "allocations/throttle.h"
#include "base/lock.h"

#include <math.h>

// Samples a second under nativemem=auto. Even with deep stacks, they take about 1% of a core.
#define BUDGET 1000.0
// The budget falls with the square of the live samples beyond this many, so that a leak which takes
// all of it needs days to fill the table.
#define PLENTY_OF_LIVE_SAMPLES 32768.0
#define LEAST_BUDGET 10.0
// Extra samples a second for one group, while there is room. Thirty decide a leak.
#define LARGEST_GROUP_SHARE 20.0
// Spacings are whole numbers, so this is the precision of the groups' share.
#define LEAST_GROUP_SPACING 64

static struct {
    bool is_on;
    bool is_auto;
    double budget;
    struct throttle by_bytes; // Its spacing is the interval.
    struct throttle by_group;
    struct bare_lock lock;
} rate;

static void share_among_groups(void) {
    double part = LEAST_GROUP_SPACING / (double)throttle_spacing(&rate.by_group);
    groups_set_share(LARGEST_GROUP_SHARE * part, rate_interval());
}

void rate_start(const struct options *options) {
    double cap = (double)options->rate;
    rate.is_auto = options->is_interval_auto;
    rate.is_on = cap > 0 || rate.is_auto;
    bare_lock_reset(&rate.lock);
    if (!rate.is_auto) {
        throttle_start(&rate.by_bytes, options->every > 0 ? options->every : options->interval,
                       cap);
        return;
    }
    rate.budget = cap > 0 ? fmin(cap, BUDGET) : BUDGET;
    throttle_start(&rate.by_bytes, options->interval, rate.budget / 2);
    throttle_start(&rate.by_group, LEAST_GROUP_SPACING, rate.budget / 2);
    groups_start();
    share_among_groups();
}

static void review(struct throttle *throttle, bool is_due) {
    if (!throttle_review(throttle, is_due)) {
        return;
    }
    if (rate.is_auto) {
        share_among_groups();
    }
    if (throttle == &rate.by_bytes) {
        countdown_set_interval(rate_interval());
    }
}

static void count(struct throttle *throttle) {
    if (throttle_count(throttle) && bare_lock_try(&rate.lock, LOCK_RATE)) {
        review(throttle, true);
        bare_lock_release(&rate.lock, LOCK_RATE);
    }
}

void rate_count_sample(float weight, bool is_walked) {
    if (rate.is_auto) {
        // Also what a filter leaves out, or every such call would be drawn.
        struct drawn drawn = countdown_last_drawn();
        groups_count(drawn.group, weight);
        count(drawn.is_by_surcharge ? &rate.by_group : &rate.by_bytes);
    } else if (rate.is_on && is_walked) {
        count(&rate.by_bytes);
    }
}

static double budget_with(int64_t live_samples) {
    double room = PLENTY_OF_LIVE_SAMPLES / fmax((double)live_samples, PLENTY_OF_LIVE_SAMPLES);
    return fmax(rate.budget * room * room, fmin(rate.budget, LEAST_BUDGET));
}

void rate_review(int64_t live_samples) {
    if (!rate.is_on || !bare_lock_try(&rate.lock, LOCK_RATE)) {
        return;
    }
    if (rate.is_auto) {
        rate.by_bytes.cap = rate.by_group.cap = budget_with(live_samples) / 2;
        groups_fade();
        review(&rate.by_group, false);
    }
    review(&rate.by_bytes, false);
    bare_lock_release(&rate.lock, LOCK_RATE);
}

double rate_cap(void) {
    return rate.by_bytes.cap;
}

uint64_t rate_interval(void) {
    return throttle_spacing(&rate.by_bytes);
}

uint64_t rate_highest_interval(void) {
    return throttle_highest(&rate.by_bytes);
}
