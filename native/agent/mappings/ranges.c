// A treap, without recursion: hooks have little stack.
#include "mappings/ranges.h"

#include "base/hash.h"
#include "base/memory.h"

bool ranges_open(struct ranges *ranges, uint32_t capacity) {
    *ranges = (struct ranges){memory_map(capacity * sizeof(struct range)), capacity, .used = 1};
    return ranges->all != NULL;
}

void ranges_close(struct ranges *ranges) {
    memory_unmap(ranges->all);
    *ranges = (struct ranges){0};
}

static uint64_t priority(uint32_t index) {
    return hash_mix(hash_mix(0, index), index);
}

static uint32_t *link_toward(struct range *from, uintptr_t start) {
    return start < from->start ? &from->below : &from->above;
}

struct range *ranges_add(struct ranges *ranges, const struct range *range) {
    struct range *all = ranges->all;
    uint32_t index = ranges->first_free;
    if (index != 0) {
        ranges->first_free = all[index].above;
    } else if (ranges->used < ranges->capacity) {
        index = ranges->used++;
    } else {
        return NULL;
    }
    all[index] = *range;

    uint32_t *link = &ranges->root;
    while (*link != 0 && priority(*link) > priority(index)) {
        link = link_toward(&all[*link], range->start);
    }
    // What hung there is split between the new range's two sides.
    uint32_t *below = &all[index].below;
    uint32_t *above = &all[index].above;
    for (uint32_t at = *link; at != 0;) {
        uint32_t **side = range->start < all[at].start ? &above : &below;
        **side = at;
        *side = link_toward(&all[at], range->start);
        at = **side;
    }
    *below = *above = 0;
    *link = index;
    return &all[index];
}

struct range *ranges_first(const struct ranges *ranges, uintptr_t start, uintptr_t end) {
    struct range *first = NULL;
    for (uint32_t at = ranges->root; at != 0;) {
        struct range *range = &ranges->all[at];
        first = range->end > start ? range : first;
        at = range->end > start ? range->below : range->above;
    }
    return first != NULL && start < end && first->start < end ? first : NULL;
}

void ranges_remove(struct ranges *ranges, struct range *range) {
    struct range *all = ranges->all;
    uint32_t *link = &ranges->root;
    while (&all[*link] != range) {
        link = link_toward(&all[*link], range->start);
    }
    uint32_t below = range->below;
    uint32_t above = range->above;
    while (below != 0 && above != 0) {
        if (priority(below) > priority(above)) {
            *link = below;
            link = &all[below].above;
            below = *link;
        } else {
            *link = above;
            link = &all[above].below;
            above = *link;
        }
    }
    *link = below != 0 ? below : above;
}

void ranges_release(struct ranges *ranges, struct range *range) {
    *range = (struct range){.above = ranges->first_free};
    ranges->first_free = ranges_index(ranges, range);
}
