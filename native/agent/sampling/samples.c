#include "sampling/samples.h"

#include "base/lock.h"
#include "base/memory.h"
#include "output/source.h"

enum {
    BATCH = 32,
    // Early flushes keep the records in the processor's cache.
    FLUSH_BACKLOG = 1 << 14,
    FULL_BACKLOG = 1 << 17,
};

struct sample *sample_records;

static struct {
    size_t capacity;
    _Alignas(CACHE_LINE) struct lock lock;
    _Atomic(sample_ref) end;
    sample_ref spare;
    size_t spare_count;
    size_t backlog;
    bool at_limit;
} store;

bool samples_open(size_t limit) {
    store.capacity = limit / sizeof(struct sample);
    store.spare = NO_SAMPLE;
    store.spare_count = 0;
    store.backlog = 0;
    store.at_limit = false;
    atomic_store(&store.end, 1);
    lock_reset(&store.lock);
    sample_records = memory_map(limit);
    return sample_records != NULL;
}

void samples_close(void) {
    memory_unmap(sample_records);
    sample_records = NULL;
}

size_t samples_capacity(void) {
    return store.capacity;
}

sample_ref samples_end(void) {
    return atomic_load(&store.end);
}

static size_t room(void) {
    return store.spare_count + store.capacity - samples_end();
}

static sample_ref take_one(void) {
    sample_ref taken = store.spare;
    if (taken == NO_SAMPLE) {
        return atomic_fetch_add(&store.end, 1);
    }
    store.spare = sample_at(taken)->next;
    store.spare_count--;
    return taken;
}

enum shortage samples_take(sample_ref *spare) {
    enum shortage shortage = SHORTAGE_NONE;
    lock_acquire(&store.lock);
    if (room() < BATCH) {
        shortage = store.at_limit ? SHORTAGE_LIMIT : SHORTAGE_BACKLOG;
    } else if (store.backlog >= FULL_BACKLOG) {
        shortage = SHORTAGE_BACKLOG;
    } else {
        for (int i = 0; i < BATCH; i++) {
            *spare = take_one();
            spare = &sample_at(*spare)->next;
        }
        *spare = NO_SAMPLE;
        store.backlog += BATCH;
    }
    bool wants_flush = shortage == SHORTAGE_BACKLOG ||
                       (shortage == SHORTAGE_NONE && store.backlog == FLUSH_BACKLOG);
    lock_release(&store.lock);
    if (wants_flush) {
        writer_wake();
    }
    return shortage;
}

void samples_clear_backlog(void) {
    lock_acquire(&store.lock);
    store.backlog = 0;
    lock_release(&store.lock);
}

void samples_give_back(sample_ref first, sample_ref last, size_t count) {
    lock_acquire(&store.lock);
    if (count > 0) {
        sample_at(last)->next = store.spare;
        store.spare = first;
        store.spare_count += count;
    }
    // With so little left, waiting for flushes would slow the program to a crawl.
    store.at_limit = room() + store.backlog < store.capacity / 16;
    lock_release(&store.lock);
}
