#include "process/layout.h"

#include "base/radix_sort.h"

void layout_clear(struct process_layout *layout) {
    layout->areas.size = 0;
    layout->claims.size = 0;
}

void layout_add(struct process_layout *layout, struct area area) {
    size_t count = layout_count(layout);
    if (count > 0 && area.start < layout_areas(layout)[count - 1].end) {
        area.start = layout_areas(layout)[count - 1].end;
    }
    if (area.start < area.end) {
        buffer_bytes(&layout->areas, &area, sizeof area);
    }
}

const struct area *layout_find(const struct process_layout *layout, uintptr_t address) {
    const struct area *areas = layout_areas(layout);
    for (size_t low = 0, high = layout_count(layout); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address < areas[middle].start) {
            high = middle;
        } else if (address >= areas[middle].end) {
            low = middle + 1;
        } else {
            return &areas[middle];
        }
    }
    return NULL;
}

void layout_claim(struct process_layout *layout, uintptr_t start, uintptr_t end, enum owner owner) {
    struct area claim = {start, end, .owner = (uint8_t)owner};
    buffer_bytes(&layout->claims, &claim, sizeof claim);
}

void layout_claim_with_files(struct process_layout *layout, uintptr_t start, uintptr_t end,
                             enum owner owner) {
    struct area claim = {start, end, .owner = (uint8_t)owner, .flags = AREA_FILE};
    buffer_bytes(&layout->claims, &claim, sizeof claim);
}

static uint64_t start_of(const void *area) {
    return ((const struct area *)area)->start;
}

// Moves the start of `area`, up to `end`, to the new list.
static void split_front(struct process_layout *layout, struct area *area, uintptr_t end,
                        uint8_t owner) {
    struct area front = *area;
    front.end = end < area->end ? end : area->end;
    front.owner = owner;
    if (front.start < front.end) {
        layout_add(layout, front);
        area->start = front.end;
    }
}

void layout_settle(struct process_layout *layout) {
    struct area *claims = (struct area *)layout->claims.bytes;
    size_t claim_count = layout->claims.size / sizeof *claims;
    layout->spare.size = 0;
    if (claim_count == 0 ||
        !buffer_reserve(&layout->spare, radix_scratch_size(claim_count, sizeof *claims))) {
        return;
    }
    radix_sort(claims, claim_count, sizeof *claims, start_of, (void *)layout->spare.bytes);
    struct area *areas = layout_areas(layout);
    size_t count = layout_count(layout);
    struct buffer old = layout->areas;
    layout->areas = layout->spare;
    layout->spare = old;
    layout_clear(layout);

    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        struct area area = areas[i];
        while (first < claim_count && claims[first].end <= area.start) {
            first++;
        }
        for (size_t c = first;
             area.owner == OWNER_NONE && c < claim_count && claims[c].start < area.end; c++) {
            if ((area.flags & AREA_FILE & ~claims[c].flags) == 0) {
                split_front(layout, &area, claims[c].start, OWNER_NONE);
                split_front(layout, &area, claims[c].end, claims[c].owner);
            }
        }
        split_front(layout, &area, area.end, area.owner);
    }
}

bool layout_is_whole(const struct process_layout *layout) {
    return !layout->areas.overflowed && !layout->claims.overflowed && !layout->spare.overflowed;
}

void layout_free(struct process_layout *layout) {
    buffer_free(&layout->areas);
    buffer_free(&layout->claims);
    buffer_free(&layout->spare);
}
