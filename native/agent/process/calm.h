// Lets a costly look at the process rest while the cheap totals stay where they were.
// One thread at a time.
#pragma once

#include "process/pace.h"

enum {
    // A leak sets new highs, however slow it is. Smaller steps than this are a page here and there.
    CALM_NEW_HIGH = 64 << 10,
    // Below its high, a total has moved once it has changed by one such part of the whole.
    CALM_CHANGE_PARTS = 50,
    // A job rests for one such part of the time for which it has been calm,
    CALM_REST_PARTS = 4,
    // and at most for this many of its usual gaps.
    CALM_MOST_GAPS = 32,
};

// Short recordings need all their points.
#define CALM_EARLIEST (30 * SECOND)
// A recording of a few seconds needs its points closer together.
#define CALM_YOUNG (10 * SECOND)

static inline int64_t calm_census_gap(int64_t now) {
    return now < CALM_YOUNG ? 250 * MILLISECOND : NEARLY_A_SECOND;
}

struct watched_total {
    int64_t high, noted;
};

static inline bool total_has_moved(struct watched_total *total, int64_t bytes, int64_t whole) {
    int64_t change = bytes > total->noted ? bytes - total->noted : total->noted - bytes;
    if (bytes < total->high + CALM_NEW_HIGH && change <= whole / CALM_CHANGE_PARTS) {
        return false;
    }
    *total = (struct watched_total){bytes > total->high ? bytes : total->high, bytes};
    return true;
}

static inline int64_t calm_rest(int64_t now, int64_t moved_at) {
    return (now - (moved_at > CALM_EARLIEST ? moved_at : CALM_EARLIEST)) / CALM_REST_PARTS;
}

// As pace_is_due, where nothing has moved since `moved_at`.
static inline bool calm_is_due(const struct pace *pace, int64_t now, int64_t least_gap,
                               int64_t moved_at) {
    int64_t rest = calm_rest(now, moved_at);
    int64_t longest = CALM_MOST_GAPS * (pace->price > least_gap ? pace->price : least_gap);
    return pace_is_due(pace, now, least_gap) &&
           now - pace->last_run >= (rest < longest ? rest : longest);
}
