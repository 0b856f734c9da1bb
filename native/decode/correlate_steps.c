#include "correlate_steps.h"

#include <stdlib.h>
#include <string.h>

enum {
    VALUES = CORRELATE_SERIES * CORRELATE_STEPS,
    // A list that has been searched this much is long, or in much use.
    MOST_COST = 1024
};

struct point {
    double value;
    uint32_t next;
    uint16_t series, step;
};

static struct point *point_at(const struct correlate_points *store, uint32_t link) {
    return link == 0 ? NULL : (struct point *)store->points.items + (link - 1);
}

static void fill_out(struct correlate_points *store, struct correlate_steps *steps) {
    double *every = calloc(VALUES, sizeof *every);
    if (every != NULL) {
        steps_read(store, steps, every);
        *steps = (struct correlate_steps){.every = every};
    }
}

void steps_add_point(struct correlate_points *store, struct correlate_steps *steps,
                     enum correlate_series series, size_t step, double value) {
    struct point *point = point_at(store, steps->first);
    for (steps->cost++; point != NULL && (point->series != series || point->step != step);
         steps->cost++) {
        point = point_at(store, point->next);
    }
    if (point == NULL) {
        point = store->points.count < UINT32_MAX ? list_add(&store->points, sizeof *point) : NULL;
        if (point == NULL) {
            store->has_no_memory = true;
            return;
        }
        *point = (struct point){0, steps->first, (uint16_t)series, (uint16_t)step};
        steps->first = (uint32_t)store->points.count;
    }
    steps_join(&point->value, series, value);
    if (steps->cost > MOST_COST) {
        fill_out(store, steps);
    }
}

void steps_join_pairs(struct correlate_points *store, struct correlate_steps *steps) {
    for (struct point *each = point_at(store, steps->first); each != NULL;
         each = point_at(store, each->next)) {
        each->step /= 2;
    }
    for (size_t at = 0; steps->every != NULL && at < VALUES; at++) {
        size_t series = at / CORRELATE_STEPS, step = at % CORRELATE_STEPS;
        double value = steps->every[at];
        steps->every[at] = 0;
        steps_join(&steps->every[at - step + step / 2], (enum correlate_series)series, value);
    }
}

void steps_reset(struct correlate_points *store, struct correlate_steps *steps,
                 enum correlate_series series) {
    for (struct point *each = point_at(store, steps->first); each != NULL;
         each = point_at(store, each->next)) {
        each->value = each->series == series ? 0 : each->value;
    }
    if (steps->every != NULL) {
        memset(&steps->every[(size_t)series * CORRELATE_STEPS], 0,
               CORRELATE_STEPS * sizeof *steps->every);
    }
}

void steps_read(const struct correlate_points *store, const struct correlate_steps *steps,
                double *every) {
    for (const struct point *each = point_at(store, steps->first); each != NULL;
         each = point_at(store, each->next)) {
        steps_join(&every[(size_t)each->series * CORRELATE_STEPS + each->step], each->series,
                   each->value);
    }
    for (size_t at = 0; steps->every != NULL && at < VALUES; at++) {
        steps_join(&every[at], (enum correlate_series)(at / CORRELATE_STEPS), steps->every[at]);
    }
}
