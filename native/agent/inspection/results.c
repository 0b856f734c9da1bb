#include "inspection/results.h"

#include "base/file.h"
#include "base/memory.h"
#include "output/pool.h"
#include "resources/live.h"
#include "schema.h"

#include <stdatomic.h>

enum {
    LARGEST_FILE = 1 << 20
};

struct held {
    uint64_t address, bytes, holder;
};

struct results {
    size_t size;
    // The file.
    int64_t time;
    uint64_t count;
    struct held held[];
};

enum {
    FILE_AT = offsetof(struct results, time),
    HELD_AT = offsetof(struct results, held),
};

// The control thread puts it here, and the writer takes it away.
static struct results *_Atomic waiting;

static void discard(struct results *results) {
    if (results != NULL) {
        memory_unmap(results);
    }
}

// One event with a wrong size would make the rest of the chunk unreadable.
static bool are_whole_events(const uint8_t *at, const uint8_t *end) {
    while (at < end) {
        size_t size = 0;
        for (unsigned i = 0; i < 3 && at + i < end && (i == 0 || at[i - 1] >= 0x80); i++) {
            size |= (size_t)(at[i] & 0x7F) << 7 * i;
        }
        if (size < 2 || size > (size_t)(end - at)) {
            return false;
        }
        at += size;
    }
    return true;
}

static const uint8_t *events_of(const struct results *results) {
    return (const uint8_t *)&results->held[results->count];
}

static const uint8_t *end_of(const struct results *results) {
    return (const uint8_t *)results + results->size;
}

bool results_take(int fd, struct failure *failure) {
    struct results *results = memory_map(LARGEST_FILE);
    if (results == NULL) {
        return fail(failure, "the agent has no memory for the inspection's result");
    }
    ssize_t size = file_read_at(fd, (char *)results + FILE_AT, LARGEST_FILE - FILE_AT, 0);
    results->size = (size_t)(FILE_AT + size);
    if (size < 0 || results->size < HELD_AT || results->size == LARGEST_FILE ||
        results->count > (results->size - HELD_AT) / sizeof(struct held) ||
        !are_whole_events(events_of(results), end_of(results))) {
        discard(results);
        return fail(failure, "the inspection's result is too large, or is not whole");
    }
    discard(atomic_exchange(&waiting, results));
    return true;
}

static void flush(struct buffer *out, bool last) {
    (void)last;
    struct results *results = atomic_exchange(&waiting, NULL);
    if (results == NULL) {
        return;
    }
    for (const struct held *held = results->held; held < results->held + results->count; held++) {
        constant_ref stack = live_retain_stack_of(held->address);
        if (stack != NO_CONSTANT) {
            emit_held_block(out, &(struct held_block_event){.start_time = results->time,
                                                            .stack_trace = pool_key(stack),
                                                            .estimated_size = (int64_t)held->bytes,
                                                            .holder = (int64_t)held->holder});
            constants_release(stack);
        }
    }
    buffer_bytes(out, events_of(results), (size_t)(end_of(results) - events_of(results)));
    discard(results);
}

static void stop(void) {
    discard(atomic_exchange(&waiting, NULL));
}

const struct part results_part = {.flush = flush, .stop = stop};
