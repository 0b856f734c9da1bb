// Matches allocations with their frees, in time order, and sums them by site.
#include "correlate.h"

#include <stdlib.h>
#include <string.h>

#include "correlate_table.h"

// A free is prompt within this share of the time between the last two collections.
static const double PROMPT_SHARE = 0.25;
// No block is this large, and no sample stands for this much: the event is damaged.
static const double MOST_BYTES = 0x1p56;

enum {
    BATCH_EVENTS = 128
};

struct correlate_state {
    struct correlate_event batch[BATCH_EVENTS];
    size_t batch_next, batch_size;
    const struct correlate_event *event; // The one that is being applied.
    struct block_table live;
    double live_bytes;
    struct key_table sites, threads;
    struct collection last_collection;
    // With the live blocks that predate it, these make up the peak. So one pass is enough.
    struct correlate_block *freed_since_peak;
    size_t freed_count, freed_capacity;
    uint32_t peak_count;
    double last_time, next_step_time;
};

struct correlation *correlate_new(void) {
    struct correlation *c = calloc(1, sizeof *c);
    struct correlate_state *state = calloc(1, sizeof *state);
    if (c == NULL || state == NULL) {
        free(c);
        free(state);
        return NULL;
    }
    c->state = state;
    return c;
}

void correlate_delete(struct correlation *c) {
    correlate_forget_keys(c);
    sites_clear(&c->sites);
    block_table_clear(&c->state->live);
    free(c->state->freed_since_peak);
    free(c->state);
    free(c);
}

void correlate_forget_keys(struct correlation *c) {
    key_table_clear(&c->state->sites);
    key_table_clear(&c->state->threads);
}

static uint64_t thread_of_site(const struct correlation *c) {
    return c->site_by_thread ? c->state->event->values[CORRELATE_THREAD] : 0;
}

bool correlate_name_site(struct correlation *c, uint32_t site) {
    struct key_entry entry = {.first = c->state->event->values[CORRELATE_STACK],
                              .second = thread_of_site(c),
                              .value = site};
    return key_add(&c->state->sites, entry);
}

bool correlate_name_thread(struct correlation *c, uint32_t thread, bool is_cleaner) {
    struct key_entry entry = {
        .first = c->state->event->values[CORRELATE_THREAD], .value = thread, .flag = is_cleaner};
    return key_add(&c->state->threads, entry);
}

static double time_of(const struct correlation *c, enum correlate_role role) {
    int64_t ticks = (int64_t)(c->state->event->values[role] - (uint64_t)c->start_ticks);
    double time = c->start_time + (double)ticks * c->seconds_per_tick;
    return time > 0 ? time : 0;
}

static double amount_of(const struct correlation *c, enum correlate_role role) {
    return (double)(int64_t)c->state->event->values[role];
}

static void change_live(struct correlation *c, uint32_t site, double time, double bytes) {
    c->state->live_bytes += bytes;
    if (time <= c->end) {
        sites_change_live(&c->sites, site, time, bytes);
    }
}

static void consider_peak(struct correlation *c, double time) {
    struct correlate_state *state = c->state;
    if (state->live_bytes > c->peak_bytes && time >= c->begin && time <= c->end) {
        c->peak_bytes = state->live_bytes;
        c->peak_time = time;
        state->peak_count++;
        state->freed_count = 0;
    }
}

// The total that the events so far have left stands until `time`. Looking at it only now keeps
// out what stood for no time at all, such as a realloc whose inherited part is yet to come.
static void pass_time(struct correlation *c, double time) {
    struct correlate_state *state = c->state;
    if (time <= state->last_time) {
        return;
    }
    bool is_step = time >= state->next_step_time;
    if (time >= c->begin && (c->peaks == CORRELATE_EVERY_MOMENT ||
                             (c->peaks == CORRELATE_MARKED_MOMENTS_AND_STEPS && is_step))) {
        consider_peak(c, state->last_time > c->begin ? state->last_time : c->begin);
        state->next_step_time = time + c->sites.step;
    }
    state->last_time = time;
}

static bool remove_block(struct correlation *c, struct correlate_block *block, double time,
                         bool is_free) {
    struct correlate_state *state = c->state;
    if (block->peaks_before != state->peak_count) {
        struct correlate_block *freed = array_reserve(state->freed_since_peak, state->freed_count,
                                                      &state->freed_capacity, sizeof *freed);
        if (freed == NULL) {
            return false;
        }
        state->freed_since_peak = freed;
        freed[state->freed_count++] = *block;
    }
    if (is_free && time <= c->end && block->born >= c->begin) {
        state->live_bytes -= block->bytes;
        sites_end_life(&c->sites, block, time);
    } else {
        change_live(c, block->site, time, -block->bytes);
    }
    block_remove(&state->live, block);
    return true;
}

