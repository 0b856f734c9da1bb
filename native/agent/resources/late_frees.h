// Frees that could not be recorded at once, because a suspended thread held their shard's lock.
// Whoever takes that lock next records them first. Inside hooks; nothing here waits.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct late_free {
    uintptr_t address;
    int64_t time; // The block is no younger than this.
    uint16_t collections;
    uint8_t resource;
};

// One shard's list. Zeroed, it is empty.
struct late_frees {
    atomic_uint first;
};

bool late_frees_open(void);
void late_frees_close(void);

void late_frees_add(struct late_frees *list, struct late_free late);

static inline bool late_frees_are_waiting(struct late_frees *list) {
    return atomic_load_explicit(&list->first, memory_order_relaxed) != 0;
}

// Empties the list, in any order.
void late_frees_take(struct late_frees *list,
                     void (*apply)(const struct late_free *late, void *context), void *context);
