#include "resources/polled.h"

#include "base/clock.h"
#include "base/notice.h"

static void for_each_constant(const struct polled *item, void (*visit)(constant_ref constant)) {
    visit(item->stack);
    visit(item->thread);
    visit(item->names[0]);
    visit(item->names[1]);
}

void polled_add(struct polled_list *list, const struct polled *item) {
    if (!buffer_reserve(&list->items, list->item_size)) {
        list->items.overflowed = false;
        notice_raise("no-memory-for-threads",
                     "The recorder had no memory to follow more threads or classes, so there may "
                     "be more of them than shown. Raise memlimit.");
        return;
    }
    buffer_bytes(&list->items, item, list->item_size);
    struct polled *added = polled_at(list, polled_count(list) - 1);
    added->id = ++list->last_id;
    for_each_constant(added, constants_retain);
}

void polled_end_flush(struct polled_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < polled_count(list); i++) {
        struct polled *item = polled_at(list, i);
        if (item->ended_at != 0) {
            for_each_constant(item, constants_release);
        } else if (kept++ != i) {
            memcpy(polled_at(list, kept - 1), item, list->item_size);
        }
    }
    list->items.size = kept * list->item_size;
    list->flushed_at = clock_ticks();
}

void polled_clear(struct polled_list *list) {
    buffer_free(&list->items);
    list->last_id = 0;
}
