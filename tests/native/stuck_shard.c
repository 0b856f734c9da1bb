// A thread is suspended for good while it holds a shard of the live table. Others must get on, and
// once it is back, no free may be missing.
#include "resources/filter.h"
#include "resources/live.h"

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

enum {
    FIRST = 1 << 20,
    FREED = FIRST,
    MOVED = FIRST + 16,
    NOT_MOVED = FIRST + 32,
    DECLINED = FIRST + 48,
    CROWD = FIRST + 64
};

static sem_t is_suspended, may_resume;

// The store calls this under the shard's lock, once enough samples wait for a flush.
void writer_wake(void) {
    sem_post(&is_suspended);
    sem_wait(&may_resume);
}

static enum shortage add(uintptr_t address) {
    return live_add(&(struct sample){.address = address, .size = 1, .weight = 1}, 0);
}

static void *crowd_the_shard(void *unused) {
    for (int i = 0; i < 10000; i++) {
        add(CROWD);
    }
    return unused;
}

static void resize(uintptr_t address, bool succeeds) {
    live_end_resize(address, live_begin_resize(address, (struct release){0}), succeeds, 0);
}

int main(void) {
    assert(filter_open(false) && samples_open(1 << 24) && live_open(true));
    assert(add(FREED) + add(MOVED) + add(NOT_MOVED) == SHORTAGE_NONE);
    pthread_t holder;
    sem_init(&is_suspended, 0, 0);
    sem_init(&may_resume, 0, 0);
    pthread_create(&holder, NULL, crowd_the_shard, NULL);
    sem_wait(&is_suspended);

    assert(add(DECLINED) == SHORTAGE_STUCK);
    live_remove(FREED, (struct release){0});
    resize(MOVED, true);
    resize(NOT_MOVED, false);

    sem_post(&may_resume);
    pthread_join(holder, NULL);
    assert(!filter_may_hold(FREED) && !filter_may_hold(MOVED) && !filter_may_hold(DECLINED));
    assert(filter_may_hold(NOT_MOVED));
    assert(add(DECLINED) == SHORTAGE_NONE);
    puts("ok");
}
