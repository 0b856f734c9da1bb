#include "resources/events.h"

#include "base/clock.h"
#include "constants/table.h"
#include "description/statistics.h"
#include "resources/history.h"
#include "resources/live.h"
#include "resources/thinning.h"
#include "schema.h"

enum {
    RECORDS_AHEAD = 4
};

static bool tracks_frees;

static void start(const struct options *options) {
    tracks_frees = !options->nofree;
    thinning_start(tracks_frees && options->rate > 0);
    history_start(tracks_frees && (options->rotate_size > 0 || options->rotate_period > 0));
}

static void stop(void) {
    thinning_stop();
    history_stop();
}

static void write_malloc(struct buffer *out, const struct sample *sample, float weight) {
    emit_malloc(out, &(struct malloc_event){
                         .start_time = sample->allocated_at,
                         .event_thread = pool_key(sample->thread),
                         .stack_trace = pool_key(sample->stack),
                         .address = (int64_t)sample->address,
                         .size = (int64_t)sample->size,
                         .weight = weight,
                         .estimated_size = weighted_bytes(sample->size, weight),
                     });
    if (sample->inherits) {
        emit_inherited(out,
                       &(struct inherited_event){sample->allocated_at, (int64_t)sample->address,
                                                 (int64_t)sample_inherited(sample)});
    }
}

// An unseen free gets no event: the next Malloc at the address tells of it.
static void write_free(struct buffer *out, const struct sample *sample) {
    if (sample->fate == FATE_REPLACED) {
        statistics_add(&statistics.unseen_frees, 1);
        return;
    }
    emit_free(out, &(struct free_event){
                       .start_time = sample->freed_at,
                       .event_thread = pool_key(sample->freeing_thread),
                       .address = (int64_t)sample->address,
                   });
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
    statistics_add(&statistics.live_samples, sign);
    statistics_add(&statistics.live_bytes, sign * sample_bytes(sample));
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
    statistics_add(&statistics.samples, 1);
    statistics_add(&statistics.stackless_samples, sample->stack == NO_CONSTANT);
    statistics_add(&statistics.truncated_stacks, constants_stack_is_truncated(sample->stack));
    history_allocated(sample);
    float weight = sample->freed_in_batch ? thinning_weigh(sample) : sample->weight;
    if (weight == 0) {
        statistics_add(&statistics.thinned_samples, 1);
        return;
    }
    write_malloc(out, sample, weight);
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
    thinning_plan(out, &batch, statistics.live_bytes);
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
            emit_live_block(out, &(struct live_block_event){
                                     .start_time = now,
                                     .event_thread = pool_key(sample->thread),
                                     .stack_trace = pool_key(sample->stack),
                                     .address = (int64_t)sample->address,
                                     .size = (int64_t)sample->size,
                                     .weight = sample->weight,
                                     .estimated_size = sample_bytes(sample),
                                     .allocation_time = sample->allocated_at,
                                     .inherited_size = (int64_t)sample_inherited(sample),
                                 });
            writer_spill(out);
        }
    }
    history_carry_over(out, now);
    thinning_forget_peak();
}

void allocations_mark_constants(void) {
    for (sample_ref at = 1, end = samples_end(); at < end; at++) {
        table_mark(sample_at(at)->stack);
        table_mark(sample_at(at)->thread);
        table_mark(sample_at(at)->freeing_thread);
    }
}

const struct part allocations_part = {
    .start = start, .carry_over = carry_over, .flush = flush, .stop = stop};
