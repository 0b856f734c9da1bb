#include "resources/late_frees.h"

#include "base/memory.h"
#include "base/notice.h"

enum {
    CAPACITY = 1 << 16,
    MOST_TRIES = 256
};

// Lists count them from 1.
static struct entry {
    struct late_free late;
    uint32_t next;
    atomic_bool is_taken;
} *entries;
static atomic_uint cursor;

bool late_frees_open(void) {
    entries = memory_map(CAPACITY * sizeof *entries);
    return entries != NULL;
}

void late_frees_close(void) {
    memory_unmap(entries);
    entries = NULL;
}

void late_frees_add(struct late_frees *list, struct late_free late) {
    for (int try = 0; try < MOST_TRIES; try++) {
        unsigned index = atomic_fetch_add(&cursor, 1) % CAPACITY;
        struct entry *entry = &entries[index];
        if (!atomic_exchange(&entry->is_taken, true)) {
            entry->late = late;
            entry->next = atomic_load(&list->first);
            while (!atomic_compare_exchange_weak(&list->first, &entry->next, index + 1)) {
            }
            return;
        }
    }
    notice_raise("frees-lost",
                 "A thread was suspended while it recorded a sample, and over %d frees came "
                 "meanwhile. The rest were lost, so some blocks may look leaked that are not.",
                 CAPACITY);
}

void late_frees_take(struct late_frees *list,
                     void (*apply)(const struct late_free *late, void *context), void *context) {
    for (unsigned number = atomic_exchange(&list->first, 0); number != 0;) {
        struct entry *entry = &entries[number - 1];
        apply(&entry->late, context);
        number = entry->next;
        atomic_store(&entry->is_taken, false);
    }
}