static double rounded(double bytes) {
    return (double)(int64_t)(bytes + 0.5);
}

// Fills in the size, weight and bytes. Returns false if no allocation can have them.
static bool weigh(const struct correlation *c, struct correlate_block *block) {
    block->size = amount_of(c, CORRELATE_SIZE);
    memcpy(&block->weight, &c->state->event->values[CORRELATE_WEIGHT], sizeof block->weight);
    if (block->weight == 0) {
        block->weight =
            block->size > 0 && block->size < c->interval ? c->interval / block->size : 1;
    }
    double bytes = block->size * block->weight;
    if (!(block->weight >= 1 && bytes >= 0 && bytes < MOST_BYTES)) {
        return false;
    }
    // The agent's own product is what other tools sum, and it was rounded only once.
    double stated = amount_of(c, CORRELATE_ESTIMATED_SIZE);
    block->bytes = stated >= block->size && stated < MOST_BYTES ? stated : rounded(bytes);
    return true;
}

// Returns the bytes that the block has lost.
static double take_inherited(struct correlate_block *block, double inherited) {
    if (inherited <= 0) {
        return 0;
    }
    double before = block->bytes;
    block->size = inherited < block->size ? block->size - inherited : 0;
    block->bytes = rounded(block->size * block->weight);
    return before - block->bytes;
}

static bool is_wanted(const struct correlation *c, const struct correlate_block *block) {
    // A peak holds whatever was live at its moment, also from before the time range.
    return block->size > 0 && block->size >= c->min_size && block->size <= c->max_size &&
           block->born <= c->end && (block->born >= c->begin || c->peaks != CORRELATE_NO_PEAKS);
}

static enum correlate_status add_block(struct correlation *c, double time) {
    struct correlate_state *state = c->state;
    const uint64_t *values = c->state->event->values;
    bool is_new = c->state->event->kind == CORRELATE_ALLOCATE;
    struct correlate_block block = {.address = values[CORRELATE_ADDRESS],
                                    .born = is_new ? time : time_of(c, CORRELATE_BORN),
                                    .peaks_before = state->peak_count};
    if (!weigh(c, &block)) {
        c->invalid_events++;
        return CORRELATE_DONE;
    }
    struct correlate_block *earlier = block_find(&state->live, block.address);
    if (earlier != NULL) {
        c->unseen_frees++;
        c->sites.rows[earlier->site].frees.unseen_frees++;
        if (!remove_block(c, earlier, time, false)) {
            return CORRELATE_NO_MEMORY;
        }
    }
    if (!is_wanted(c, &block) || (block.address == 0 && c->keeps_blocks)) {
        return CORRELATE_DONE;
    }
    const struct key_entry *site =
        key_find(&state->sites, values[CORRELATE_STACK], thread_of_site(c));
    const struct key_entry *thread = key_find(&state->threads, values[CORRELATE_THREAD], 0);
    if (site == NULL || thread == NULL) {
        return site == NULL ? CORRELATE_NEEDS_SITE : CORRELATE_NEEDS_THREAD;
    }
    block.site = site->value;
    block.thread = thread->value;
    if (is_new && time >= c->begin && !sites_count_allocation(&c->sites, &block)) {
        return CORRELATE_NO_MEMORY;
    }
    if (!c->keeps_blocks) {
        return CORRELATE_DONE;
    }
    take_inherited(&block, amount_of(c, CORRELATE_INHERITED_SIZE));
    if (!is_new && time <= c->start_time) {
        // Carried over: it was live all through the time that no chunk has covered.
        time = block.born > c->covered_until ? block.born : c->covered_until;
    }
    change_live(c, block.site, time, block.bytes);
    return block_add(&state->live, &block) ? CORRELATE_DONE : CORRELATE_NO_MEMORY;
}

