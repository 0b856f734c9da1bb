#include "description/statistics.h"

#include "allocations/rate.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "resources/counts.h"
#include "resources/resource.h"
#include "schema.h"

#include <string.h>

// Flushes can come far more often than this, and each would ask the kernel for our memory.
#define LEAST_PERIOD (400 * MILLISECOND)

static struct statistics_event last_written;
static size_t notices_written;

static void write_statistics(struct buffer *out) {
    size_t memory;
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
        .memory = memory_resident(&memory) ? (int64_t)memory : INT64_MIN, // JFR's "unknown".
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
    write_statistics(out);
}

static void flush(struct buffer *out, bool last) {
    write_new_notices(out);
    bool has_news = (int64_t)resources_declined_samples() != last_written.declined_samples ||
                    (int64_t)rate_highest_interval() != last_written.highest_interval;
    if (last || has_news || clock_ticks() - last_written.start_time >= LEAST_PERIOD) {
        write_statistics(out);
    }
}

const struct part statistics_part = {.begin_chunk = begin_chunk, .flush = flush};
