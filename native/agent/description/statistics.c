#include "description/statistics.h"

#include "allocations/rate.h"
#include "allocations/sampler.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "schema.h"

#include <string.h>

// Flushes can come far more often than this, and each would ask the kernel for our memory.
#define LEAST_PERIOD (400 * MILLISECOND)

struct statistics statistics;

static struct statistics_event last_written;
static size_t notices_written;

static void start(const struct options *options) {
    (void)options;
    memset(&statistics, 0, sizeof statistics);
}

static void write_statistics(struct buffer *out) {
    size_t memory;
    last_written = (struct statistics_event){
        .start_time = clock_ticks(),
        .samples = statistics.samples,
        .live_samples = statistics.live_samples,
        .declined_samples = (int64_t)sampler_declined_samples(),
        .declined_size = (int64_t)sampler_declined_bytes(),
        .thinned_samples = statistics.thinned_samples,
        .truncated_stacks = statistics.truncated_stacks,
        .stackless_samples = statistics.stackless_samples,
        .unseen_frees = statistics.unseen_frees,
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
    bool has_news = (int64_t)sampler_declined_samples() != last_written.declined_samples ||
                    (int64_t)rate_highest_interval() != last_written.highest_interval;
    if (last || has_news || clock_ticks() - last_written.start_time >= LEAST_PERIOD) {
        write_statistics(out);
    }
}

const struct part statistics_part = {.start = start, .begin_chunk = begin_chunk, .flush = flush};
