#include "mappings/range_events.h"

#include "base/clock.h"
#include "base/notice.h"
#include "constants/table.h"
#include "mappings/ledger.h"
#include "output/pool.h"
#include "schema.h"

enum {
    BRIEF_PER_SECOND = 20,
    BURST_SECONDS = 50
};

static const char *const cause_names[] = {
    [CAUSE_MMAP] = "mmap",         [CAUSE_MUNMAP] = "munmap", [CAUSE_MREMAP] = "mremap",
    [CAUSE_MPROTECT] = "mprotect", [CAUSE_SPLIT] = "split",   [CAUSE_CARRIED] = "carried",
};

void brief_quota_refill(struct brief_quota *quota, int64_t now) {
    quota->now = now;
    quota->largest = 0;
    quota->spent_until = quota->spent_until > now ? quota->spent_until : now;
}

bool brief_quota_admits(struct brief_quota *quota, const struct range *range) {
    // The largest may be what made the peak.
    bool is_largest = range->end - range->start > 2 * quota->largest;
    if (quota->is_on && !is_largest && quota->spent_until - quota->now > BURST_SECONDS * SECOND) {
        notice_raise("brief-mappings",
                     "Of the mappings that were gone within one flush, only about %d a second were "
                     "written. --leaks is exact; for --allocs, record with rate=0.",
                     BRIEF_PER_SECOND);
        return false;
    }
    quota->largest = is_largest ? range->end - range->start : quota->largest;
    quota->spent_until += SECOND / BRIEF_PER_SECOND;
    return true;
}

void range_emit_mapping(struct buffer *out, const struct range *range, int64_t time) {
    bool has_path = range->path != NO_CONSTANT;
    emit_mapping(out, &(struct mapping_event){
                          .start_time = time,
                          .event_thread = pool_key(range->maker.thread),
                          .stack_trace = pool_key(range->maker.stack),
                          .address = (int64_t)range->start,
                          .size = (int64_t)(range->end - range->start),
                          .committed = range->committed,
                          .allocation_time = range->allocated,
                          .cause = cause_names[range->cause],
                          .path = has_path ? (const char *)table_at(range->path)->content : NULL,
                      });
}

void range_emit_unmapping(struct buffer *out, const struct range *range) {
    emit_unmapping(out, &(struct unmapping_event){
                            .start_time = range->finished,
                            .event_thread = pool_key(range->finisher.thread),
                            .stack_trace = pool_key(range->finisher.stack),
                            .address = (int64_t)range->start,
                            .size = (int64_t)(range->end - range->start),
                            .released_size = (int64_t)range->released_size,
                            .cause = cause_names[range->finish_cause],
                        });
}
