#include "list.h"

#include <stdlib.h>

enum {
    LEAST_CAPACITY = 1 << 12
};

// In small steps, since a limit on memory counts what is merely reserved, and realloc moves a
// large block without copying it.
bool jfr_list_reserve(struct jfr_list *list, size_t item_size, size_t more) {
    if (list->capacity - list->count >= more) {
        return true;
    }
    size_t capacity = list->count + list->count / 8 + more + LEAST_CAPACITY;
    void *items = realloc(list->items, capacity * item_size);
    if (items != NULL) {
        list->items = items;
        list->capacity = capacity;
    }
    return items != NULL;
}

void jfr_list_free(struct jfr_list *list) {
    free(list->items);
    *list = (struct jfr_list){0};
}
