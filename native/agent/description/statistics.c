#include "description/statistics.h"

#include "allocations/rate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "resources/counts.h"
#include "resources/resource.h"
#include "schema.h"

#include <string.h>

// Flushes can come far more often than this.
#define LEAST_PERIOD (400 * MILLISECOND)
// Asking the kernel for our memory costs as much as the rest of a flush.
#define LONGEST_MEMORY_PERIOD (10 * SECOND)

static struct statistics_event last_written;
static size_t notices_written;
static int64_t next_memory;

static int64_t own_memory(bool must_be_fresh) {
    int64_t now = clock_ticks();
    if (!must_be_fresh && now < next_memory) {
        return last_written.memory;
    }
    next_memory = now + (now / 8 < LONGEST_MEMORY_PERIOD ? now / 8 : LONGEST_MEMORY_PERIOD);
    size_t memory;
    return memory_resident(&memory) ? (int64_t)memory : INT64_MIN; // JFR's "unknown".
}

static void write_statistics(struct buffer *out, bool bounds_chunk) {
    last_written = (struct statistics_event){
        .start_time = clock_ticks(),
        .samples = sample_counts.samples,
        .live_samples = sample_counts.live_samples,
        .declined_samples = (int64_t)resources_declined_samples(),
        .declined_size = (int64_t)resources_declined_bytes(),
        .thinned_samples = sample_counts.thinned_samples,
        .truncated_stacks = sample_counts.truncated_stacks,
        .stackless_samples = sample_counts.stackless_samples,
        .unseen_frees = sample_counts.unseen_frees,
        .interval = (int64_t)rate_interval(),
        .highest_interval = (int64_t)rate_highest_interval(),
        .memory = own_memory(bounds_chunk),
    };
    emit_statistics(out, &last_written);
}

static void write_new_notices(struct buffer *out) {
    for (; notices_written < notice_count(); notices_written++) {
        const struct notice *notice = notice_at(notices_written);
        emit_notice(out, &(struct notice_event){clock_ticks(), notice->code, notice->message});
    }
}

static void begin_chunk(struct buffer *out) {
    notices_written = 0;
    write_new_notices(out);
    write_statistics(out, true);
}

static void flush(struct buffer *out, bool last) {
    write_new_notices(out);
    bool has_news = (int64_t)resources_declined_samples() != last_written.declined_samples ||
                    (int64_t)rate_highest_interval() != last_written.highest_interval;
    if (last || has_news || clock_ticks() - last_written.start_time >= LEAST_PERIOD) {
        write_statistics(out, last);
    }
}

const struct part statistics_part = {.begin_chunk = begin_chunk, .flush = flush};
