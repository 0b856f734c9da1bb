#include "resources/events.h"

#include "base/clock.h"
#include "base/memory.h"
#include "constants/table.h"
#include "options/options.h"
#include "output/pool.h"
#include "output/writer.h"
#include "resources/counts.h"
#include "resources/filter.h"
#include "resources/history.h"
#include "resources/live.h"
#include "resources/resource.h"
#include "resources/thinning.h"

#include <string.h>

enum {
    RECORDS_AHEAD = 4
};

struct sample_counts sample_counts;
static bool tracks_frees;

static bool start(const struct options *options, struct failure *failure) {
    tracks_frees = !options->nofree;
    memset(&sample_counts, 0, sizeof sample_counts);
    resources_start(options->interval == 0);
    thinning_start(tracks_frees && options->rate > 0);
    history_start(tracks_frees && options_rotate(options));
    return memory_or_fail(filter_open(options_need_every_call(options)) &&
                              samples_open(options->memory_limit / 4 * 3) &&
                              live_open(tracks_frees),
                          failure);
}

static void stop(void) {
    thinning_stop();
    history_stop();
    filter_close();
    live_close();
    samples_close();
}

// With one thread that counts, there is no need for an atomic addition.
static void count(atomic_int_fast64_t *counter, int64_t amount) {
    int64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

static struct resource_event event_of(const struct sample *sample, int64_t time, float weight) {
    return (struct resource_event){
        .time = time,
        .thread = pool_key(sample->thread),
        .stack = pool_key(sample->stack),
        .key = (int64_t)sample->address,
        .size = (int64_t)sample->size,
        .weight = weight,
        .estimated_size = weighted_bytes(sample->size, weight),
        .taken_at = sample->allocated_at,
        .inherited_size = (int64_t)sample_inherited(sample),
    };
}

// An unseen free gets no event: the next sample with that key tells of it.
static void write_free(struct buffer *out, const struct sample *sample) {
    if (sample->fate == FATE_REPLACED) {
        count(&sample_counts.unseen_frees, 1);
        return;
    }
    struct resource_event event = {.time = sample->freed_at,
                                   .thread = pool_key(sample->freeing_thread),
                                   .key = (int64_t)sample->address};
    resource_numbered(sample->resource)->write_given_back(out, &event);
}

static void finish_with(sample_ref finished) {
    struct sample *sample = sample_at(finished);
    history_freed(sample);
    sample->stack = NO_CONSTANT;
    sample->thread = NO_CONSTANT;
    sample->freeing_thread = NO_CONSTANT;
    sample->written_as_live = false;
    sample->in_history = false;
    samples_give_back(finished);
}

static void count_live(const struct sample *sample, int64_t sign) {
    count(&sample_counts.live_samples, sign);
    count(&sample_counts.live_bytes, sign * sample_malloc_bytes(sample));
}

static void write_earlier_blocks_frees(struct buffer *out, sample_ref at) {
    while (at != NO_SAMPLE) {
        struct sample *sample = sample_at(at);
        sample_ref next = sample->next;
        write_free(out, sample);
        count_live(sample, -1);
        finish_with(at);
        writer_spill(out);
        at = next;
    }
}

static void write_new_block(struct buffer *out, struct sample *sample) {
    count(&sample_counts.samples, 1);
    count(&sample_counts.stackless_samples, sample->stack == NO_CONSTANT);
    count(&sample_counts.truncated_stacks, constants_stack_is_truncated(sample->stack));
    history_allocated(sample);
    float weight = sample->freed_in_batch ? thinning_weigh(sample) : sample->weight;
    if (weight == 0) {
        count(&sample_counts.thinned_samples, 1);
        return;
    }
    struct resource_event event = event_of(sample, sample->allocated_at, weight);
    resource_numbered(sample->resource)->write_taken(out, &event);
    if (sample->freed_in_batch) {
        write_free(out, sample);
    } else if (tracks_frees) {
        sample->written_as_live = true;
        count_live(sample, 1);
    }
}

static void write_new_blocks(struct buffer *out, sample_ref at) {
    while (at != NO_SAMPLE) {
        struct sample *sample = sample_at(at);
        sample_ref next = sample->next_allocated;
        __builtin_prefetch(sample + RECORDS_AHEAD, 1); // Neighbours mostly follow each other.
        write_new_block(out, sample);
        if (!sample->written_as_live) {
            finish_with(at);
        }
        writer_spill(out);
        at = next;
    }
}

// Each address's events go into the file in the order in which they happened.
static void flush(struct buffer *out, bool last) {
    (void)last;
    struct batch batch;
    live_take_batch(&batch);
    thinning_plan(out, &batch, sample_counts.live_bytes);
    for (size_t shard = 0; shard < LIVE_SHARDS; shard++) {
        write_earlier_blocks_frees(out, batch.freed[shard]);
        write_new_blocks(out, batch.allocated[shard]);
    }
    samples_end_flush();
    history_advance(batch.time);
}

static void carry_over(struct buffer *out) {
    int64_t now = clock_ticks();
    for (sample_ref at = 1, end = samples_end(); at < end; at++) {
        const struct sample *sample = sample_at(at);
        if (sample->written_as_live) {
            struct resource_event event = event_of(sample, now, sample->weight);
            resource_numbered(sample->resource)->write_carried(out, &event);
            writer_spill(out);
        }
    }
    history_carry_over(out, now);
    thinning_forget_peak();
}

static void mark_constants(void) {
    for (sample_ref at = 1, end = samples_end(); at < end; at++) {
        table_mark(sample_at(at)->stack);
        table_mark(sample_at(at)->thread);
        table_mark(sample_at(at)->freeing_thread);
    }
}

const struct part resources_part = {.start = start,
                                    .carry_over = carry_over,
                                    .flush = flush,
                                    .mark_constants = mark_constants,
                                    .stop = stop};
