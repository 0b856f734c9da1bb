#include "resources/collections.h"

#include "base/clock.h"
#include "base/lock.h"
#include "hotspot/hotspot.h"
#include "schema.h"

#include <string.h>

// Beyond this many in one flush, the last event stands for several collections.
enum {
    MOST_PER_FLUSH = 16
};

static atomic_uint known_count;
static struct collection_event noticed[MOST_PER_FLUSH];
static size_t noticed_count;

uint16_t collections_now(void) {
    uint32_t count = vm_collection_count();
    if (unlikely(count > atomic_load_explicit(&known_count, memory_order_relaxed))) {
        lock_acquire(LOCK_COLLECTIONS);
        if (count > atomic_load(&known_count)) {
            if (noticed_count < MOST_PER_FLUSH) {
                noticed[noticed_count++].start_time = clock_ticks();
            }
            noticed[noticed_count - 1].count = count;
            atomic_store(&known_count, count);
        }
        lock_release(LOCK_COLLECTIONS);
    }
    return (uint16_t)count;
}

static bool start(const struct options *options, struct failure *failure) {
    (void)failure;
    (void)options;
    noticed_count = 0;
    atomic_store(&known_count, vm_collection_count());
    return true;
}

static void look(bool last) {
    (void)last;
    collections_now();
}

static void flush(struct buffer *out, bool last) {
    look(last);
    struct collection_event events[MOST_PER_FLUSH];
    lock_acquire(LOCK_COLLECTIONS);
    size_t count = noticed_count;
    memcpy(events, noticed, sizeof events);
    noticed_count = 0;
    lock_release(LOCK_COLLECTIONS);
    for (size_t i = 0; i < count; i++) {
        emit_collection(out, &events[i]);
    }
}

const struct part collections_part = {.start = start, .poll = look, .flush = flush};
