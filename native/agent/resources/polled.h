// A list for a kind of resource whose end no hook sees, so that the agent has to look for it.
// Hooks add to it, with a workspace. Every function needs LOCK_POLLED, but for polled_clear.
#pragma once

#include "constants/constants.h"
#include "output/buffer.h"

// The first member of a kind's own item.
struct polled {
    uint64_t id;      // Rises along the list.
    int64_t ended_at; // 0 while it is held.
    constant_ref stack, thread;
    constant_ref names[2]; // Symbols, for the kind to use.
};

struct polled_list {
    size_t item_size;
    uint64_t last_id;
    int64_t flushed_at; // The time of what is carried over, since all that is unwritten is later.
    struct buffer items;
};

static inline size_t polled_count(const struct polled_list *list) {
    return list->items.size / list->item_size;
}

static inline void *polled_at(const struct polled_list *list, size_t index) {
    return list->items.bytes + index * list->item_size;
}

// Copies the item in, gives it an id and retains its constants. Without memory it raises a notice.
void polled_add(struct polled_list *list, const struct polled *item);
// After the writer has written the news. Drops those that have ended.
void polled_end_flush(struct polled_list *list);
// Once no hook records.
void polled_clear(struct polled_list *list);
