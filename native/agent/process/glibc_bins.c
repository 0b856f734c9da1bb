#include "process/glibc_bins.h"

#include "base/probe.h"

static bool take_step(struct bin_walk *walk) {
    if (walk->steps_left == 0) {
        walk->is_partial = true;
        return false;
    }
    walk->steps_left--;
    return true;
}

static void walk_bin(struct bin_walk *walk, uintptr_t unsorted, uintptr_t bin, uintptr_t first) {
    struct chunk chunk = {.next = first};
    for (uintptr_t at = bin; chunk.next != bin && take_step(walk);) {
        uintptr_t before = at;
        at = chunk.next;
        // A count must go on while chunks are being freed, and those join at the front.
        bool may_be_overtaken = before == bin && walk->visit == NULL;
        // A chunk that has moved leads into another bin's ring, which never comes back to this one.
        bool is_other_bin = at - unsorted < (size_t)UNUSED_BIN * BIN_SIZE;
        if (is_other_bin || !probe_read(&chunk, at, sizeof chunk) ||
            (chunk.previous != before && !may_be_overtaken)) {
            walk->is_partial = true;
            return;
        }
        if (walk->visit != NULL) {
            walk->visit(at, chunk_size(&chunk), false, walk->context);
        }
    }
}

// These lists have one link, which glibc 2.32 and later mix with its own address.
static void count_fast_bin(struct bin_walk *walk, uintptr_t at, size_t size) {
    struct chunk chunk;
    bool is_read = at != 0 && probe_read(&chunk, at, sizeof chunk);
    while (is_read && chunk_size(&chunk) == size && take_step(walk)) {
        uintptr_t plain = chunk.next;
        at = plain ^ (at + offsetof(struct chunk, next)) >> 12;
        is_read = at % CHUNK_ALIGNMENT == 0 && probe_read(&chunk, at, sizeof chunk);
        if (!is_read || chunk_size(&chunk) != size) {
            at = plain;
            is_read = probe_read(&chunk, at, sizeof chunk);
        }
    }
}

static void walk_arena(const struct arena *arena, void *context) {
    struct bin_walk *walk = context;
    struct chunk top;
    if (walk->visit != NULL && arena->lists.top != arena->unsorted &&
        probe_read(&top, arena->lists.top, CHUNK_HEADER)) {
        walk->visit(arena->lists.top, chunk_size(&top), true, walk->context);
    }
    for (size_t bin = UNUSED_BIN - 1; bin >= UNSORTED_BIN; bin--) {
        size_t index = bin - UNSORTED_BIN;
        if (bin >= walk->first_bin || bin == UNSORTED_BIN) {
            walk_bin(walk, arena->unsorted, arena->unsorted + index * BIN_SIZE,
                     arena->lists.bins[index][0]);
        }
    }
}

static void count_arena(const struct arena *arena, void *walk) {
    walk_arena(arena, walk);
    for (size_t i = 0; i < FAST_BINS; i++) {
        count_fast_bin(walk, arena->fast[i], SMALLEST_CHUNK + i * CHUNK_ALIGNMENT);
    }
}

void glibc_walk_bins(struct arenas arenas, struct bin_walk *walk) {
    if (!arenas_for_each(arenas, walk_arena, walk)) {
        walk->is_partial = true;
    }
}

bool glibc_has_free_chunks(struct arenas arenas, size_t count) {
    struct bin_walk walk = {.steps_left = count};
    arenas_for_each(arenas, count_arena, &walk);
    return walk.steps_left == 0;
}
