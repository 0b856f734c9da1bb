#include "process/glibc_bins.h"

#include "base/probe.h"

enum {
    UNUSED_BIN = 127,
    FAST_BINS = 10,
    ARENA_SIZE = 2304,
    MOST_ARENAS = 4096
};

#define BIN_SIZE (2 * sizeof(uintptr_t))
// From the last bin, past the map of bins, to the pointer that joins the arenas in a ring.
#define NEXT_ARENA (sizeof(struct free_chunk) + 4 * sizeof(unsigned))

// The last bin is never used, so it is the highest pair that points to itself. That holds in every
// version, though the fields before the bins change. Gives that bin as a chunk, or 0.
static uintptr_t find_unused_bin(uintptr_t start, uintptr_t end) {
    uintptr_t words[256];
    uintptr_t found = 0;
    for (uintptr_t at = start & -sizeof words[0]; at < end; at += sizeof words - sizeof words[0]) {
        size_t size = end - at < sizeof words ? end - at : sizeof words;
        if (!probe_read(words, at, size)) {
            break;
        }
        for (size_t i = 0; i + 1 < size / sizeof words[0]; i++) {
            uintptr_t as_chunk = at + i * sizeof words[0] - offsetof(struct free_chunk, next);
            found = words[i] == as_chunk && words[i + 1] == as_chunk ? as_chunk : found;
        }
    }
    return found;
}

static bool take_step(struct bin_walk *walk) {
    if (walk->steps_left == 0) {
        walk->cut_short = true;
        return false;
    }
    walk->steps_left--;
    return true;
}

static void walk_bin(struct bin_walk *walk, uintptr_t unsorted, uintptr_t bin, uintptr_t first) {
    struct free_chunk chunk = {.next = first};
    for (uintptr_t at = bin; chunk.next != bin && take_step(walk);) {
        uintptr_t before = at;
        at = chunk.next;
        // A count must go on while chunks are being freed, and those join at the front.
        bool may_be_overtaken = before == bin && walk->visit == NULL;
        // A chunk that has moved leads into another bin's ring, which never comes back to this one.
        bool is_other_bin = at - unsorted < UNUSED_BIN * BIN_SIZE;
        if (is_other_bin || !probe_read(&chunk, at, sizeof chunk) ||
            (chunk.previous != before && !may_be_overtaken)) {
            walk->cut_short = true;
            return;
        }
        if (walk->visit != NULL) {
            walk->visit(at, chunk.size & ~(size_t)CHUNK_FLAGS, false, walk->context);
        }
    }
}

// These lists have one link, which glibc 2.32 and later mix with its own address.
static void count_fast_bin(struct bin_walk *walk, uintptr_t at, size_t size) {
    struct free_chunk chunk;
    bool is_read = at != 0 && probe_read(&chunk, at, sizeof chunk);
    while (is_read && (chunk.size & ~(size_t)CHUNK_FLAGS) == size && take_step(walk)) {
        uintptr_t plain = chunk.next;
        at = plain ^ (at + offsetof(struct free_chunk, next)) >> 12;
        is_read = at % BIN_SIZE == 0 && probe_read(&chunk, at, sizeof chunk);
        if (!is_read || (chunk.size & ~(size_t)CHUNK_FLAGS) != size) {
            at = plain;
            is_read = probe_read(&chunk, at, sizeof chunk);
        }
    }
}

static void walk_arena(struct bin_walk *walk, uintptr_t unused, bool with_fast_bins) {
    struct {
        uintptr_t fast[FAST_BINS];
        uintptr_t top, last_remainder;
        uintptr_t bins[UNUSED_BIN][2]; // From the unsorted one.
    } arena;
    uintptr_t unsorted = unused - (UNUSED_BIN - UNSORTED_BIN) * BIN_SIZE;
    struct free_chunk top;
    if (!probe_read(&arena, unsorted - sizeof arena.fast, sizeof arena)) {
        walk->cut_short = true;
        return;
    }
    if (walk->visit != NULL && arena.top != unsorted && probe_read(&top, arena.top, sizeof top)) {
        walk->visit(arena.top, top.size & ~(size_t)CHUNK_FLAGS, true, walk->context);
    }
    for (size_t bin = UNUSED_BIN - 1; bin >= UNSORTED_BIN; bin--) {
        size_t index = bin - UNSORTED_BIN;
        if (bin >= walk->first_bin || bin == UNSORTED_BIN) {
            walk_bin(walk, unsorted, unsorted + index * BIN_SIZE, arena.bins[index][0]);
        }
    }
    for (size_t i = 0; with_fast_bins && i < FAST_BINS; i++) {
        count_fast_bin(walk, arena.fast[i], (i + 2) * BIN_SIZE);
    }
}

static void walk_arenas(struct span libc_data, struct bin_walk *walk, bool with_fast_bins) {
    uintptr_t unused = find_unused_bin(libc_data.start, libc_data.end);
    for (size_t count = 0; unused != 0 && count < MOST_ARENAS; count++) {
        walk_arena(walk, unused, with_fast_bins);
        uintptr_t next;
        if (!probe_read(&next, unused + NEXT_ARENA, sizeof next)) {
            break;
        }
        if (next >= libc_data.start && next < libc_data.end) {
            return;
        }
        unused = find_unused_bin(next, next + ARENA_SIZE);
    }
    walk->cut_short = true;
}

void glibc_walk_bins(struct span libc_data, struct bin_walk *walk) {
    walk_arenas(libc_data, walk, false);
}

bool glibc_has_free_chunks(struct span libc_data, size_t count) {
    struct bin_walk walk = {.steps_left = count};
    walk_arenas(libc_data, &walk, true);
    return walk.steps_left == 0;
}
