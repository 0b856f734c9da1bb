#include "mappings/ledger.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/notice.h"
#include "mappings/range_events.h"
#include "output/writer.h"

enum {
    MOST_RANGES = 1 << 18,
    CHANGES_BEFORE_WAKE = 4096,
    RANGES_PER_TURN = 256
};

static struct ranges ranges;
static uint32_t first_changed, changed_count;
static _Atomic int64_t last_stamp;
static int64_t flushed_until;
static atomic_size_t live_count;
static struct brief_quota quota;

int64_t ledger_ticket(void) {
    return last_stamp;
}

size_t ledger_size(void) {
    return live_count;
}

static int64_t next_stamp(void) {
    int64_t now = clock_ticks();
    return last_stamp = now > last_stamp ? now : last_stamp + 1;
}

static void mark_changed(struct range *range) {
    if (!range->changed) {
        range->changed = true;
        range->next_changed = first_changed;
        first_changed = ranges_index(&ranges, range);
        if (++changed_count == CHANGES_BEFORE_WAKE) {
            writer_wake();
        }
    }
}

static void add(const struct range *like, uintptr_t start, uintptr_t end, enum cause cause,
                struct origin maker) {
    if (start >= end) {
        return;
    }
    int64_t stamp = next_stamp();
    struct range range = {
        .start = start,
        .end = end,
        .allocated = cause == CAUSE_SPLIT ? like->allocated : stamp,
        .began = stamp,
        .maker = maker,
        .path = like->path,
        .owner = like->owner,
        .cause = (uint8_t)cause,
        .committed = like->committed,
        .anonymous = like->anonymous,
    };
    struct range *added = ranges_add(&ranges, &range);
    if (added == NULL) {
        notice_raise("mappings-limit",
                     "The table of %u mappings was full, so some were not recorded. Sites of the "
                     "kind mmap may be larger than reported.",
                     ranges.capacity);
        return;
    }
    constants_retain(maker.thread);
    constants_retain(maker.stack);
    constants_retain(range.path);
    live_count++;
    mark_changed(added);
}

// Ends a range that the change overlaps, and puts back what lies outside the change.
static void end_range(struct range *range, const struct change *change) {
    uintptr_t start = range->start > change->start ? range->start : change->start;
    uintptr_t end = range->end < change->end ? range->end : change->end;
    ranges_remove(&ranges, range);
    live_count--;
    range->finished = next_stamp();
    range->finish_cause = (uint8_t)change->cause;
    range->finisher = change->origin;
    range->released_size = end - start;
    constants_retain(change->origin.thread);
    constants_retain(change->origin.stack);
    mark_changed(range);
    add(range, range->start, start, CAUSE_SPLIT, range->maker);
    add(range, end, range->end, CAUSE_SPLIT, range->maker);
}

static void end_overlaps(const struct change *change, int64_t ticket) {
    struct range *range;
    for (uintptr_t at = change->start; (range = ranges_first(&ranges, at, change->end)) != NULL;
         at = range->end) {
        if (range->allocated <= ticket) {
            end_range(range, change);
        }
    }
}

struct holding ledger_look(uintptr_t start, uintptr_t end) {
    struct holding holding = {0};
    lock_acquire(LOCK_LEDGER);
    const struct range *range;
    for (uintptr_t at = start; (range = ranges_first(&ranges, at, end)) != NULL; at = range->end) {
        holding.first = holding.size == 0 ? *range : holding.first;
        holding.size +=
            (range->end < end ? range->end : end) - (range->start > at ? range->start : at);
    }
    lock_release(LOCK_LEDGER);
    return holding;
}

void ledger_map(const struct change *change, const struct range *like) {
    lock_acquire(LOCK_LEDGER);
    end_overlaps(change, INT64_MAX);
    add(like, change->start, change->end, change->cause, change->origin);
    lock_release(LOCK_LEDGER);
}

