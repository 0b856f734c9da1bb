#include "hotspot/code_cache.h"

#include "hotspot/layout.h"
#include "hotspot/load.h"

#include <stddef.h>

enum {
    HEAP_LIMIT = 8,
    FREE_SEGMENT = 0xff
};

struct code_range code_cache;

static uintptr_t heaps[HEAP_LIMIT];
static size_t heap_count;

static void list_heaps(void) {
    if (layout.code.heap) {
        heaps[0] = load_word(layout.code.heap);
        heap_count = heaps[0] != 0;
        return;
    }
    uintptr_t list = load_word(layout.code.heaps);
    size_t length = list ? load_u32(list + layout.code.list_length) : 0;
    heap_count = length <= HEAP_LIMIT ? length : 0;
    for (size_t i = 0; i < heap_count; i++) {
        heaps[i] = load_word(slot(load_word(list + layout.code.list_items), (intptr_t)i));
    }
}

bool code_cache_locate(void) {
    list_heaps();
    uintptr_t low = UINTPTR_MAX;
    uintptr_t high = 0;
    for (size_t i = 0; i < heap_count; i++) {
        uintptr_t start = load_word(heaps[i] + layout.code.memory + layout.code.space_start);
        uintptr_t end = load_word(heaps[i] + layout.code.memory + layout.code.space_end);
        low = start < low ? start : low;
        high = end > high ? end : high;
    }
    code_cache = (struct code_range){low, high > low ? high - low : 0};
    return code_range_holds(code_cache, load_word(layout.code.call_stub_return));
}

// A heap has a byte for each of its segments, which says how far to hop back towards the first
// segment of the block.
static uintptr_t find_in_heap(uintptr_t heap, uintptr_t start, uintptr_t pc) {
    uintptr_t map = load_word(heap + layout.code.segment_map + layout.code.space_start);
    uintptr_t map_end = load_word(heap + layout.code.segment_map + layout.code.space_committed);
    uint32_t shift = load_u32(heap + layout.code.segment_shift);
    size_t segment = (pc - start) >> shift;
    if (map + segment >= map_end) {
        return 0;
    }
    for (uint8_t hop; (hop = load_u8(map + segment)) != 0; segment -= hop) {
        if (hop == FREE_SEGMENT || hop > segment) {
            return 0;
        }
    }
    uintptr_t block = start + (segment << shift);
    return load_u8(block + layout.code.block_used) ? block + layout.code.block_header_size : 0;
}

uintptr_t code_cache_find(uintptr_t pc) {
    for (size_t i = 0; i < heap_count; i++) {
        uintptr_t memory = heaps[i] + layout.code.memory;
        uintptr_t start = load_word(memory + layout.code.space_start);
        if (pc >= start && pc < load_word(memory + layout.code.space_committed)) {
            return find_in_heap(heaps[i], start, pc);
        }
    }
    return 0;
}

size_t code_cache_committed(void) {
    size_t committed = 0;
    for (size_t i = 0; i < heap_count; i++) {
        uintptr_t memory = heaps[i] + layout.code.memory;
        committed += load_word(memory + layout.code.space_committed) -
                     load_word(memory + layout.code.space_start);
    }
    return committed;
}
