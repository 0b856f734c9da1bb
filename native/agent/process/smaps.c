#include "process/smaps.h"

#include "base/notice.h"
#include "process/lines.h"

#include <stdlib.h>

// The kernel holds the address space's lock while it counts one mapping: 50 ms for this much.
#define MOST_IN_ONE_MAPPING (UINT64_C(4) << 30)

struct reading {
    const struct area *next, *last;
    uintptr_t start, end;
    struct tally *tallies;
    struct folders *folders;
};

static void share_out(struct reading *reading, uint64_t resident) {
    while (reading->next < reading->last && reading->next->end <= reading->start) {
        reading->next++;
    }
    uint64_t sizes[OWNER_COUNT] = {0};
    const struct area *area = reading->next;
    for (; area < reading->last && area->start < reading->end; area++) {
        uintptr_t start = area->start > reading->start ? area->start : reading->start;
        sizes[area->owner] += (area->end < reading->end ? area->end : reading->end) - start;
    }
    if (area > reading->next) {
        reading->folders->all[reading->next->folder].resident += resident;
    }
    uint64_t absent = reading->end - reading->start - resident;
    for (int owner = 0; owner < OWNER_COUNT; owner++) {
        reading->tallies[owner].anonymous += sizes[owner] > absent ? sizes[owner] - absent : 0;
    }
}

// Each mapping has a line as in `maps`, and then one for each figure.
static void take_line(char *line, void *context) {
    struct reading *reading = context;
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    uint64_t resident = 0;
    parse_labelled(line, "Rss:", &resident);
    if (*rest == '-') {
        reading->start = start;
        reading->end = strtoull(rest + 1, NULL, 16);
    } else if (resident > 0 && resident <= reading->end - reading->start) {
        share_out(reading, resident);
    }
}

// Owners have split the kernel's mappings into areas, so neighbours that are alike count as one.
static uint64_t largest_mapping(const struct process_layout *layout) {
    const struct area *areas = layout_areas(layout);
    uint64_t largest = 0;
    uint64_t size = 0;
    for (size_t i = 0; i < layout_count(layout); i++) {
        bool goes_on =
            i > 0 && areas[i - 1].end == areas[i].start && areas[i - 1].flags == areas[i].flags;
        size = (goes_on ? size : 0) + areas[i].end - areas[i].start;
        largest = (areas[i].flags & AREA_ACCESSIBLE) != 0 && size > largest ? size : largest;
    }
    return largest;
}

bool smaps_count(const struct process_layout *layout, uint64_t rss,
                 struct tally tallies[OWNER_COUNT], struct folders *folders) {
    if (rss > MOST_IN_ONE_MAPPING && largest_mapping(layout) > MOST_IN_ONE_MAPPING) {
        notice_raise("no-resident-parts",
                     "The process may not read its own /proc/self/pagemap, as after a change of "
                     "user, and counting its largest mapping in another way would stall it. So "
                     "--memory cannot split RSS.");
        return false;
    }
    struct reading reading = {.next = layout_areas(layout),
                              .last = layout_areas(layout) + layout_count(layout),
                              .tallies = tallies,
                              .folders = folders};
    return proc_lines_read("smaps", take_line, &reading);
}