void ledger_unmap(const struct change *change) {
    lock_acquire(LOCK_LEDGER);
    end_overlaps(change, change->ticket);
    lock_release(LOCK_LEDGER);
}

void ledger_protect(const struct change *change, bool committed) {
    lock_acquire(LOCK_LEDGER);
    struct range *range;
    for (uintptr_t at = change->start; (range = ranges_first(&ranges, at, change->end)) != NULL;
         at = range->end) {
        if (range->committed != committed && range->owner == RANGE_OF_PROGRAM &&
            range->allocated <= change->ticket) {
            struct range like = *range;
            like.committed = committed;
            end_range(range, change);
            uintptr_t start = range->start > at ? range->start : at;
            add(&like, start, start + range->released_size, CAUSE_MPROTECT, change->origin);
        }
    }
    lock_release(LOCK_LEDGER);
}

void ledger_for_each_anonymous(void (*visit)(const struct range *range, void *context),
                               void *context) {
    for (uint32_t index = 1, used = 2; index < used;) {
        lock_acquire(LOCK_LEDGER);
        used = ranges.used;
        for (uint32_t stop = index + RANGES_PER_TURN; index < stop && index < used; index++) {
            if (ranges.all[index].anonymous && ranges.all[index].finished == 0) {
                visit(&ranges.all[index], context);
            }
        }
        lock_release(LOCK_LEDGER);
    }
}

bool ledger_start(const struct options *options) {
    uint64_t room = options->memory_limit / 4 / sizeof(struct range);
    last_stamp = 0;
    live_count = 0;
    quota = (struct brief_quota){.is_on = options->interval != 0 && options->rate != 0};
    return ranges_open(&ranges, room != 0 && room < MOST_RANGES ? (uint32_t)room : MOST_RANGES);
}

void ledger_carry_over(struct buffer *out) {
    lock_acquire(LOCK_LEDGER);
    uint32_t used = ranges.used;
    lock_release(LOCK_LEDGER);
    for (uint32_t index = 1; index < used; index++) {
        lock_acquire(LOCK_LEDGER);
        struct range range = ranges.all[index];
        lock_release(LOCK_LEDGER);
        if (range.written) {
            range.cause = CAUSE_CARRIED;
            range_emit_mapping(out, &range, flushed_until);
            writer_spill(out);
        }
    }
}

static void release(struct range *range) {
    constant_ref held[] = {range->maker.thread, range->maker.stack, range->finisher.thread,
                           range->finisher.stack, range->path};
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        constants_release(held[i]);
    }
    ranges_release(&ranges, range);
}

void ledger_flush(struct buffer *out, bool last) {
    (void)last;
    lock_acquire(LOCK_LEDGER);
    uint32_t index = first_changed;
    first_changed = changed_count = 0;
    flushed_until = next_stamp();
    lock_release(LOCK_LEDGER);
    brief_quota_refill(&quota, flushed_until);

    while (index != 0) {
        lock_acquire(LOCK_LEDGER);
        struct range *range = &ranges.all[index];
        struct range seen = *range;
        // An end that came after this flush began waits for the next flush.
        bool finished = seen.finished != 0 && seen.finished < flushed_until;
        bool shown = seen.owner == RANGE_OF_PROGRAM &&
                     (seen.written || !finished || brief_quota_admits(&quota, &seen));
        if (shown && !seen.written) {
            range_emit_mapping(out, &seen, seen.began);
        }
        if (shown && finished) {
            range_emit_unmapping(out, &seen);
        }
        range->written = shown;
        range->changed = false;
        if (finished) {
            release(range);
        } else if (seen.finished != 0) {
            mark_changed(range);
        }
        lock_release(LOCK_LEDGER);
        writer_spill(out);
        index = seen.next_changed;
    }
}

void ledger_stop(void) {
    lock_acquire(LOCK_LEDGER);
    ranges_close(&ranges);
    first_changed = changed_count = 0;
    lock_release(LOCK_LEDGER);
}
