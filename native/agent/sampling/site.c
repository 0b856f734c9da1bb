#include "sampling/site.h"

#include "base/lock.h"

#include <errno.h>
#include <sys/auxv.h>

// Threads share a few seats, so that the agent keeps nothing for a thread that it must clean up.
enum {
    SEAT_COUNT = 64
};

struct seat {
    _Alignas(CACHE_LINE) struct lock lock;
    struct walker *walker;
};

static struct seat seats[SEAT_COUNT];
static atomic_bool is_open;
static uint32_t memo_generation;

static struct seat *take_seat(void) {
    if (likely(lock_try(&seats[this_thread.seat].lock))) {
        return &seats[this_thread.seat];
    }
    for (size_t i = 0; i < SEAT_COUNT; i++) {
        if (lock_try(&seats[i].lock)) {
            this_thread.seat = (uint8_t)i;
            return &seats[i];
        }
    }
    lock_acquire(&seats[this_thread.seat].lock);
    return &seats[this_thread.seat];
}

bool site_enter(struct site *site) {
    if (this_thread.guard == GUARD_AGENT || !atomic_load_explicit(&is_open, memory_order_relaxed)) {
        return false;
    }
    site->saved_errno = errno;
    site->before = guard_enter(GUARD_AGENT);
    site->seat = take_seat();
    if (unlikely(!atomic_load_explicit(&is_open, memory_order_acquire))) {
        site_leave(site);
        return false;
    }
    if (unlikely(site->seat->walker == NULL)) {
        site->seat->walker = stack_new_walker();
    }
    if (unlikely(this_thread.memo_generation != memo_generation)) {
        this_thread.memo_generation = memo_generation;
        this_thread.memo = (struct thread_memo){0};
    }
    return true;
}

void site_leave(struct site *site) {
    lock_release(&site->seat->lock);
    guard_leave(site->before);
    errno = site->saved_errno;
}

constant_ref site_thread(struct site *site) {
    struct walker *walker = site->seat->walker;
    return walker != NULL ? stack_current_thread(walker, &this_thread.memo) : NO_CONSTANT;
}

constant_ref site_stack(struct site *site, enum function called) {
    return site_stack_with(site, called, false);
}

constant_ref site_stack_with(struct site *site, enum function called, bool is_linked_in) {
    struct called_function top = {hooked_functions[called].name, real_functions[called], called};
    if (unlikely(is_linked_in)) {
        top.address = getauxval(AT_ENTRY);
        top.index += FUNCTION_COUNT;
    }
    struct walker *walker = site->seat->walker;
    return walker != NULL ? stack_capture(walker, &this_thread.memo, &top) : NO_CONSTANT;
}

void sites_open(void) {
    for (size_t i = 0; i < SEAT_COUNT; i++) {
        seats[i].walker = NULL;
    }
    memo_generation++;
    atomic_store(&is_open, true);
}

void sites_close(void) {
    atomic_store(&is_open, false);
    sites_pause();
    sites_resume(false);
}

void sites_pause(void) {
    for (size_t i = 0; i < SEAT_COUNT; i++) {
        lock_acquire(&seats[i].lock);
    }
}

void sites_resume(bool swept) {
    memo_generation += swept;
    for (size_t i = 0; i < SEAT_COUNT; i++) {
        lock_release(&seats[i].lock);
    }
}

void sites_after_fork(void) {
    atomic_store(&is_open, false);
    for (size_t i = 0; i < SEAT_COUNT; i++) {
        lock_reset(&seats[i].lock);
    }
    this_thread.random = 0;
}
