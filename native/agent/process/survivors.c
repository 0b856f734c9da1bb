#include "process/survivors.h"

#include "base/clock.h"
#include "base/lock.h"
#include "hotspot/hotspot.h"
#include "schema.h"

#include <string.h>

// Where collections come closer than this, a resting poll could miss one.
#define CLOSE_COLLECTIONS (2 * SECOND)
#define WATCHED_CLOSELY_FOR (10 * SECOND)

// Of the thread that polls.
static struct {
    struct heap_usage usage;
    uint32_t collections;
    uint64_t allocated, eden_capacity;
    int64_t collected_at, restless_until;
} seen;

// Under LOCK_SNAPSHOTS. Of several in one flush, the first is written.
static struct heap_survivors_event unwritten;

static void note(struct heap_usage usage) {
    lock_acquire(LOCK_SNAPSHOTS);
    if (unwritten.size == 0) {
        unwritten = (struct heap_survivors_event){.start_time = clock_ticks(),
                                                  .size = (int64_t)usage.kept,
                                                  .allocated = (int64_t)seen.allocated,
                                                  .full_collections = (int64_t)usage.full,
                                                  .cycles = (int64_t)usage.cycles};
    }
    lock_release(LOCK_SNAPSHOTS);
}

static void look(bool last) {
    (void)last;
    if (!vm_is_ready()) {
        return;
    }
    uint32_t collections = vm_collection_count();
    bool was_collecting = vm_is_collecting();
    struct heap_usage usage = vm_heap_usage();
    uint32_t news = collections - seen.collections;
    bool is_first = seen.usage.kept == 0;
    int64_t now = clock_ticks();
    bool comes_fast = news > 1 || (news == 1 && now - seen.collected_at < CLOSE_COLLECTIONS);
    // A concurrent collector's heap is at its lowest only for a moment.
    if (usage.is_concurrent ? usage.kept != seen.usage.kept : comes_fast) {
        seen.restless_until = now + WATCHED_CLOSELY_FOR;
    }
    if (usage.is_concurrent) {
        if (usage.kept < seen.usage.kept) {
            note(usage);
        }
    } else if (is_first || (news != 0 && !was_collecting && collections == vm_collection_count())) {
        seen.allocated += is_first ? 0 : news * seen.eden_capacity;
        seen.eden_capacity = usage.eden_capacity;
        seen.collections = collections;
        seen.collected_at = now;
        note(usage);
    }
    seen.usage = usage;
}

static bool is_restless(void) {
    return clock_ticks() < seen.restless_until;
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    lock_acquire(LOCK_SNAPSHOTS);
    if (unwritten.size != 0) {
        emit_heap_survivors(out, &unwritten);
        unwritten.size = 0;
    }
    lock_release(LOCK_SNAPSHOTS);
}

static void stop(void) {
    memset(&seen, 0, sizeof seen);
    unwritten.size = 0;
}

const struct part survivors_part = {
    .poll = look, .is_restless = is_restless, .flush = flush, .stop = stop};
