#include "libc/arenas.h"

#include "base/memory.h"
#include "base/probe.h"

#include <string.h>

enum {
    MOST_BEFORE_TOP = 256,
    MOST_ARENAS = 1 << 16,
    LISTS_SIZE = sizeof((struct arena *)0)->lists,
    // As a chunk, the unsorted bin starts where `top` lies.
    UNUSED_FROM_TOP = (UNUSED_BIN - UNSORTED_BIN) * BIN_SIZE,
};

// The last bin is never used, so it is the highest pair of words that points to itself. Gives
// where the lists of its arena begin, or 0.
static uintptr_t find_lists(uintptr_t start, uintptr_t end) {
    uintptr_t words[256];
    uintptr_t found = 0;
    for (uintptr_t at = start & -sizeof words[0]; at < end; at += sizeof words - sizeof words[0]) {
        size_t size = end - at < sizeof words ? end - at : sizeof words;
        if (!probe_read(words, at, size)) {
            break;
        }
        for (size_t i = 0; i + 1 < size / sizeof words[0]; i++) {
            uintptr_t as_chunk = at + i * sizeof words[0] - offsetof(struct chunk, next);
            if (words[i] == as_chunk && words[i + 1] == as_chunk) {
                found = as_chunk - UNUSED_FROM_TOP;
            }
        }
    }
    return found;
}

struct arenas arenas_find(struct span libc_data) {
    struct arena main;
    uintptr_t lists = find_lists(libc_data.start, libc_data.end);
    if (lists == 0 || !probe_read(&main.lists, lists, LISTS_SIZE)) {
        return (struct arenas){0};
    }
    // The arenas form a ring, whose pointers are to their starts.
    uintptr_t next = main.lists.next;
    uintptr_t next_lists =
        span_holds(libc_data, next) ? lists : find_lists(next, next + MOST_BEFORE_TOP + LISTS_SIZE);
    struct arenas arenas = {lists - (next_lists - next), next_lists - next};
    bool is_sound = arenas.top_offset <= MOST_BEFORE_TOP && arenas_for_each(arenas, NULL, NULL);
    return is_sound ? arenas : (struct arenas){0};
}

static bool read_arena(struct arenas arenas, uintptr_t address, struct arena *arena) {
    arena->address = address;
    arena->unsorted = address + arenas.top_offset;
    uintptr_t unused = arena->unsorted + UNUSED_FROM_TOP;
    const uintptr_t *unused_bin = arena->lists.bins[UNUSED_BIN - UNSORTED_BIN];
    memset(arena->fast, 0, sizeof arena->fast);
    return probe_read(&arena->lists, arena->unsorted, LISTS_SIZE) && unused_bin[0] == unused &&
           unused_bin[1] == unused &&
           (arenas.top_offset < sizeof arena->fast ||
            probe_read(arena->fast, arena->unsorted - sizeof arena->fast, sizeof arena->fast));
}

bool arenas_for_each(struct arenas arenas, void (*visit)(const struct arena *arena, void *context),
                     void *context) {
    struct arena arena = {.lists.next = arenas.main};
    for (size_t count = 0; arenas.main != 0 && count < MOST_ARENAS; count++) {
        if (!read_arena(arenas, arena.lists.next, &arena) ||
            (count > 0 && heap_end(arena.address & -memory_page_size()) == 0)) {
            return false;
        }
        if (visit != NULL) {
            visit(&arena, context);
        }
        if (arena.lists.next == arenas.main) {
            return true;
        }
    }
    return false;
}

struct main_arena arenas_main(struct arenas arenas) {
    struct arena main;
    if (arenas.main == 0 || !read_arena(arenas, arenas.main, &main) ||
        main.lists.top == main.unsorted) {
        return (struct main_arena){0};
    }
    return (struct main_arena){main.lists.top, main.lists.size};
}
