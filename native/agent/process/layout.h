// The address space as a sorted list of areas, which owners claim in order of certainty. An area
// has one owner, so no page can be counted twice. One thread at a time, not inside a hook.
#pragma once

#include "output/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum owner {
    OWNER_NONE,
    OWNER_JAVA_HEAP,
    OWNER_JVM,
    OWNER_STACK,
    OWNER_ARENA,       // The heaps that glibc cuts blocks from.
    OWNER_LARGE_BLOCK, // A block for which glibc made a mapping.
    OWNER_MAPPING,
    OWNER_FILE,
    OWNER_AGENT,
    OWNER_COUNT,
};

enum area_flag {
    AREA_ACCESSIBLE = 1,
    AREA_WRITABLE = 2,
    AREA_SHARED = 4,
    AREA_FILE = 8,
    AREA_BREAK = 16,   // What brk made.
    AREA_CLASSES = 32, // A class data sharing archive, or an AOT cache.
};

struct area {
    uintptr_t start, end;
    uint16_t folder; // See folders.h.
    uint8_t owner;
    uint8_t flags;
};

struct process_layout {
    struct buffer areas, claims, spare;
};

static inline size_t layout_count(const struct process_layout *layout) {
    return layout->areas.size / sizeof(struct area);
}

static inline struct area *layout_areas(const struct process_layout *layout) {
    return (struct area *)layout->areas.bytes;
}

// Private, anonymous and writable, as heaps and stacks are.
static inline bool area_is_plain(const struct area *area) {
    return (area->flags & ~AREA_BREAK) == (AREA_ACCESSIBLE | AREA_WRITABLE);
}

void layout_clear(struct process_layout *layout);
// In order of address. What overlaps the area before it is dropped.
void layout_add(struct process_layout *layout, struct area area);
// NULL where nothing is mapped.
const struct area *layout_find(const struct process_layout *layout, uintptr_t address);

// Claims take effect together at layout_settle, on what has no owner yet. Only `with_files` claims
// take pages that a file backs.
void layout_claim(struct process_layout *layout, uintptr_t start, uintptr_t end, enum owner owner);
void layout_claim_with_files(struct process_layout *layout, uintptr_t start, uintptr_t end,
                             enum owner owner);
void layout_settle(struct process_layout *layout);

// False when memory ran out on the way.
bool layout_is_whole(const struct process_layout *layout);
void layout_free(struct process_layout *layout);
