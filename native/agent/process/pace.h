// Spaces out a periodic job by what it costs, so that it takes a fixed share of one core.
// One thread at a time.
#pragma once

#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

// A job may borrow its share of this much time, which gives a short recording more than two points.
#define PACE_CREDIT (10 * SECOND)

struct pace {
    int64_t last_run;
    int64_t paid_until;
    int64_t price; // The time that the last run had to pay for.
};

static inline bool pace_is_due(const struct pace *pace, int64_t now, int64_t least_gap) {
    return now - pace->last_run >= least_gap && pace->paid_until - now <= PACE_CREDIT;
}

// The job takes one part in `parts` of the time.
static inline void pace_charge(struct pace *pace, int64_t now, int64_t cost, int64_t parts) {
    pace->last_run = now;
    pace->price = cost * parts;
    pace->paid_until = (pace->paid_until > now ? pace->paid_until : now) + pace->price;
}

static inline int64_t thread_cpu_time(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}
