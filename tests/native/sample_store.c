// The live table, its filter and its store, with threads that allocate and free against a writer
// that takes batches. Every sample must come out of the batches once, and every free once, after
// it.
#include "base/clock.h"
#include "base/random.h"
#include "resources/filter.h"
#include "resources/live.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

enum {
    THREADS = 4,
    ADDRESSES = 90000,
    STEPS = 120000
};

static atomic_int threads_done;
static atomic_long added, removed;
static long allocations_seen, frees_seen;
// An address is one thread's at a time, as with a real allocator: 0 free, 1 live, 2 in hand.
static atomic_int states[ADDRESSES];
static int64_t last_stamps[ADDRESSES];

void writer_wake(void) {
}

// Three addresses share each bit of the filter.
static uintptr_t address_of(size_t index) {
    return 0x10000 + (index / 3) * 16 + ((uintptr_t)(index % 3) << 30);
}

static void allocate(size_t index) {
    struct sample sample = {.address = address_of(index), .size = index + 1, .weight = 1};
    while (live_add(&sample, index % 5) != SHORTAGE_NONE) {
        sched_yield();
    }
    added++;
}

static bool release(size_t index, uint64_t choice) {
    uintptr_t address = address_of(index);
    assert(filter_may_hold(address));
    if (choice % 4 < 2) {
        live_remove(address, (struct release){0});
    } else {
        struct resize resize = live_begin_resize(address, (struct release){0});
        assert(resize.stamp != 0);
        if (choice % 4 == 2) {
            live_end_resize(address, resize, false, 0);
            return false;
        }
        // The real realloc gives the address away before the hook hears of it.
        removed++;
        states[index] = 0;
        live_end_resize(address, resize, true, 0);
        return true;
    }
    removed++;
    states[index] = 0;
    return true;
}

static void *work(void *seed) {
    uint64_t random = (uintptr_t)seed;
    for (long step = 0; step < STEPS; step++) {
        size_t index = random_next(&random) % (step % 2 ? ADDRESSES : 8);
        int state = states[index];
        if (state == 2 || !atomic_compare_exchange_strong(&states[index], &state, 2)) {
            continue;
        }
        if (state == 0) {
            allocate(index);
        }
        if (state == 0 || !release(index, random_next(&random))) {
            states[index] = 1;
        }
    }
    threads_done++;
    return NULL;
}

static void see(const struct sample *sample, int64_t stamp) {
    assert(stamp > last_stamps[sample->size - 1]);
    last_stamps[sample->size - 1] = stamp;
}

static void see_free(sample_ref at) {
    assert(sample_at(at)->fate == FATE_FREED);
    see(sample_at(at), sample_at(at)->freed_at);
    sample_at(at)->written_as_live = false;
    samples_give_back(at);
    frees_seen++;
}

static void take_batch(void) {
    struct batch batch;
    live_take_batch(&batch);
    for (size_t shard = 0; shard < LIVE_SHARDS; shard++) {
        for (sample_ref at = batch.freed[shard]; at; at = sample_at(at)->next) {
            assert(sample_at(at)->written_as_live);
            see_free(at);
        }
        for (sample_ref at = batch.allocated[shard]; at; at = sample_at(at)->next_allocated) {
            struct sample *sample = sample_at(at);
            assert(!sample->written_as_live && sample_inherited(sample) == (sample->size - 1) % 5);
            see(sample, sample->allocated_at);
            sample->written_as_live = true;
            allocations_seen++;
            if (sample->freed_in_batch) {
                see_free(at);
            }
        }
    }
    samples_end_flush();
}

int main(void) {
    clock_start();
    assert(filter_open(false) && samples_open(16 << 20) && live_open(true));
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, work, (void *)(i + 1));
    }
    while (threads_done < THREADS) {
        take_batch();
        sched_yield();
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    for (size_t index = 0; index < ADDRESSES; index++) {
        if (states[index] == 0) {
            allocate(index);
        }
    }
    take_batch();
    for (size_t index = 0; index < ADDRESSES; index++) {
        release(index, 0);
        assert(filter_may_hold(address_of(index)) == (index % 3 != 2));
    }
    take_batch();
    assert(allocations_seen == added && frees_seen == removed && added == removed);
    printf("ok %ld\n", allocations_seen);
}
