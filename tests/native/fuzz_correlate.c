// libFuzzer: any bytes as a chunk's events, through ordering and correlation, in small windows.
#include "correlate.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_BYTES = 48,
    SITES = 3,
    FIRST_ID = 2,
    TYPES = 7
};

// Every type has a prefix of these fields.
static const struct jfr_field fields[] = {
    {.kind = JFR_LONG},  {.kind = JFR_LONG}, {.kind = JFR_LONG}, {.kind = JFR_KEY},
    {.kind = JFR_FLOAT}, {.kind = JFR_LONG}, {.kind = JFR_LONG}, {.kind = JFR_STRING},
};
static const uint8_t roles[] = {
    CORRELATE_TICKS,  CORRELATE_ADDRESS, CORRELATE_SIZE,           CORRELATE_STACK,
    CORRELATE_WEIGHT, CORRELATE_BORN,    CORRELATE_INHERITED_SIZE, CORRELATE_UNUSED,
};
static const uint32_t field_counts[TYPES] = {3, 2, 8, 5, 3, 1, 1};
static const enum correlate_kind kinds[TYPES - 1] = {
    CORRELATE_ALLOCATE, CORRELATE_FREE,    CORRELATE_KEEP,
    CORRELATE_ALLOCATE, CORRELATE_INHERIT, CORRELATE_COLLECTION,
};

// A block of exactly this size, so that the sanitizer sees any read beyond it.
static uint8_t *copy_of(const uint8_t *data, size_t size, size_t padding) {
    return memcpy(calloc(1, size + padding), data, size);
}

static void scan(struct correlate_order *order, const uint8_t *data, size_t size) {
    struct jfr_tally tallies[TYPES] = {0};
    struct jfr_walk walk = {.end = size};
    for (enum jfr_stop stop = JFR_NEEDS_BYTES; walk.position < size && stop == JFR_NEEDS_BYTES;) {
        size_t wanted = walk.needed > WINDOW_BYTES ? walk.needed : WINDOW_BYTES;
        walk.window_offset = walk.position;
        walk.window_size = wanted < size - walk.position ? wanted : size - walk.position;
        uint8_t *window = copy_of(data + walk.position, walk.window_size, 0);
        walk.window = window;
        stop = correlate_order_scan(order, &walk, tallies);
        free(window);
    }
}

static void correlate(struct correlation *c, struct correlate_order *order, const uint8_t *data) {
    for (enum correlate_status status; (status = correlate_continue(c, order));) {
        if (status == CORRELATE_NEEDS_BYTES) {
            struct correlate_window *window = order->wanted;
            window->bytes = copy_of(data + window->offset, window->size, CORRELATE_PADDING);
        } else if (status == CORRELATE_NEEDS_SITE) {
            correlate_name_site(c, c->pending.values[CORRELATE_STACK] % SITES);
        } else {
            correlate_name_thread(c, 0, false);
        }
    }
    for (size_t index = 0; index < order->window_count; index++) {
        assert(order->windows[index].runs_left == 0);
        free((void *)order->windows[index].bytes);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct jfr_type types[TYPES];
    struct correlate_layout layouts[TYPES - 1];
    struct jfr_schema schema = {.types = types, .fields = fields, .type_count = TYPES};
    for (uint32_t index = 0; index < TYPES; index++) {
        types[index] = (struct jfr_type){FIRST_ID + index, 0, field_counts[index], true};
        schema.direct[FIRST_ID + index] = index + 1;
    }
    for (uint32_t index = 0; index < TYPES - 1; index++) {
        layouts[index] = (struct correlate_layout){
            FIRST_ID + index, kinds[index], field_counts[index], fields, {0}};
        memcpy(layouts[index].roles, roles, sizeof roles);
    }
    struct correlate_order order = {
        .schema = &schema, .layouts = layouts, .layout_count = TYPES - 1};
    struct correlation *c = correlate_new();
    c->end = c->max_size = INFINITY;
    c->seconds_per_tick = c->end_time = 1;
    c->keeps_blocks = true;
    c->peaks = size % 2 ? CORRELATE_EVERY_MOMENT : CORRELATE_NO_PEAKS;
    correlate_sites_cover(&c->sites, 100);
    while (c->sites.count < SITES) {
        correlate_sites_add(&c->sites);
    }

    scan(&order, data, size);
    correlate(c, &order, data);
    correlate_count_live(c, 50);
    correlate_count_live(c, 100);
    for (uint32_t row = 0; row < SITES; row++) {
        struct correlate_site site;
        correlate_sites_read(&c->sites, &row, 1, CORRELATE_STEPS, &site);
        const struct correlate_estimate *live = &site.live;
        assert(isfinite(live->variance) && live->bytes >= 0 && live->count >= live->samples);
    }
    correlate_order_clear(&order);
    correlate_delete(c);
    return 0;
}
