#include "pools/lanes.h"

#include "allocations/rate.h"
#include "allocations/throttle.h"
#include "base/lock.h"
#include "base/random.h"

#include <math.h>

struct lane lanes[LANE_COUNT];

static atomic_bool is_open;
static struct throttle throttle;
static struct bare_lock throttle_lock;

// Gives the interval of the countdown before.
static uint64_t draw(struct lane *lane) {
    uint64_t interval = throttle_spacing(&throttle);
    uint64_t random = lane->random;
    lane->countdown = (int64_t)(-log(random_fraction(&random)) * (double)interval);
    lane->random = random;
    return atomic_exchange(&lane->interval, interval);
}

void lanes_open(const struct options *options) {
    bare_lock_reset(&throttle_lock);
    throttle_start(&throttle, options->interval, rate_cap());
    is_open = true;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        lanes[i].random = random_seed();
        lanes[i].interval = options->interval;
        draw(&lanes[i]);
    }
}

void lanes_close(void) {
    is_open = false;
}

static void review(bool is_due) {
    if (bare_lock_try(&throttle_lock, LOCK_RATE)) {
        throttle.cap = rate_cap();
        throttle_review(&throttle, is_due);
        bare_lock_release(&throttle_lock, LOCK_RATE);
    }
}

void lanes_review(void) {
    if (is_open && rate_cap() > 0) {
        review(false);
    }
}

float lane_expire(struct lane *lane, uint64_t size) {
    if (!is_open) {
        lane->countdown = INT64_MAX;
        return 0;
    }
    if (rate_cap() > 0 && throttle_count(&throttle)) {
        review(true);
    }
    uint64_t interval = draw(lane);
    return interval > 0 ? (float)(-1 / expm1(-(double)size / (double)interval)) : 1;
}