static enum correlate_status change_block(struct correlation *c, double time) {
    struct correlate_block *block =
        block_find(&c->state->live, c->state->event->values[CORRELATE_ADDRESS]);
    if (block == NULL) {
        return CORRELATE_DONE;
    }
    if (c->state->event->kind == CORRELATE_INHERIT) {
        if (block->born == time) {
            change_live(c, block->site, time, -take_inherited(block, amount_of(c, CORRELATE_SIZE)));
        }
        return CORRELATE_DONE;
    }
    bool is_free = c->state->event->kind == CORRELATE_FREE;
    if (is_free) {
        const struct key_entry *thread =
            key_find(&c->state->threads, c->state->event->values[CORRELATE_THREAD], 0);
        if (thread == NULL) {
            return CORRELATE_NEEDS_THREAD;
        }
        sites_count_free(&c->sites, block, time, thread->flag, c->state->last_collection);
    }
    return remove_block(c, block, time, is_free) ? CORRELATE_DONE : CORRELATE_NO_MEMORY;
}

static enum correlate_status apply(struct correlation *c, const struct correlate_event *event) {
    struct correlate_state *state = c->state;
    state->event = event;
    double time = time_of(c, CORRELATE_TICKS);
    if (c->peaks != CORRELATE_NO_PEAKS) {
        pass_time(c, time);
    }
    switch (event->kind) {
    case CORRELATE_ALLOCATE:
    case CORRELATE_KEEP:
        return add_block(c, time);
    case CORRELATE_COLLECTION:
        state->last_collection =
            (struct collection){time, time + PROMPT_SHARE * (time - state->last_collection.time)};
        return CORRELATE_DONE;
    case CORRELATE_PEAK:
        if (c->peaks != CORRELATE_NO_PEAKS) {
            consider_peak(c, time);
        }
        return CORRELATE_DONE;
    default:
        return change_block(c, time);
    }
}

enum correlate_status correlate_apply(struct correlation *c) {
    return apply(c, &c->pending);
}

static enum correlate_status apply_batch(struct correlation *c) {
    struct correlate_state *state = c->state;
    for (size_t index = state->batch_next; index < state->batch_size; index++) {
        struct correlate_event *event = &state->batch[index];
        // Some profilers write every free, and nearly all are of blocks that were not sampled.
        if (event->kind == CORRELATE_FREE &&
            block_find(&state->live, event->values[CORRELATE_ADDRESS]) == NULL) {
            continue;
        }
        if (event->kind == CORRELATE_KEEP) {
            event->values[CORRELATE_TICKS] = (uint64_t)c->start_ticks;
        }
        enum correlate_status status = apply(c, event);
        if (status != CORRELATE_DONE) {
            c->pending = *event;
            state->batch_next = index;
            return status;
        }
    }
    return CORRELATE_DONE;
}

enum correlate_status correlate_continue(struct correlation *c, struct correlate_order *order) {
    struct correlate_state *state = c->state;
    if (order->has_no_memory) {
        return CORRELATE_NO_MEMORY;
    }
    do {
        enum correlate_status status = apply_batch(c);
        if (status != CORRELATE_DONE) {
            return status;
        }
        state->batch_next = 0;
        state->batch_size = order_take(order, state->batch, BATCH_EVENTS);
    } while (state->batch_size > 0);
    if (order->wanted != NULL) {
        return CORRELATE_NEEDS_BYTES;
    }
    if (c->end_time >= c->begin &&
        (c->peaks == CORRELATE_EVERY_MOMENT || c->peaks == CORRELATE_MARKED_MOMENTS_AND_STEPS)) {
        consider_peak(c, state->last_time > c->begin ? state->last_time : c->begin);
    }
    return CORRELATE_DONE;
}

bool correlate_forget_blocks(struct correlation *c) {
    struct block_table *live = &c->state->live;
    for (uint32_t index = 0; index < live->used; index++) {
        struct correlate_block *block = &live->blocks[index];
        if (block->address != 0 && !remove_block(c, block, c->covered_until, false)) {
            return false;
        }
    }
    return true;
}

const struct correlate_block *correlate_block_at(const struct correlation *c, uint64_t address) {
    return block_find(&c->state->live, address);
}

bool correlate_count_live(struct correlation *c, double end) {
    const struct correlate_state *state = c->state;
    const bool at_peak = c->peaks != CORRELATE_NO_PEAKS;
    sites_forget_live(&c->sites);
    for (size_t index = 0; index < state->live.used + state->freed_count; index++) {
        const struct correlate_block *block =
            index < state->live.used ? &state->live.blocks[index]
                                     : &state->freed_since_peak[index - state->live.used];
        bool counts = block->address != 0 && block->size > 0 &&
                      (!at_peak || block->peaks_before != state->peak_count);
        if (counts && !sites_count_live(&c->sites, block, at_peak ? c->peak_time : end)) {
            return false;
        }
    }
    return !c->sites.points.has_no_memory;
}
