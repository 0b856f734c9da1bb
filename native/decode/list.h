// A growing array whose items Python reads in place. A zeroed list is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// cffi: begin
struct jfr_list {
    void *items;
    size_t count;
    size_t capacity;
};

// Room for `more` items beyond its count. False without memory.
bool jfr_list_reserve(struct jfr_list *list, size_t item_size, size_t more);
void jfr_list_free(struct jfr_list *list);
// cffi: end

// The place of one more item, or NULL without memory.
static inline void *list_add(struct jfr_list *list, size_t item_size) {
    bool is_full = list->items == NULL || list->count == list->capacity;
    if (is_full && !jfr_list_reserve(list, item_size, 1)) {
        return NULL;
    }
    return (char *)list->items + item_size * list->count++;
}

static inline bool list_add_32(struct jfr_list *list, uint32_t value) {
    uint32_t *place = list_add(list, sizeof value);
    if (place != NULL) {
        *place = value;
    }
    return place != NULL;
}

static inline bool list_add_64(struct jfr_list *list, uint64_t value) {
    uint64_t *place = list_add(list, sizeof value);
    if (place != NULL) {
        *place = value;
    }
    return place != NULL;
}
